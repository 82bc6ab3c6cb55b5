// The bytes of one type, read as another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class Y, class X>
WAVEKIT_HOST_DEVICE constexpr Y bit_cast(const X& x) {
  static_assert(sizeof(X) == sizeof(Y), "bit_cast needs two types of the same size.");
  return __builtin_bit_cast(Y, x);
}

template <std::size_t Bytes>
  requires(Bytes == 1 || Bytes == 2 || Bytes == 4 || Bytes == 8)
using unsigned_of_size_t =
    std::conditional_t<(Bytes <= 2), std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>;

}  // namespace wavekit::inline WAVEKIT_ABI
