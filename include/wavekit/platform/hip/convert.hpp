// AMD conversion instructions, reached through clang's own types and builtins.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/platform/encoding.hpp"
#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

#if defined(__HIP_DEVICE_COMPILE__)

// Doubles take the portable path: some compiler versions round them twice.
template <>
struct NativeFloat<Encoding::kHalf> {
  WAVEKIT_HOST_DEVICE static float Decode(std::uint16_t bits) {
    return ieee::opaque(static_cast<float>(bit_cast<_Float16>(bits)));
  }
  WAVEKIT_HOST_DEVICE static std::uint16_t Encode(float value) {
    // The compiler would fuse a product with this conversion, as `a * b + 0`, and so lose a -0.
    WAVEKIT_HIDE_VALUE(value);
    return bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  }
};

#if defined(__gfx950__)
template <>
struct NativeFloat<Encoding::kBfloat16> {
  WAVEKIT_HOST_DEVICE static std::uint16_t Encode(float value) {
    return bit_cast<std::uint16_t>(static_cast<__bf16>(value));
  }
};
#endif

#if defined(__gfx942__) || defined(__gfx950__) || defined(__gfx1200__) || defined(__gfx1201__)

// The same instructions mean the FNUZ encodings on gfx942, and the OCP ones on later devices.
#if defined(__gfx942__)
inline constexpr Encoding kNativeFp8 = Encoding::kE4M3Fnuz;
inline constexpr Encoding kNativeBf8 = Encoding::kE5M2Fnuz;
inline constexpr float kLargestFp8 = 240;
#else
inline constexpr Encoding kNativeFp8 = Encoding::kE4M3;
inline constexpr Encoding kNativeBf8 = Encoding::kE5M2;
inline constexpr float kLargestFp8 = 448;
#endif
inline constexpr float kLargestBf8 = 57344;

// The instructions don't saturate. NaN passes through.
WAVEKIT_HOST_DEVICE float clamp_magnitude(float value, float limit) {
  return ieee::greater(__builtin_fabsf(value), limit) ? __builtin_copysignf(limit, value) : value;
}

template <>
struct NativeFloat<kNativeFp8> {
  WAVEKIT_HOST_DEVICE static FloatPair DecodePair(std::uint32_t bits) {
    const auto values = __builtin_amdgcn_cvt_pk_f32_fp8(static_cast<int>(bits), false);
    return {values[0], values[1]};
  }
  WAVEKIT_HOST_DEVICE static std::uint32_t EncodePair(float low, float high) {
    return static_cast<std::uint16_t>(__builtin_amdgcn_cvt_pk_fp8_f32(
        clamp_magnitude(low, kLargestFp8), clamp_magnitude(high, kLargestFp8), 0, false));
  }
};

template <>
struct NativeFloat<kNativeBf8> {
  WAVEKIT_HOST_DEVICE static FloatPair DecodePair(std::uint32_t bits) {
    const auto values = __builtin_amdgcn_cvt_pk_f32_bf8(static_cast<int>(bits), false);
    return {values[0], values[1]};
  }
  WAVEKIT_HOST_DEVICE static std::uint32_t EncodePair(float low, float high) {
    return static_cast<std::uint16_t>(__builtin_amdgcn_cvt_pk_bf8_f32(
        clamp_magnitude(low, kLargestBf8), clamp_magnitude(high, kLargestBf8), 0, false));
  }
};

#endif
#endif

}  // namespace wavekit::inline WAVEKIT_ABI::detail
