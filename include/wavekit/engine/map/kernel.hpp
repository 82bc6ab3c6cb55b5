// The element-wise kernel. A thread takes a few items, each one vector or one element of a row.
#pragma once

#include "wavekit/collective/row_split.hpp"
#include "wavekit/collective/strided_load.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/engine/map/problem.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/sink.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// One source's share of a thread's aligned vectors, between their loads and their use.
// Structs are too large to hold, and are loaded where they are used.
template <Source S, int N, int Items>
class HeldVectors {
  using Stored = S::stored_type;
  static constexpr bool kHolds = Element<Stored>;

 public:
  WAVEKIT_DEVICE HeldVectors(const S& source, long_index_t step)
      : source_(source), repeats_(step == 0) {}

  WAVEKIT_DEVICE void Fetch(int item, long_index_t start, long_index_t position) {
    addresses_(item) = repeats_ ? start : start + position;
    if constexpr (kHolds) {
      if (repeats_) {
        repeated_(item) = source_.template Fetch<1>(start);
      } else {
        stored_(item) = source_.template Fetch<N>(start + position);
      }
    }
  }

  WAVEKIT_DEVICE Vector<typename S::value_type, N> Decode(int item) const {
    using Values = Vector<typename S::value_type, N>;
    const long_index_t address = addresses_[item];
    if constexpr (kHolds) {
      if (!repeats_) return source_.Decode(stored_[item], address);
      return Values::Filled(source_.Decode(repeated_[item], address)[0]);
    } else {
      return repeats_ ? Values::Filled(load_one(source_, address)) : load<N>(source_, address);
    }
  }

 private:
  const S& source_;
  bool repeats_;
  Registers<long_index_t, Items> addresses_;
  Registers<Vector<Stored, N>, kHolds ? Items : 0> stored_;
  // Sharing a word with stored_ would make AMD's compiler split each vector's load in two.
  Registers<Vector<Stored, 1>, kHolds ? Items : 0> repeated_;
};

// Rows is MapRows, or a class with the same members. Is counts the sources from 1.
template <int N, int Items, int... Is>
struct MapKernel {
  static constexpr int kMaxThreads = 256;

  template <class Rows, class Functor, Sink Y, Source... Xs>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows, const Functor& functor,
                                 const Y& y, const Xs&... xs) const {
    const long_index_t item =
        (first_block + get_block_1d_id()) * (kMaxThreads * Items) + get_thread_local_1d_id();
    wait_for_previous_kernel();
    unsigned done = 0;
    if (rows.Steps().aligned) {
      done = MapAlignedVectors(item, rows, functor, y,
                               HeldVectors<Xs, N, Items>(xs, rows.Steps().steps[Is])...);
      if (done == (1U << Items) - 1) return;
    }
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < Items && item + i * kMaxThreads < rows.ItemCount(); ++i) {
      if ((done >> i & 1) != 0) continue;
      MapSlot(rows.Locate(item + i * kMaxThreads), rows.Steps().steps, functor, y, xs...);
    }
  }

 private:
  static constexpr int kTensors = 1 + sizeof...(Is);

  // Has all its loads in flight at once. Returns a bit for each item that was a vector.
  template <class Rows, class Functor, class Y, class... Held>
  WAVEKIT_DEVICE static unsigned MapAlignedVectors(long_index_t item, const Rows& rows,
                                                   const Functor& functor, const Y& y,
                                                   Held&&... held) {
    unsigned vectors = 0;
    Registers<long_index_t, Items> addresses;
    WAVEKIT_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (item + i * kMaxThreads >= rows.ItemCount()) continue;
      const RowSlot<kTensors> place = rows.Locate(item + i * kMaxThreads);
      const long_index_t position = place.slot * N;
      if (position + N > place.length) continue;
      vectors |= 1U << i;
      addresses(i) = place.starts[0] + position;
      (held.Fetch(i, place.starts[Is], position), ...);
    }
    WAVEKIT_UNROLL
    for (int i = 0; i < Items; ++i) {
      if ((vectors >> i & 1) != 0) store(y, addresses[i], functor(Number<N>{}, held.Decode(i)...));
    }
    return vectors;
  }

  template <class Functor, class Y, class... Xs>
  WAVEKIT_DEVICE static void MapSlot(const RowSlot<kTensors>& place, const Offsets<kTensors>& steps,
                                     const Functor& functor, const Y& y, const Xs&... xs) {
    long_index_t position = place.slot;
    if (steps[0] == 1) {
      const RowSplit<N, long_index_t> split(y, place.starts[0], place.length);
      if (place.slot < split.vector_count) {
        position = split.VectorPosition(place.slot);
        store(y, place.starts[0] + position,
              functor(Number<N>{},
                      load_strided<N>(xs, place.starts[Is] + position * steps[Is], steps[Is],
                                      {place.starts[Is], place.starts[Is] + place.length})...));
        return;
      }
      const auto edge = static_cast<int>(place.slot - split.vector_count);
      if (edge >= split.edge_count) return;
      position = split.EdgePosition(edge);
    }
    store(y, place.starts[0] + position * steps[0],
          functor(Number<1>{}, load<1>(xs, place.starts[Is] + position * steps[Is])...));
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
