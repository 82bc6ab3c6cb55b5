// Composable Kernel's names for conversions, comparisons and fast division.
#pragma once

#include <cstdint>

#include "wavekit/ck/vocabulary.hpp"
#include "wavekit/core/fast_divisor.hpp"

namespace ck::inline WAVEKIT_ABI {

// type_convert always rounds to nearest even.
template <class Y, class X>
WAVEKIT_HOST_DEVICE constexpr Y f8_convert_rne(X x) {
  return type_convert<Y>(x);
}

namespace detail {

template <int Value>
struct FloatEquals {
  template <class T>
  WAVEKIT_HOST_DEVICE constexpr bool operator()(T x) const {
    using Compute = wavekit::compute_type_t<element_type_t<T>>;
    return wavekit::ieee::equal(type_convert<Compute>(x), Value);
  }
};

}  // namespace detail

using float_equal_zero = detail::FloatEquals<0>;
using float_equal_one = detail::FloatEquals<1>;

// Exact for a divisor from 1, and a dividend from 0, up to 2^31 - 1.
struct MagicDivision {
  // The multiplier and the shift.
  WAVEKIT_HOST_DEVICE static constexpr Tuple<std::uint32_t, std::uint32_t> CalculateMagicNumbers(
      std::uint32_t divisor) {
    if (divisor < 1 || divisor > INT32_MAX) {
      wavekit::platform::report_misuse("MagicDivision", "divisor = ", divisor,
                                       " is outside the range 1 to 2^31 - 1");
    }
    const wavekit::FastDivisor32 fast{static_cast<index_t>(divisor)};
    return {fast.Reciprocal(), static_cast<std::uint32_t>(fast.Shift())};
  }

  template <wavekit::Integer Dividend>
  WAVEKIT_HOST_DEVICE static constexpr auto DoMagicDivision(Dividend dividend,
                                                            std::uint32_t multiplier,
                                                            std::uint32_t shift) {
    using Result = wavekit::detail::value_of_t<Dividend>;
    static_assert(sizeof(Result) <= sizeof(index_t), "DoMagicDivision takes a 32-bit dividend.");
    // Only a remainder would need the divisor itself.
    const wavekit::FastDivisor32 fast{0, multiplier, static_cast<int>(shift)};
    return static_cast<Result>(fast.Divide(static_cast<index_t>(dividend)));
  }
};

}  // namespace ck::inline WAVEKIT_ABI
