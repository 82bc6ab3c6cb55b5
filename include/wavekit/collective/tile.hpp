// A tile of a tensor, spread over the registers of a wave or a block.
#pragma once

#include <type_traits>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/descriptor/tensor_adaptor.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/platform/misuse.hpp"
#include "wavekit/tensor/static_tensor.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A row-major grid of `Threads` covers the tile's `Lengths` by repeating. Each thread takes
// `VectorSize` neighbours along the last dimension at a time, so a wave's accesses coalesce.
template <class Lengths, class Threads, index_t VectorSize = 1>
struct TileLayout {
  static constexpr index_t kRank = Lengths::Size();
  static_assert(kRank > 0 && Threads::Size() == kRank,
                "A tile's lengths and its threads are Sequences of the same size.");

  static constexpr index_t kVectorSize = VectorSize;
  static constexpr index_t kSize = reduce_on_sequence(Lengths{}, math::multiplies{}, Number<1>{});
  static constexpr index_t kThreads =
      reduce_on_sequence(Threads{}, math::multiplies{}, Number<1>{});
  static constexpr index_t kPerThread = kSize / kThreads;

  using VectorLengths =
      decltype(typename uniform_sequence_gen<kRank - 1, 1>::type{}.PushBack(Number<VectorSize>{}));
  using ThreadLengths = decltype(Lengths{} / Threads{});  // of one thread's part
  using ThreadDescriptor = decltype(make_naive_tensor_descriptor_packed(ThreadLengths{}));
  static_assert(
      std::is_same_v<decltype(ThreadLengths{} / VectorLengths{} * VectorLengths{} * Threads{}),
                     Lengths>,
      "A tile's lengths are multiples of its threads', times the vector size in the last.");

  // With fewer threads, part of the tile would be left out. With more, a collective of the whole
  // block would count parts twice.
  WAVEKIT_DEVICE static void RequireThreads(const char* operation, bool allows_more) {
    if (get_block_size() == kThreads || (allows_more && get_block_size() > kThreads)) return;
    platform::report_misuse(operation, "the tile is laid out for ", +kThreads,
                            " threads, but the block has ", get_block_size());
  }

  // Where in the tile this thread's element `own` is. Threads past the grid's size start it again,
  // so a layout for one wave serves every wave of a block.
  template <class Own>
  WAVEKIT_DEVICE static MultiIndex<kRank> IndexOf(Own own) {
    const auto thread =
        static_cast<index_t>(static_cast<unsigned>(get_thread_local_1d_id()) % kThreads);
    const auto place =
        make_cluster_descriptor(Threads{}).CalculateBottomIndex(make_multi_index(thread));
    return place * VectorLengths{} +
           (own / VectorLengths{} * VectorLengths{} * Threads{} + own % VectorLengths{});
  }

  // The same as a row-major position.
  template <class Own>
  WAVEKIT_DEVICE static index_t PositionOf(Own own) {
    return make_naive_tensor_descriptor_packed(Lengths{}).CalculateOffset(IndexOf(own));
  }

  // Calls `f(number, first)` for each of a thread's vectors, with the index of its first element.
  template <class F>
  WAVEKIT_DEVICE static void ForEachVector(const F& f) {
    static_ford<decltype(ThreadLengths{} / VectorLengths{})>{}([&](auto vector) {
      using First = decltype(vector * VectorLengths{});
      f(Number<ThreadDescriptor{}.CalculateOffset(First{}) / VectorSize>{}, First{});
    });
  }
};

// One thread's part of a tile.
template <class T, class Layout>
struct Tile : StaticTensor<AddressSpaceEnum::Vgpr, T, typename Layout::ThreadDescriptor> {
  // Calls `f(i)` with each index, for `tile[i]`, `tile(i)` and `Layout::IndexOf(i)`.
  template <class F>
  WAVEKIT_DEVICE static void ForEach(const F& f) {
    static_ford<typename Layout::ThreadLengths>{}(f);
  }

  WAVEKIT_DEVICE Vector<T, Layout::kVectorSize> GetVector(int number) const {
    Vector<T, Layout::kVectorSize> vector{};
    WAVEKIT_UNROLL
    for (int i = 0; i < Layout::kVectorSize; ++i) {
      vector.Set(i, this->GetBuffer()[number * Layout::kVectorSize + i]);
    }
    return vector;
  }

  WAVEKIT_DEVICE void SetVector(int number, Vector<T, Layout::kVectorSize> vector) {
    WAVEKIT_UNROLL
    for (int i = 0; i < Layout::kVectorSize; ++i) {
      this->GetBuffer()(number * Layout::kVectorSize + i) = vector[i];
    }
  }
};

template <class Y, class X, class Layout>
WAVEKIT_DEVICE Tile<Y, Layout> tile_cast(const Tile<X, Layout>& tile) {
  Tile<Y, Layout> converted;
  Layout::ForEachVector([&](auto number, auto /*first*/) {
    converted.SetVector(number, type_convert<Y>(tile.GetVector(number)));
  });
  return converted;
}

// Combines this thread's elements, pairwise. wave_reduce or block_reduce takes it from there.
template <class T, class Layout, class Op>
WAVEKIT_DEVICE T thread_reduce(const Tile<T, Layout>& tile, const Op& op) {
  // From the identity, so that an operator that passes over NaN does so at every element.
  return detail::pairwise_sum<Layout::kPerThread>(
      [&](int i) {
        T value = op.template GetIdentityValue<T>();
        op(value, tile.GetBuffer()[i]);
        return value;
      },
      op);
}

}  // namespace wavekit::inline WAVEKIT_ABI
