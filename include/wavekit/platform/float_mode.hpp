// What the user's compiler flags have done to the built-in floating-point operators.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"

#if defined(__CUDA_ARCH__) && defined(__NVCC__)
// No macro shows nvcc's -ftz or -prec-div. CUDA's own math library asks through this function,
// which the compiler replaces with a constant.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __device__ int __nvvm_reflect(const char* setting);
extern "C" __device__ float __nv_expf(float x);
extern "C" __device__ float __nv_logf(float x);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#define WAVEKIT_WRITES_PTX 1
#endif

// No macro shows -fno-honor-nans or -fno-honor-infinities alone, so nothing can allow for them.
#if defined(__clang__) && !defined(__NVCC__) && !defined(WAVEKIT_FINITE_MATH)
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wnan-infinity-disabled"
// clang-format off
static_assert(!__builtin_isnan(0.0) && !__builtin_isinf(0.0), "WaveKit takes -ffinite-math-only, but not half of it.");
// clang-format on
#pragma clang diagnostic pop
#endif
#endif

// Opens a function whose operations clang must not regroup, whatever its flags.
#if defined(__clang__) && !defined(__NVCC__) && __clang_major__ >= 18
#define WAVEKIT_IN_ORDER _Pragma("clang fp reassociate(off) reciprocal(off)")
#elif defined(__clang__) && !defined(__NVCC__)
#define WAVEKIT_IN_ORDER _Pragma("clang fp reassociate(off)")
#else
#define WAVEKIT_IN_ORDER
#endif

namespace wavekit::inline WAVEKIT_ABI::platform {

// Whether the compiler may assume that no value is NaN or infinite.
#if defined(WAVEKIT_FINITE_MATH)
inline constexpr bool kAssumesFinite = true;
#else
inline constexpr bool kAssumesFinite = false;
#endif

// Whether `float` operators may take subnormal numbers for zero. The optimiser knows the answer.
WAVEKIT_HOST_DEVICE constexpr bool flushes_subnormals() {
  if (__builtin_is_constant_evaluated()) return false;
#if defined(WAVEKIT_WRITES_PTX)
  return __nvvm_reflect("__CUDA_FTZ") != 0;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_bit_cast(std::uint32_t, __builtin_canonicalizef(0x1p-140F)) == 0;
#elif defined(__FAST_MATH__)
  return true;
#else
  return false;
#endif
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
