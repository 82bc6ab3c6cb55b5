// Roots, exponentials and logarithms that fast-math flags leave as they are. See ieee.hpp.
// Those flags drop the math library's tests for special values, so these make their own.
#pragma once

#include <cmath>

#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI::ieee {

template <Binary T>
WAVEKIT_HOST_DEVICE T not_a_number() {
  return bit_cast<T>(~typename Bits<T>::Word{0} >> 1);
}

template <Binary T>
WAVEKIT_HOST_DEVICE T square_root(T x) {
  if constexpr (platform::kAssumesFinite) {
    if (less(x, 0)) return not_a_number<T>();
    if (!is_finite(x) || equal(x, 0)) return x;
  }
  if constexpr (std::is_same_v<T, double>) {
    return __builtin_sqrt(x);
  } else {
#if defined(WAVEKIT_WRITES_PTX)
    asm("sqrt.rn.f32 %0, %0;" : "+f"(x));
    return x;
#else
    if (platform::kAssumesFinite || flushes<T>()) return to_float(__builtin_sqrt(to_double(x)));
    return __builtin_sqrtf(x);
#endif
  }
}

template <Binary T>
WAVEKIT_HOST_DEVICE T reciprocal_square_root(T x) {
#if defined(WAVEKIT_WRITES_PTX)
  if constexpr (std::is_same_v<T, float>) {
    asm("rsqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return divide(T{1}, square_root(x));
}

WAVEKIT_HOST_DEVICE double exponential(double x) {
  if constexpr (platform::kAssumesFinite) {
    if (is_nan(x)) return x;
    if (less(x, -746)) return 0;
    if (greater(x, 710)) return bit_cast<double>(+Bits<double>::kInfinity);
  }
  return ::exp(x);
}

// A subnormal result may come out as 0.
WAVEKIT_HOST_DEVICE float exponential(float x) {
#if defined(WAVEKIT_WRITES_PTX)
  return __nv_expf(x);  // --use_fast_math puts an approximation in the place of expf
#else
  if constexpr (platform::kAssumesFinite) return to_float(exponential(to_double(x)));
  return ::expf(x);
#endif
}

// For zero and for normal numbers.
template <Binary T>
WAVEKIT_HOST_DEVICE T logarithm(T x) {
  if constexpr (platform::kAssumesFinite) {
    if (less(x, 0)) return not_a_number<T>();
    if (!is_finite(x)) return x;
    if (equal(x, 0)) return bit_cast<T>(Bits<T>::kSign | Bits<T>::kInfinity);
  }
  if constexpr (std::is_same_v<T, double>) {
    return ::log(x);
  } else {
#if defined(WAVEKIT_WRITES_PTX)
    return __nv_logf(x);  // --use_fast_math puts an approximation in the place of logf
#else
    return ::logf(x);
#endif
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::ieee
