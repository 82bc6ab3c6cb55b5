// Bit layouts of the floating-point types.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/platform/encoding.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class Specials : unsigned char {
  kIeee,      // The top exponent holds the infinities and NaNs.
  kOnlyNan,   // No infinity; NaN has every exponent and mantissa bit set.
  kNanAtZero  // No infinity and no -0, whose bits are the one NaN.
};

template <int ExponentBits, int MantissaBits, Specials Kind>
struct FloatLayout {
  static constexpr int kWidth = 1 + ExponentBits + MantissaBits;
  using Bits = unsigned_of_size_t<kWidth / 8>;

  static constexpr bool kHasInfinity = Kind == Specials::kIeee;
  static constexpr bool kHasNegativeZero = Kind != Specials::kNanAtZero;
  static constexpr int kMantissaBits = MantissaBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - (kHasNegativeZero ? 1 : 0);

  static constexpr Bits kSign = Bits{1} << (kWidth - 1);
  static constexpr Bits kMagnitude = kSign - 1;
  static constexpr Bits kMinNormal = Bits{1} << MantissaBits;
  static constexpr Bits kTopExponent = kSign - kMinNormal;
  static constexpr Bits kNan = kHasNegativeZero ? kMagnitude : kSign;
  static constexpr Bits kMaxFinite = (kHasInfinity ? kTopExponent : kNan) - 1;

  WAVEKIT_HOST_DEVICE static constexpr bool IsNan(Bits bits) {
    if constexpr (kHasNegativeZero) {
      return (bits & kMagnitude) > (kHasInfinity ? kTopExponent : kMaxFinite);
    } else {
      return bits == kNan;
    }
  }

  // The bits of 2^exponent, which must be a normal number.
  WAVEKIT_HOST_DEVICE static constexpr Bits PowerOfTwo(int exponent) {
    return static_cast<Bits>(static_cast<Bits>(exponent + kBias) << MantissaBits);
  }
};

template <Encoding>
struct Format;

template <>
struct Format<Encoding::kHalf> : FloatLayout<5, 10, Specials::kIeee> {};
template <>
struct Format<Encoding::kBfloat16> : FloatLayout<8, 7, Specials::kIeee> {};
template <>
struct Format<Encoding::kE4M3> : FloatLayout<4, 3, Specials::kOnlyNan> {};
template <>
struct Format<Encoding::kE5M2> : FloatLayout<5, 2, Specials::kIeee> {};
template <>
struct Format<Encoding::kE4M3Fnuz> : FloatLayout<4, 3, Specials::kNanAtZero> {};
template <>
struct Format<Encoding::kE5M2Fnuz> : FloatLayout<5, 2, Specials::kNanAtZero> {};

// The layout of float, double or a small float.
template <class T>
struct FormatOf : Format<T::kEncoding> {};

template <>
struct FormatOf<float> : FloatLayout<8, 23, Specials::kIeee> {};
template <>
struct FormatOf<double> : FloatLayout<11, 52, Specials::kIeee> {};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
