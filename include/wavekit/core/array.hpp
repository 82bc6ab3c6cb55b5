// A fixed-size array for host and device code.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// An aggregate. The index is an integer or a Number; on a GPU, one that isn't known after
// unrolling moves the array out of registers.
template <class T, index_t N>
struct Array {
  static_assert(N >= 0, "An Array can't have a negative size.");
  using value_type = T;

  T elements[N > 0 ? N : 1];

  WAVEKIT_HOST_DEVICE static constexpr index_t Size() { return N; }

  WAVEKIT_HOST_DEVICE constexpr const T& At(long_index_t i) const { return elements[i]; }
  WAVEKIT_HOST_DEVICE constexpr T& At(long_index_t i) { return elements[i]; }
  WAVEKIT_HOST_DEVICE constexpr const T& operator[](long_index_t i) const { return elements[i]; }
  WAVEKIT_HOST_DEVICE constexpr T& operator[](long_index_t i) { return elements[i]; }
  WAVEKIT_HOST_DEVICE constexpr T& operator()(long_index_t i) { return elements[i]; }

  WAVEKIT_HOST_DEVICE constexpr const T* begin() const { return elements; }
  WAVEKIT_HOST_DEVICE constexpr T* begin() { return elements; }
  WAVEKIT_HOST_DEVICE constexpr const T* end() const { return elements + N; }
  WAVEKIT_HOST_DEVICE constexpr T* end() { return elements + N; }

  // 32- and 64-bit indices convert to each other, as their elements do.
  template <class U>
    requires(std::is_integral_v<T> && std::is_integral_v<U> && !std::is_same_v<T, U>)
  WAVEKIT_HOST_DEVICE constexpr operator Array<U, N>() const {
    Array<U, N> converted{};
    for (index_t i = 0; i < N; ++i) converted[i] = static_cast<U>(elements[i]);
    return converted;
  }

  template <class U>
  WAVEKIT_HOST_DEVICE constexpr bool operator==(const Array<U, N>& other) const {
    for (index_t i = 0; i < N; ++i) {
      if (elements[i] != other[i]) return false;
    }
    return true;
  }
};

template <class T, class... Rest>
WAVEKIT_HOST_DEVICE constexpr Array<T, 1 + sizeof...(Rest)> make_array(const T& first,
                                                                       const Rest&... rest) {
  return {{first, static_cast<T>(rest)...}};
}

}  // namespace wavekit::inline WAVEKIT_ABI
