// The square root of a float, double or ScaledDouble, in constant expressions too.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/numeric/float_format.hpp"
#include "wavekit/numeric/scaled_double.hpp"
#include "wavekit/platform/ieee_functions.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
WAVEKIT_HOST_DEVICE constexpr T square_root(T x) {
  if (__builtin_is_constant_evaluated()) {
    if (x < 0) return bit_cast<T>(+FormatOf<T>::kNan);
    if (!(x > 0) || x == x / 2) return x;
    // Newton's method, which descends to within a last place of the root.
    double root = x > 1 ? x : 1;
    while ((root + (x / root)) / 2 < root) root = (root + (x / root)) / 2;
    return static_cast<T>(root);
  }
  return ieee::square_root(x);
}

WAVEKIT_HOST_DEVICE constexpr ScaledDouble square_root(ScaledDouble x) {
  const std::int64_t odd = x.Exponent() & 1;
  return {square_root(x.Significand() * (odd == 1 ? 2 : 1)), (x.Exponent() - odd) / 2};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
