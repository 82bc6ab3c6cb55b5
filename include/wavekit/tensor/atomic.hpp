// Atomic updates of one number in shared or global memory. Each returns the old value. They order
// no other access, and are atomic among the threads of one device.
#pragma once

#include <type_traits>

#include "wavekit/core/bit_cast.hpp"
#include "wavekit/functor/reduce_operator.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Calls `op(accumulator, value)`, like a reduction. It repeats that if another thread has changed
// the number meanwhile.
template <class T, class Op>
WAVEKIT_DEVICE T atomic_reduce(T* address, std::type_identity_t<T> value, const Op& op) {
  static_assert(Element<element_type_t<T>> && sizeof(T) > 1,
                "An atomic takes a number of 16, 32 or 64 bits.");
  using Word = unsigned_of_size_t<sizeof(T)>;
  auto* word = reinterpret_cast<Word*>(address);
  Word old = platform::compare_and_swap(word, Word{0}, Word{0});  // a read that races with nothing
  for (;;) {
    auto next = bit_cast<element_type_t<T>>(old);
    op(next, bit_cast<element_type_t<T>>(value));
    if (bit_cast<Word>(next) == old) break;
    const Word found = platform::compare_and_swap(word, old, bit_cast<Word>(next));
    if (found == old) break;
    old = found;
  }
  return bit_cast<T>(old);
}

// Integers wrap. A sum of floats depends on the order in which threads arrive, and NVIDIA's
// instruction for `float` takes subnormal numbers for zero.
template <class T>
WAVEKIT_DEVICE T atomic_add(T* address, std::type_identity_t<T> value) {
  if constexpr (sizeof(T) < 4 || !Element<T>) {
    return atomic_reduce(address, value, reduce::Add{});
  } else if constexpr (std::is_integral_v<T>) {
    using Word = std::make_unsigned_t<T>;
    return static_cast<T>(
        platform::fetch_add(reinterpret_cast<Word*>(address), static_cast<Word>(value)));
  } else {
    return platform::fetch_add(address, value);
  }
}

// These two pass over a NaN that they are given, as reduce::Max and Min do.
template <class T>
WAVEKIT_DEVICE T atomic_max(T* address, std::type_identity_t<T> value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
    return platform::fetch_max(address, value);
  } else {
    return atomic_reduce(address, value, reduce::Max{});
  }
}

template <class T>
WAVEKIT_DEVICE T atomic_min(T* address, std::type_identity_t<T> value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
    return platform::fetch_min(address, value);
  } else {
    return atomic_reduce(address, value, reduce::Min{});
  }
}

WAVEKIT_DEVICE unsigned atomic_or(unsigned* address, unsigned bits) {
  return platform::fetch_or(address, bits);
}

}  // namespace wavekit::inline WAVEKIT_ABI
