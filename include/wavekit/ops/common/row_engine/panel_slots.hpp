// One thread's vectors of one source, in its own part of shared memory. No barrier is needed.
#pragma once

#include "wavekit/collective/staging.hpp"
#include "wavekit/ops/common/row_engine/geometry.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/shared_address.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Vectors stay as stored, so a transform runs at each reading.
template <Source S, int Width>
class PanelSlots {
  using Element = S::stored_type;
  using Stored = Vector<Element, Width>;
  using Values = Vector<typename S::value_type, Width>;

 public:
  static constexpr int kBytes = sizeof(Stored);

  WAVEKIT_DEVICE void Place(int byte_offset) {
    first_ = forgotten(platform::first_shared_address() + byte_offset +
                       get_thread_local_1d_id() * kBytes);
    pitch_ = forgotten(get_block_size() * kBytes);
  }

  // Starts to fetch `count` vectors, at least one. Only the first and the last can leave `reach`.
  WAVEKIT_DEVICE void Fetch(const S& source, long_index_t address, long_index_t step, int count,
                            const Reach& reach) const {
    const int first = reach.Holds(address, Width) ? 0 : 1;
    const int end = reach.Holds(address + (count - 1) * step, Width) ? count : count - 1;
    FetchWhole(source, address + first * step, step, first, end);
    if (first == 0 && end == count) return;
    WAVEKIT_NO_UNROLL
    for (int slot = 0; slot < count; slot += math::max(count - 1, 1)) {
      if (first <= slot && slot < end) continue;
      WAVEKIT_NO_UNROLL
      for (int i = 0; i < Width; ++i) {
        const long_index_t at = address + slot * step + i;
        Elements(slot)[i] = reach.Holds(at, 1) ? source.template Fetch<1>(at)[0] : Element{};
      }
    }
  }

  // Replaces the elements of a vector outside `begin` and `end` with one from between them.
  WAVEKIT_DEVICE void Trim(int slot, int begin, int end) const {
    const Element kept = Elements(slot)[math::max(begin, 0)];
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (i < begin || i >= end) Elements(slot)[i] = kept;
    }
  }

  WAVEKIT_DEVICE Values Read(const S& source, int slot) const {
    return decode_staged(source, *Slot(slot));
  }

 private:
  WAVEKIT_DEVICE Stored* Slot(int slot) const {
    return &platform::shared_at<Stored>(first_ + slot * pitch_);
  }

  WAVEKIT_DEVICE Element* Elements(int slot) const {
    return reinterpret_cast<Element*>(Slot(slot));
  }

  WAVEKIT_DEVICE void FetchWhole(const S& source, long_index_t address, long_index_t step, int slot,
                                 int end) const {
    if constexpr (platform::kHasAsyncCopy && kBytes == kVectorBytes) {
      const Element* from = source.Data() + address;
      WAVEKIT_NO_UNROLL
      for (; slot < end; ++slot, from += step) platform::start_copy_to_shared(Slot(slot), from);
    } else {
      constexpr int kBatch = 8;
      WAVEKIT_NO_UNROLL
      for (; slot < end; slot += kBatch, address += kBatch * step) {
        VectorBatch<S, Width, kBatch> batch{source, address, step, end - slot};
        static_for<0, kBatch>{}([&](auto i) {
          if (slot + i < end) *Slot(slot + i) = batch.Slot(i);
        });
      }
    }
  }

  int first_ = 0;
  int pitch_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
