// A thread's slice of one source, in its registers.
#pragma once

#include <type_traits>

#include "wavekit/collective/thread_slice.hpp"
#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Plain elements stay packed as they are stored. Fetch starts the loads, and Decode then runs the
// source's transform, so a kernel can have several fragments in flight before it waits for any.
template <detail::Source S, SliceShape Shape>
class Fragment {
  static constexpr int kWidth = Shape.width;
  static constexpr int kItems = Shape.items;

  // Past a few hundred uses of a kernel's arguments, AMD's compiler copies them all to the stack.
  using Argument =
      std::conditional_t<S::kIsDirect || !detail::kDecodesInPlace<S>, const S&, const S>;

 public:
  using Values = Vector<typename S::value_type, kWidth>;

  WAVEKIT_DEVICE Values operator[](int item) const { return registers_[item]; }

  // For an item that isn't known at compile time.
  WAVEKIT_DEVICE Values Pick(int wanted) const {
    Values values = registers_[0];
    WAVEKIT_UNROLL
    for (int item = 1; item < kItems; ++item) {
      Values other = registers_[item];
      KeepPacked(other);  // or AMD's compiler would index the items, on the stack
      TakeIf(item == wanted, values, other);
    }
    return values;
  }

  WAVEKIT_DEVICE void Fetch(Argument source, long_index_t address, long_index_t step, int count) {
    if constexpr (S::kIsTransformed && !detail::kDecodesInPlace<S>) {
      detail::VectorBatch<S, kWidth, kItems>{source, address, step, count}.ForEach(
          [&](int item, Values values) { registers_(item) = values; });
    } else if constexpr (S::kIsTransformed && !S::kIsDirect) {
      if (count == 0) return;
      const auto vectors = source.template Find<kWidth, Shape.is_in_run>(address, step, count);
      if (vectors.exist)
        return FetchEach(detail::DirectMemory{source.Data()}, vectors.first, vectors.step, count);
      // The code for unusual layouts is long, so the items share one copy of it.
      WAVEKIT_NO_UNROLL
      for (int item = 0; item < count; ++item)
        Put(item, AsValues(source.template Fetch<kWidth>(address + item * step)));
    } else {
      FetchEach(source, address, step, count);
    }
  }

  WAVEKIT_DEVICE void Decode(Argument source, long_index_t address, long_index_t step, int count) {
    if constexpr (detail::kDecodesInPlace<S> && S::kIsDirect) {
      for_each_item<Shape>(count, [&](int item) {
        registers_(item) = source.Decode(AsStored(registers_[item]), address);
      });
    } else if constexpr (detail::kDecodesInPlace<S>) {
      if (count == 0) return;
      const auto line =
          source.Order().template LineAt<kWidth, Shape.is_in_run>(address, step, count);
      if (line.exists) {
        for_each_item<Shape>(count, [&](int item) {
          registers_(item) = source.Decode(AsStored(registers_[item]), line[item]);
        });
        return;
      }
      WAVEKIT_NO_UNROLL
      for (int item = 0; item < count; ++item)
        Put(item, source.Decode(AsStored(Pick(item)), address + item * step));
    }
  }

  // Reads nothing of a vector but the elements whose bits are in `mask`.
  WAVEKIT_DEVICE void LoadSome(const S& source, long_index_t address, long_index_t step, int count,
                               unsigned mask) {
    for_each_item<Shape>(count, [&](int item) {
      Values values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) {
        if ((mask >> i & 1) != 0) values.Set(i, load_one(source, address + i));
      }
      registers_(item) = values;
      address += step;
    });
  }

  // To and from the thread's own part of shared memory, which has sizeof(Fragment) for each.
  WAVEKIT_DEVICE void Spill(int byte_offset) const {
    WAVEKIT_UNROLL
    for (int item = 0; item < kItems; ++item) *SpillAddress(byte_offset, item) = registers_[item];
  }

  WAVEKIT_DEVICE void Unspill(int byte_offset) {
    WAVEKIT_UNROLL
    for (int item = 0; item < kItems; ++item) registers_(item) = *SpillAddress(byte_offset, item);
  }

  // Keeps the compiler from holding on to widened values between passes.
  WAVEKIT_DEVICE void KeepPacked() {
    WAVEKIT_UNROLL
    for (int item = 0; item < kItems; ++item) KeepPacked(registers_(item));
  }

 private:
  using Stored = Vector<typename S::stored_type, kWidth>;

  WAVEKIT_DEVICE static void KeepPacked([[maybe_unused]] Values& values) {
    if constexpr (Values::kIsPacked && sizeof(typename Values::Word) == 4) {
      WAVEKIT_UNROLL
      for (auto& word : values.words) platform::optimization_barrier(word);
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

  // A vector waits to be decoded in the first bytes of its item.
  WAVEKIT_DEVICE static Values AsValues(Stored stored) {
    if constexpr (sizeof(Stored) == sizeof(Values)) {
      return bit_cast<Values>(stored);
    } else {
      return bit_cast<Values>(Array<Stored, sizeof(Values) / sizeof(Stored)>{stored});
    }
  }

  WAVEKIT_DEVICE static Stored AsStored(Values item) {
    return bit_cast<Array<Stored, sizeof(Values) / sizeof(Stored)>>(item)[0];
  }

  template <class Memory>
  WAVEKIT_DEVICE void FetchEach(const Memory& memory, long_index_t address, long_index_t step,
                                int count) {
    detail::Cursor<Memory> cursor{memory, address};
    for_each_item<Shape>(count, [&](int item) {
      registers_(item) = AsValues(cursor.access.template Read<kWidth>(cursor.address));
      cursor.Advance(step);
    });
  }

  WAVEKIT_DEVICE void Put(int wanted, Values values) {
    WAVEKIT_UNROLL
    for (int item = 0; item < kItems; ++item) TakeIf(item == wanted, registers_(item), values);
  }

  WAVEKIT_DEVICE static Values* SpillAddress(int byte_offset, int item) {
    return shared_memory<Values>(byte_offset) + item * get_block_size() + get_thread_local_1d_id();
  }

  detail::Registers<Values, kItems> registers_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
