// One strand of one source, in a thread's registers.
#pragma once

#include <type_traits>

#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Plain inputs stay packed as stored. A transform runs once, in Decode, which follows Fetch.
// With InRun, a strand lies within a few thousand consecutive addresses.
template <Source S, int Width, int Slots, bool InRun>
class HeldValues {
  // Past a few hundred uses of a kernel's arguments, AMD's compiler copies them all to the stack.
  using Argument = std::conditional_t<S::kIsDirect || !kDecodesInPlace<S>, const S&, const S>;

 public:
  using Values = Vector<typename S::value_type, Width>;

  WAVEKIT_DEVICE Values operator[](int slot) const { return registers_[slot]; }

  // For a slot that isn't known at compile time.
  WAVEKIT_DEVICE Values Pick(int wanted) const {
    Values values = registers_[0];
    WAVEKIT_UNROLL
    for (int slot = 1; slot < Slots; ++slot) {
      Values other = registers_[slot];
      Forget(other);  // or AMD's compiler would index the slots, on the stack
      TakeIf(slot == wanted, values, other);
    }
    return values;
  }

  WAVEKIT_DEVICE void Fetch(Argument source, long_index_t address, long_index_t step, int count) {
    if constexpr (S::kIsTransformed && !kDecodesInPlace<S>) {
      VectorBatch<S, Width, Slots>{source, address, step, count}.ForEach(
          [&](int slot, Values values) { registers_(slot) = values; });
    } else if constexpr (S::kIsTransformed && !S::kIsDirect) {
      if (count == 0) return;
      const auto vectors = source.template Find<Width, InRun>(address, step, count);
      if (vectors.exist)
        return FetchEach(DirectMemory{source.Data()}, vectors.first, vectors.step, count);
      // The code for unusual layouts is long, so the slots share one copy of it.
      WAVEKIT_NO_UNROLL
      for (int slot = 0; slot < count; ++slot)
        Put(slot, Holding(source.template Fetch<Width>(address + slot * step)));
    } else {
      FetchEach(source, address, step, count);
    }
  }

  WAVEKIT_DEVICE void Decode(Argument source, long_index_t address, long_index_t step, int count) {
    if constexpr (kDecodesInPlace<S> && S::kIsDirect) {
      for_each_slot<Slots>(count, [&](int slot) {
        registers_(slot) = source.Decode(Held(registers_[slot]), address);
      });
    } else if constexpr (kDecodesInPlace<S>) {
      if (count == 0) return;
      const auto line = source.Order().template LineAt<Width, InRun>(address, step, count);
      if (line.exists) {
        for_each_slot<Slots>(count, [&](int slot) {
          registers_(slot) = source.Decode(Held(registers_[slot]), line[slot]);
        });
        return;
      }
      WAVEKIT_NO_UNROLL
      for (int slot = 0; slot < count; ++slot)
        Put(slot, source.Decode(Held(Pick(slot)), address + slot * step));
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
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot) Forget(registers_(slot));
  }

 private:
  using Stored = Vector<typename S::stored_type, Width>;

  WAVEKIT_DEVICE static void Forget([[maybe_unused]] Values& values) {
    if constexpr (Values::kIsPacked && sizeof(typename Values::Word) == 4) {
      WAVEKIT_UNROLL
      for (auto& word : values.words) platform::forget_value(word);
    }
  }

  // Word by word: a choice between whole vectors takes AMD's compiler far more registers.
  WAVEKIT_DEVICE static void TakeIf(bool take, Values& to, const Values& from) {
    WAVEKIT_UNROLL
    for (int i = 0; i < Values::kSize / Values::kPerWord; ++i) {
      const auto kept = to.words[i];
      const auto taken = from.words[i];
      to.words[i] = take ? taken : kept;
    }
  }

  // A vector waits to be decoded in the first bytes of its slot.
  WAVEKIT_DEVICE static Values Holding(Stored stored) {
    if constexpr (sizeof(Stored) == sizeof(Values)) {
      return bit_cast<Values>(stored);
    } else {
      return bit_cast<Values>(Array<Stored, sizeof(Values) / sizeof(Stored)>{stored});
    }
  }

  WAVEKIT_DEVICE static Stored Held(Values slot) {
    return bit_cast<Array<Stored, sizeof(Values) / sizeof(Stored)>>(slot)[0];
  }

  template <class Memory>
  WAVEKIT_DEVICE void FetchEach(const Memory& memory, long_index_t address, long_index_t step,
                                int count) {
    Cursor<Memory> cursor{memory, address};
    for_each_slot<Slots>(count, [&](int slot) {
      registers_(slot) = Holding(cursor.access.template Read<Width>(cursor.address));
      cursor.Advance(step);
    });
  }

  WAVEKIT_DEVICE void Put(int wanted, Values values) {
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot) TakeIf(slot == wanted, registers_(slot), values);
  }

  WAVEKIT_DEVICE static Values* Parked(int byte_offset, int slot) {
    return shared_memory<Values>(byte_offset) + slot * get_block_size() + get_thread_local_1d_id();
  }

  Registers<Values, Slots> registers_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
