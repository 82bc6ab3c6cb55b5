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
  WAVEKIT_IN_ORDER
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
    // Parts of fast math that no macro shows leave an instruction that flushes its input.
    const bool tiny = x < 0x1p-126F;
    return __builtin_sqrtf(tiny ? x * 0x1p64F : x) * (tiny ? 0x1p-32F : 1);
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
  // Not expf, which parts of fast math that no macro shows turn into 2^(x log2 e), with the product
  // rounded. Here the whole part of that product is taken off before the rest is rounded.
  WAVEKIT_IN_ORDER
  if (is_nan(x)) return x;
  if (less(x, -104)) return 0;
  if (greater(x, 0x1.62e42ep6F)) return bit_cast<float>(+Bits<float>::kInfinity);
  constexpr float kLog2E = 0x1.715476p0F;
  constexpr float kRestOfLog2E = 0x1.4ae0cp-26F;
  const float whole = __builtin_rintf(x * kLog2E);
  const float fraction = __builtin_fmaf(x, kRestOfLog2E, __builtin_fmaf(x, kLog2E, -whole));
  return __builtin_ldexpf(__builtin_exp2f(fraction), static_cast<int>(whole));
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
