// The vectors of a row that one thread holds, and a way to step through them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/platform/intrinsics.hpp"
#include "wavekit/tensor/memory.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The same number, but the optimiser can't reuse what it has worked out from it: that saves
// registers.
WAVEKIT_DEVICE int forgotten(int number) {
  auto word = static_cast<std::uint32_t>(number);
  platform::forget_value(word);
  return static_cast<int>(word);
}

// A mask has a bit for each row of a vector across rows.
inline constexpr unsigned kAllRows = ~0U;

// `count` evenly spaced vectors. Positions are within the row, if that has one dimension.
template <int Tensors>
struct Strand {
  Offsets<Tensors> address;
  Offsets<Tensors> step;
  long_index_t position;
  long_index_t position_step;
  int count;
};

// Calls `visit(slot)` for the slots from First on that are below both End and `count`.
template <int End, int First = 0, class Visit>
WAVEKIT_DEVICE void for_each_slot(int count, const Visit& visit) {
  WAVEKIT_UNROLL
  for (int slot = First; slot < End; ++slot) {
    // If it knew the count to be fixed, clang would join the two exits, and then not unroll.
    count = forgotten(count);
    if (slot >= count) break;
    visit(slot);
  }
}

// A source or sink and an address in it. Where it can, it moves the pointer and not the address,
// which takes under half the instructions.
template <class Access>
struct Cursor {
  WAVEKIT_DEVICE Cursor(const Access& start, long_index_t offset) : access(start) {
    Place(start, offset);
  }

  WAVEKIT_DEVICE void Advance(long_index_t step) { Place(access, step); }

  // The first pointer is read from the original: AMD's compiler copies `access` as an integer, and
  // would no longer know that it points to global memory.
  WAVEKIT_DEVICE void Place(const Access& from, long_index_t step) {
    if constexpr (Access::kIsDirect) {
      using Memory = DirectMemory<std::remove_pointer_t<decltype(access.Data())>>;
      static_cast<Memory&>(access) = Memory{from.Data() + step};
    } else {
      address += step;
    }
  }

  std::conditional_t<Access::kIsDirect, Access, const Access&> access;
  long_index_t address = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
