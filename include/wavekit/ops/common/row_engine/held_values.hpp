// One strand of one source, in a thread's registers.
#pragma once

#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Plain inputs stay packed as stored, and a transform runs once, on loading.
template <Source S, int Width, int Slots>
class HeldValues {
 public:
  using Values = Vector<typename S::value_type, Width>;

  WAVEKIT_DEVICE Values operator[](int slot) const { return registers_[slot]; }

  WAVEKIT_DEVICE void Load(const S& source, long_index_t address, long_index_t step, int count) {
    if constexpr (S::kIsTransformed) {
      VectorBatch<S, Width, Slots>{source, address, step, count}.ForEach(
          [&](int slot, Values values) { registers_(slot) = values; });
    } else {
      Cursor<S> cursor{source, address};
      WAVEKIT_UNROLL
      for (int slot = 0; slot < Slots; ++slot, cursor.Advance(step)) {
        if (slot >= count) break;
        registers_(slot) = load<Width>(cursor.access, cursor.address);
      }
    }
  }

  // Reads nothing of a vector but the elements whose bits are in `mask`.
  WAVEKIT_DEVICE void LoadSome(const S& source, long_index_t address, long_index_t step, int count,
                               unsigned mask) {
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot, address += step) {
      if (slot >= count) break;
      Values values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Width; ++i) {
        if ((mask >> i & 1) != 0) values.Set(i, load_one(source, address + i));
      }
      registers_(slot) = values;
    }
  }

  // To and from the thread's own part of shared memory, which has sizeof(HeldValues) for each.
  WAVEKIT_DEVICE void Park(int byte_offset) const {
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot) *Parked(byte_offset, slot) = registers_[slot];
  }

  WAVEKIT_DEVICE void Unpark(int byte_offset) {
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot) registers_(slot) = *Parked(byte_offset, slot);
  }

  // Keeps the compiler from holding on to widened values between passes.
  WAVEKIT_DEVICE void Forget() {
    if constexpr (Values::kIsPacked && sizeof(typename Values::Word) == 4) {
      WAVEKIT_UNROLL
      for (int slot = 0; slot < Slots; ++slot) {
        WAVEKIT_UNROLL
        for (auto& word : registers_(slot).words) platform::forget_value(word);
      }
    }
  }

 private:
  WAVEKIT_DEVICE static Values* Parked(int byte_offset, int slot) {
    return shared_memory<Values>(byte_offset) + slot * get_block_size() + get_thread_local_1d_id();
  }

  StaticBuffer<AddressSpaceEnum::Vgpr, Values, Slots> registers_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
