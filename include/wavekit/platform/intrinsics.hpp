// Arithmetic that is one instruction on a GPU, with plain C++ beside it.
#pragma once

#include <cmath>
#include <cstdint>

#include "wavekit/config.hpp"
#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI::platform {

template <class Word>
WAVEKIT_DEVICE int popcount(Word word) {
#if defined(__CUDA_ARCH__)
  return sizeof(Word) == 8 ? __popcll(word) : __popc(static_cast<unsigned>(word));
#else
  return sizeof(Word) == 8 ? __builtin_popcountll(word)
                           : __builtin_popcount(static_cast<unsigned>(word));
#endif
}

// The number of bits up to the highest one that is set: 0 for 0.
template <class Word>
WAVEKIT_DEVICE int bit_width(Word word) {
#if defined(__CUDA_ARCH__)
  return sizeof(Word) == 8 ? 64 - __clzll(static_cast<long long>(word))
                           : 32 - __clz(static_cast<int>(word));
#else
  if (word == 0) return 0;
  return sizeof(Word) == 8 ? 64 - __builtin_clzll(word)
                           : 32 - __builtin_clz(static_cast<unsigned>(word));
#endif
}

// The position of the lowest bit that is set, of which there must be one.
template <class Word>
WAVEKIT_DEVICE int lowest_bit(Word word) {
#if defined(__CUDA_ARCH__)
  return (sizeof(Word) == 8 ? __ffsll(static_cast<long long>(word))
                            : __ffs(static_cast<int>(word))) -
         1;
#else
  return sizeof(Word) == 8 ? __builtin_ctzll(word) : __builtin_ctz(static_cast<unsigned>(word));
#endif
}

// Byte i of the result is byte `nibble i of Selector` of the eight bytes high:low.
template <unsigned Selector>
WAVEKIT_DEVICE std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high) {
#if defined(__CUDA_ARCH__)
  return __byte_perm(low, high, Selector);
#else
  const auto byte = [&](int i) {
    const unsigned from = Selector >> (4 * i) & 7;
    return ((from < 4 ? low : high) >> (8 * (from & 3)) & 0xFF) << (8 * i);
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
#endif
}

// Within 2 ulp. A result under the smallest normal number may come out as 0.
WAVEKIT_DEVICE float fast_exp2(float x) {
#if defined(__CUDA_ARCH__)
  float y;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_exp2f(x);
#else
  if (ieee::is_nan(x)) return x;
  return ieee::less(x, -126) ? 0.0F : ::exp2f(x);
#endif
}

// The bits of x, with -0 as +0 and every NaN as 0x7FFFFFFF.
WAVEKIT_DEVICE std::uint32_t canonical_bits(float x) {
#if defined(__CUDA_ARCH__)
  std::uint32_t bits;  // in assembly, so that no compiler flag drops the sum or flushes subnormals
  asm("add.rn.f32 %0, %1, 0f00000000;" : "=r"(bits) : "f"(x));
  return bits;
#else
  const auto bits = bit_cast<std::uint32_t>(x);
  const std::uint32_t magnitude = bits & 0x7FFFFFFF;
  if (magnitude > 0x7F800000) return 0x7FFFFFFF;
  return magnitude == 0 ? 0 : bits;
#endif
}

// Within 1 ulp, for zero and for numbers whose reciprocal is normal.
WAVEKIT_DEVICE float fast_reciprocal(float x) {
#if defined(__CUDA_ARCH__)
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_rcpf(x);
#else
  return ieee::divide(1.0F, x);
#endif
}

// The greater of two floats, or the one that is a number.
WAVEKIT_DEVICE float max_number(float a, float b) {
#if defined(__CUDA_ARCH__)
  if (!flushes_subnormals()) return ::fmaxf(a, b);
  asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
#if defined(WAVEKIT_DEVICE_PASS)
  if (!kAssumesFinite && !flushes_subnormals()) return ::fmaxf(a, b);
#endif
  // The C library's fmaxf lets a signalling NaN win.
  return ieee::greater(a, b) || ieee::is_nan(b) ? a : b;
#endif
}

WAVEKIT_DEVICE float min_number(float a, float b) {
#if defined(__CUDA_ARCH__)
  if (!flushes_subnormals()) return ::fminf(a, b);
  asm("min.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
#if defined(WAVEKIT_DEVICE_PASS)
  if (!kAssumesFinite && !flushes_subnormals()) return ::fminf(a, b);
#endif
  return ieee::less(a, b) || ieee::is_nan(b) ? a : b;
#endif
}

// The greater of two floats, or NaN if either is.
WAVEKIT_DEVICE float max_or_nan(float a, float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  float y;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(y) : "f"(a), "f"(b));
  return y;
#else
  return ieee::greater(a, b) || ieee::is_nan(a) ? a : b;
#endif
}

WAVEKIT_DEVICE float min_or_nan(float a, float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  float y;
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(y) : "f"(a), "f"(b));
  return y;
#else
  return ieee::less(a, b) || ieee::is_nan(a) ? a : b;
#endif
}

// Maximum or minimum of both halves of a word of two 16-bit floats. With PropagateNan a NaN wins,
// and without it a number does. Use it only where kHasPairedExtremes is true.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool kHasPairedExtremes = true;

template <bool Bfloat, bool Max, bool PropagateNan>
WAVEKIT_DEVICE std::uint32_t paired_extreme(std::uint32_t a, std::uint32_t b) {
  std::uint32_t y;
#define WAVEKIT_PAIRED(bfloat, max, nan, instruction)                  \
  if constexpr (Bfloat == bfloat && Max == max && PropagateNan == nan) \
  asm(instruction " %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b))
  WAVEKIT_PAIRED(false, false, false, "min.f16x2");
  WAVEKIT_PAIRED(false, false, true, "min.NaN.f16x2");
  WAVEKIT_PAIRED(false, true, false, "max.f16x2");
  WAVEKIT_PAIRED(false, true, true, "max.NaN.f16x2");
  WAVEKIT_PAIRED(true, false, false, "min.bf16x2");
  WAVEKIT_PAIRED(true, false, true, "min.NaN.bf16x2");
  WAVEKIT_PAIRED(true, true, false, "max.bf16x2");
  WAVEKIT_PAIRED(true, true, true, "max.NaN.bf16x2");
#undef WAVEKIT_PAIRED
  return y;
}
#else
inline constexpr bool kHasPairedExtremes = false;

template <bool Bfloat, bool Max, bool PropagateNan>
WAVEKIT_HOST_DEVICE std::uint32_t paired_extreme(std::uint32_t a, std::uint32_t b);
#endif

// Hides a register's value from the optimiser, which otherwise keeps an unpacked copy of packed
// data alive from one pass over it to the next.
WAVEKIT_DEVICE void optimization_barrier([[maybe_unused]] std::uint32_t& word) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(word));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(word));
#endif
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
