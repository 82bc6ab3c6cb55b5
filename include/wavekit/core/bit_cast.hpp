// The bytes of one type, read as another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <std::size_t Bytes>
  requires(Bytes == 1 || Bytes == 2 || Bytes == 4 || Bytes == 8)
using unsigned_of_size_t =
    std::conditional_t<(Bytes <= 2), std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>;

template <class Y, class X>
WAVEKIT_HOST_DEVICE constexpr Y bit_cast(const X& x) {
  static_assert(sizeof(X) == sizeof(Y), "bit_cast needs two types of the same size.");
#if defined(WAVEKIT_FINITE_MATH)
  // The compiler would otherwise drop tests for the bits of a NaN or an infinity, and treat a
  // constant with such bits as undefined.
  if constexpr ((std::is_floating_point_v<X> || std::is_floating_point_v<Y>) && sizeof(X) <= 8) {
    if (!__builtin_is_constant_evaluated()) {
      auto bits = __builtin_bit_cast(unsigned_of_size_t<sizeof(X)>, x);
      WAVEKIT_HIDE_VALUE(bits);
      return __builtin_bit_cast(Y, bits);
    }
  }
#endif
  return __builtin_bit_cast(Y, x);
}

}  // namespace wavekit::inline WAVEKIT_ABI
