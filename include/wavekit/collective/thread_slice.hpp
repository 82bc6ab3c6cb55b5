// The vectors of a row that one thread takes, and ways to step through them.
#pragma once

#include <type_traits>

#include "wavekit/collective/optimization_barrier.hpp"
#include "wavekit/tensor/index_map.hpp"
#include "wavekit/tensor/memory.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// `count` evenly spaced vectors, its items, in each of K tensors. Positions are within the row, if
// that has one dimension.
template <int K>
struct ThreadSlice {
  Offsets<K> address;
  Offsets<K> step;
  long_index_t position;
  long_index_t position_step;
  int count;
};

// What is known at compile time of a thread's slice.
struct SliceShape {
  int width;            // elements in a vector
  int items;            // the most
  int least_items = 0;  // these need no test of the count
  // The slice lies within a few thousand consecutive elements of the last axis, which makes the
  // index that a transform takes cheaper to find.
  bool is_in_run = false;
};

// Calls `visit(item)`, unrolled, for the items from First on that are below both End and `count`.
template <SliceShape Shape, int First = 0, int End = Shape.items, class Visit>
WAVEKIT_DEVICE void for_each_item(int count, const Visit& visit) {
  WAVEKIT_UNROLL
  for (int item = First; item < End; ++item) {
    if (item >= Shape.least_items) {
      // If it knew the count to be fixed, clang would join the two exits, and then not unroll.
      count = detail::optimization_barrier(count);
      if (item >= count) break;
    }
    visit(item);
  }
}

namespace detail {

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

}  // namespace detail

}  // namespace wavekit::inline WAVEKIT_ABI
