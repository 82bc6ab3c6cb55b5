// PTX conversion instructions. The paired ones name the high value first.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"
#include "wavekit/platform/encoding.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

#if defined(__CUDA_ARCH__)

#if __CUDA_ARCH__ >= 890
#define WAVEKIT_CONVERTS_FP8
#endif

template <>
struct NativeFloat<Encoding::kHalf> {
  WAVEKIT_HOST_DEVICE static float Decode(std::uint16_t bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
  WAVEKIT_HOST_DEVICE static FloatPair DecodePair(std::uint32_t bits) {
    std::uint16_t low;
    std::uint16_t high;
    asm("mov.b32 {%0, %1}, %2;" : "=h"(low), "=h"(high) : "r"(bits));
    return {Decode(low), Decode(high)};
  }
  WAVEKIT_HOST_DEVICE static std::uint16_t Encode(float value) {
    std::uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
  }
  WAVEKIT_HOST_DEVICE static std::uint16_t Encode(double value) {
    std::uint16_t bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
  }
#if __CUDA_ARCH__ >= 800
  WAVEKIT_HOST_DEVICE static std::uint32_t EncodePair(float low, float high) {
    std::uint32_t bits;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
  }
#endif
};

#if __CUDA_ARCH__ >= 800
template <>
struct NativeFloat<Encoding::kBfloat16> {
  WAVEKIT_HOST_DEVICE static std::uint32_t EncodePair(float low, float high) {
    std::uint32_t bits;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
  }
};
#endif

template <>
struct NativeFloat<Encoding::kE5M2> {
  // E5M2 is the high byte of a half.
  WAVEKIT_HOST_DEVICE static FloatPair DecodePair(std::uint32_t bits) {
    std::uint32_t halves;
    asm("prmt.b32 %0, %1, 0, 0x1404;" : "=r"(halves) : "r"(bits));
    return NativeFloat<Encoding::kHalf>::DecodePair(halves);
  }
#if defined(WAVEKIT_CONVERTS_FP8)
  WAVEKIT_HOST_DEVICE static std::uint32_t EncodePair(float low, float high) {
    std::uint16_t bits;
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(high), "f"(low));
    return bits;
  }
#endif
};

#if defined(WAVEKIT_CONVERTS_FP8)
template <>
struct NativeFloat<Encoding::kE4M3> {
  WAVEKIT_HOST_DEVICE static FloatPair DecodePair(std::uint32_t bits) {
    std::uint32_t halves;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(static_cast<std::uint16_t>(bits)));
    return NativeFloat<Encoding::kHalf>::DecodePair(halves);
  }
  WAVEKIT_HOST_DEVICE static std::uint32_t EncodePair(float low, float high) {
    std::uint16_t bits;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(high), "f"(low));
    return bits;
  }
};
#endif

// The 64-bit forms are left out: they turn NaN into the top bit.
template <>
struct NativeInteger<std::int32_t> {
  WAVEKIT_HOST_DEVICE static std::int32_t Truncate(float value) {
    std::int32_t result;
    asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(result) : "f"(value));
    return result;
  }
};

template <>
struct NativeInteger<std::uint32_t> {
  WAVEKIT_HOST_DEVICE static std::uint32_t Truncate(float value) {
    std::uint32_t result;
    asm("cvt.rzi.u32.f32 %0, %1;" : "=r"(result) : "f"(value));
    return result;
  }
};

#undef WAVEKIT_CONVERTS_FP8
#endif

}  // namespace wavekit::inline WAVEKIT_ABI::detail
