// The extremes of each element type.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/numeric/float_format.hpp"
#include "wavekit/numeric/scaled_double.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class T>
struct NumericLimits;

template <class T>
struct NumericLimits<const T> : NumericLimits<T> {};

template <FloatingElement T>
struct NumericLimits<T> {
 private:
  using Format = detail::FormatOf<T>;
  WAVEKIT_HOST_DEVICE static constexpr T FromBits(typename Format::Bits bits) {
    return bit_cast<T>(bits);
  }

 public:
  static constexpr bool kHasInfinity = Format::kHasInfinity;

  // The smallest positive normal number.
  WAVEKIT_HOST_DEVICE static constexpr T Min() { return FromBits(Format::kMinNormal); }
  WAVEKIT_HOST_DEVICE static constexpr T Max() { return FromBits(Format::kMaxFinite); }
  WAVEKIT_HOST_DEVICE static constexpr T Lowest() {
    return FromBits(Format::kSign | Format::kMaxFinite);
  }
  // Max() and Lowest() stand in for the infinities in a type that has none.
  WAVEKIT_HOST_DEVICE static constexpr T Infinity() {
    return kHasInfinity ? FromBits(Format::kTopExponent) : Max();
  }
  WAVEKIT_HOST_DEVICE static constexpr T NegativeInfinity() {
    return kHasInfinity ? FromBits(Format::kSign | Format::kTopExponent) : Lowest();
  }
  WAVEKIT_HOST_DEVICE static constexpr T QuietNaN() {
    return FromBits(kHasInfinity ? Format::kTopExponent | (Format::kMinNormal / 2) : Format::kNan);
  }
  // The gap between 1 and the next value.
  WAVEKIT_HOST_DEVICE static constexpr T Epsilon() {
    return FromBits(Format::PowerOfTwo(-Format::kMantissaBits));
  }
};

template <class T>
  requires(std::is_integral_v<T> && !std::is_const_v<T>)
struct NumericLimits<T> {
  static constexpr bool kHasInfinity = false;

  WAVEKIT_HOST_DEVICE static constexpr T Min() { return Lowest(); }
  WAVEKIT_HOST_DEVICE static constexpr T Max() {
    return static_cast<T>(~0ULL >> (64 - (8 * sizeof(T)) + (std::is_signed_v<T> ? 1 : 0)));
  }
  WAVEKIT_HOST_DEVICE static constexpr T Lowest() {
    if constexpr (std::is_signed_v<T>) {
      return static_cast<T>(-Max() - 1);
    } else {
      return T{};
    }
  }
  WAVEKIT_HOST_DEVICE static constexpr T Infinity() { return Max(); }
  WAVEKIT_HOST_DEVICE static constexpr T NegativeInfinity() { return Lowest(); }
  WAVEKIT_HOST_DEVICE static constexpr T QuietNaN() { return T{}; }
  WAVEKIT_HOST_DEVICE static constexpr T Epsilon() { return T{}; }
};

template <>
struct NumericLimits<ScaledDouble> {
  static constexpr bool kHasInfinity = true;

  WAVEKIT_HOST_DEVICE static constexpr ScaledDouble Infinity() {
    return NumericLimits<double>::Infinity();
  }
  WAVEKIT_HOST_DEVICE static constexpr ScaledDouble NegativeInfinity() { return -Infinity(); }
  WAVEKIT_HOST_DEVICE static constexpr ScaledDouble QuietNaN() {
    return NumericLimits<double>::QuietNaN();
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI
