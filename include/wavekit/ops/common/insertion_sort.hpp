#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A stable sort, for the few axes of a tensor. Unlike std::stable_sort, it is constexpr, and it
// spares every unit the time of compiling <algorithm>.
template <class T, class Precedes>
constexpr void insertion_sort(T* items, int count, const Precedes& precedes) {
  for (int i = 1; i < count; ++i) {
    const T moving = items[i];
    int place = i;
    for (; place > 0 && precedes(moving, items[place - 1]); --place)
      items[place] = items[place - 1];
    items[place] = moving;
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
