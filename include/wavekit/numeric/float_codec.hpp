// Between the bits of a small float and the built-in types, with one rounding.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/numeric/float_format.hpp"
#include "wavekit/platform/convert.hpp"
#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Encoding E>
using BitsOf = typename Format<E>::Bits;

template <Encoding E, class Source>
concept EncodesNatively = requires { static_cast<BitsOf<E> (*)(Source)>(&NativeFloat<E>::Encode); };

template <Encoding E>
concept EncodesPairs = requires { &NativeFloat<E>::EncodePair; };

template <Encoding E>
concept DecodesNatively = requires { &NativeFloat<E>::Decode; };

template <Encoding E>
concept DecodesPairs = requires { &NativeFloat<E>::DecodePair; };

// Devices have no such type, so functions that take one are for the host alone.
template <class T>
concept LongDouble = std::is_same_v<T, long double>;

// Instructions can't run in a constant expression, and those for 8 bits always saturate. AMD's for
// bfloat16 follows the mode for subnormal floats.
template <Encoding E>
WAVEKIT_HOST_DEVICE constexpr bool may_use_instructions(bool saturate) {
  if (E == Encoding::kBfloat16 && !EncodesPairs<E> && platform::flushes_subnormals()) return false;
  return !__builtin_is_constant_evaluated() && (saturate || Format<E>::kWidth > 8);
}

template <Encoding E>
WAVEKIT_HOST_DEVICE constexpr float decode_portably(BitsOf<E> bits) {
  using From = Format<E>;
  using To = FormatOf<float>;
  constexpr int kAddedBits = To::kMantissaBits - From::kMantissaBits;
  if constexpr (From::kBias == To::kBias) {
    return bit_cast<float>(std::uint32_t{bits} << kAddedBits);
  } else {
    constexpr std::uint32_t kSubnormalStep = To::PowerOfTwo(1 - From::kBias - From::kMantissaBits);
    const std::uint32_t magnitude = bits & From::kMagnitude;
    std::uint32_t result = (magnitude << kAddedBits) + To::PowerOfTwo(-From::kBias);
    if (magnitude < From::kMinNormal) {
      result =
          bit_cast<std::uint32_t>(static_cast<float>(magnitude) * bit_cast<float>(+kSubnormalStep));
    }
    if (magnitude > From::kMaxFinite) result = To::kTopExponent;
    if (From::IsNan(bits)) result = To::kNan;
    return bit_cast<float>(
        result | (static_cast<std::uint32_t>(bits & From::kSign) << (To::kWidth - From::kWidth)));
  }
}

template <Encoding E, class Source>
WAVEKIT_HOST_DEVICE constexpr BitsOf<E> encode_portably(Source value, bool saturate) {
  using From = FormatOf<Source>;
  using To = Format<E>;
  using Word = typename From::Bits;
  constexpr int kDroppedBits = From::kMantissaBits - To::kMantissaBits;

  const auto bits = bit_cast<Word>(value);
  const Word sign = (bits >> (From::kWidth - To::kWidth)) & To::kSign;
  if (From::IsNan(bits)) return static_cast<BitsOf<E>>(To::kNan | (saturate ? 0 : sign));
  const Word magnitude = bits & From::kMagnitude;
  Word rounded = 0;
  if (From::kBias == To::kBias || magnitude >= From::PowerOfTwo(1 - To::kBias)) {
    const Word rebiased = magnitude - From::PowerOfTwo(-To::kBias);
    const Word odd = (rebiased >> kDroppedBits) & 1;
    rounded = (rebiased + (Word{1} << (kDroppedBits - 1)) - 1 + odd) >> kDroppedBits;
  } else {
    // The last place of this number is one subnormal step, so adding it does the rounding.
    const Word anchor = From::PowerOfTwo(1 - To::kBias + kDroppedBits);
    rounded = bit_cast<Word>(bit_cast<Source>(magnitude) + bit_cast<Source>(anchor)) - anchor;
  }

  // Just past the largest finite value lies infinity or, in a format without one, NaN.
  const Word limit = To::kMaxFinite + (saturate && To::kWidth == 8 ? 0 : 1);
  if (rounded > limit) rounded = limit;
  if (!To::kHasNegativeZero && rounded == 0) return 0;
  return static_cast<BitsOf<E>>(rounded | sign);
}

// These two keep a trace of the bits they drop in the last bit, so a second rounding is exact.
template <class Integer>
WAVEKIT_HOST_DEVICE constexpr double integer_to_odd_double(Integer value) {
  constexpr std::uint64_t kSpareBits = 0x7FF;
  const bool negative = value < Integer{1} && value != 0;
  auto magnitude = static_cast<std::uint64_t>(value);
  if (negative) magnitude = 0 - magnitude;
  if ((magnitude >> 53) != 0)
    magnitude = (magnitude | ((magnitude & kSpareBits) + kSpareBits)) & ~kSpareBits;
  return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

template <LongDouble Wide>
constexpr double float_to_odd_double(Wide value) {
  const auto nearest = static_cast<double>(value);
  if (ieee::is_nan(nearest) || nearest == value) return nearest;
  const bool overshot = (nearest > value) == (value > 0);
  return bit_cast<double>((bit_cast<std::uint64_t>(nearest) - (overshot ? 1 : 0)) | 1);
}

template <Encoding E>
WAVEKIT_HOST_DEVICE constexpr float decode(BitsOf<E> bits) {
  if constexpr (DecodesNatively<E>) {
    if (!__builtin_is_constant_evaluated()) return NativeFloat<E>::Decode(bits);
  } else if constexpr (DecodesPairs<E>) {
    if (!__builtin_is_constant_evaluated()) return NativeFloat<E>::DecodePair(bits).low;
  }
  return decode_portably<E>(bits);
}

template <Encoding E, class Source>
WAVEKIT_HOST_DEVICE constexpr BitsOf<E> encode(Source value, bool saturate) {
  if constexpr (std::is_integral_v<Source>) {
    // An integer that float can't hold overflows every format but bfloat16.
    if constexpr (sizeof(Source) > 2 && E == Encoding::kBfloat16) {
      return encode<E>(integer_to_odd_double(value), saturate);
    } else {
      return encode<E>(static_cast<float>(value), saturate);
    }

  } else {
    if constexpr (EncodesNatively<E, Source>) {
      if (may_use_instructions<E>(saturate)) return NativeFloat<E>::Encode(value);
    } else if constexpr (EncodesPairs<E> && std::is_same_v<Source, float>) {
      if (may_use_instructions<E>(saturate))
        return static_cast<BitsOf<E>>(NativeFloat<E>::EncodePair(value, 0));
    }
    return encode_portably<E>(value, saturate);
  }
}

template <Encoding E>
WAVEKIT_HOST_DEVICE constexpr FloatPair decode_pair(std::uint32_t bits) {
  if constexpr (DecodesPairs<E>) {
    if (!__builtin_is_constant_evaluated()) return NativeFloat<E>::DecodePair(bits);
  }
  return {decode<E>(static_cast<BitsOf<E>>(bits)),
          decode<E>(static_cast<BitsOf<E>>(bits >> Format<E>::kWidth))};
}

template <Encoding E>
WAVEKIT_HOST_DEVICE constexpr std::uint32_t encode_pair(float low, float high, bool saturate) {
  if constexpr (EncodesPairs<E>) {
    if (may_use_instructions<E>(saturate)) return NativeFloat<E>::EncodePair(low, high);
  }
  return encode<E>(low, saturate) | (std::uint32_t{encode<E>(high, saturate)} << Format<E>::kWidth);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
