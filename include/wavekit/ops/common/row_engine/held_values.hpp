// One strand of one source, in a thread's registers.
#pragma once

#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Plain inputs stay packed as stored, and a transform runs once, on loading.
// With InRun, a strand lies within a few thousand consecutive addresses.
template <Source S, int Width, int Slots, bool InRun>
class HeldValues {
 public:
  using Values = Vector<typename S::value_type, Width>;

  WAVEKIT_DEVICE Values operator[](int slot) const { return registers_[slot]; }

  WAVEKIT_DEVICE void Load(const S& source, long_index_t address, long_index_t step, int count) {
    if constexpr (InRun && S::kIsTransformed && !S::kIsDirect) {
      LoadIndexed(source, address, static_cast<int>(step), count);
    } else if constexpr (S::kIsTransformed) {
      VectorBatch<S, Width, Slots>{source, address, step, count}.ForEach(
          [&](int slot, Values values) { registers_(slot) = values; });
    } else {
      Cursor<S> cursor{source, address};
      for_each_slot<Slots>(count, [&](int slot) {
        registers_(slot) = load<Width>(cursor.access, cursor.address);
        cursor.Advance(step);
      });
    }
  }

  // Reads nothing of a vector but the elements whose bits are in `mask`.
  WAVEKIT_DEVICE void LoadSome(const S& source, long_index_t address, long_index_t step, int count,
                               unsigned mask) {
    for_each_slot<Slots>(count, [&](int slot) {
      Values values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Width; ++i) {
        if ((mask >> i & 1) != 0) values.Set(i, load_one(source, address + i));
      }
      registers_(slot) = values;
      address += step;
    });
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
  // Along the caller's last axis, which is the usual case, one index serves the whole strand.
  WAVEKIT_DEVICE void LoadIndexed(const S& source, long_index_t address, int step, int count) {
    if (count == 0) return;
    auto index = source.Order().IndexAt(address);
    if (const auto* run = source.template FindRun<Width>(index, (count - 1) * step + Width)) {
      using Stored = S::stored_type;
      const DirectSource<Stored> stored{DirectMemory<const Stored>{run}};
      VectorBatch<DirectSource<Stored>, Width, Slots>{stored, 0, step, count}.ForEach(
          [&](int slot, Vector<Stored, Width> values) {
            registers_(slot) = source.Decode(values, index);
            index[index.Size() - 1] += step;
          });
      return;
    }
    WAVEKIT_NO_UNROLL
    for (int next = 0; next < count; ++next) {
      const Values values = load<Width>(source, address + next * step);
      WAVEKIT_UNROLL
      for (int slot = 0; slot < Slots; ++slot) {
        registers_(slot) = slot == next ? values : registers_[slot];
      }
    }
  }

  WAVEKIT_DEVICE static Values* Parked(int byte_offset, int slot) {
    return shared_memory<Values>(byte_offset) + slot * get_block_size() + get_thread_local_1d_id();
  }

  StaticBuffer<AddressSpaceEnum::Vgpr, Values, Slots> registers_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
