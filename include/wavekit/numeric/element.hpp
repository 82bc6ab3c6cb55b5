// The types that a tensor can hold.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/numeric/float_codec.hpp"
#include "wavekit/numeric/float_format.hpp"
#include "wavekit/platform/vendor_types.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// An 8- or 16-bit float. Arithmetic on it happens in float, and gives a float.
template <detail::Encoding E>
struct BasicFloat {
  static constexpr detail::Encoding kEncoding = E;
  using Bits = detail::BitsOf<E>;

  Bits bits;

  BasicFloat() = default;
  constexpr BasicFloat(const BasicFloat&) = default;
  // Only variables are assignable, so that a write to a value that was read can't get lost.
  constexpr BasicFloat& operator=(const BasicFloat&) & = default;

  template <class X>
    requires(std::is_arithmetic_v<X> && !detail::LongDouble<X>)
  WAVEKIT_HOST_DEVICE constexpr BasicFloat(X value) : bits(detail::encode<E>(value, true)) {}

  template <detail::LongDouble X>
  constexpr BasicFloat(X value) : BasicFloat(detail::float_to_odd_double(value)) {}

  template <detail::Encoding Other>
  WAVEKIT_HOST_DEVICE constexpr BasicFloat(BasicFloat<Other> value)
      : BasicFloat(static_cast<float>(value)) {}

  WAVEKIT_HOST_DEVICE static constexpr BasicFloat FromBits(Bits pattern) {
    BasicFloat value{};
    value.bits = pattern;
    return value;
  }

  WAVEKIT_HOST_DEVICE constexpr operator float() const { return detail::decode<E>(bits); }

  WAVEKIT_HOST_DEVICE constexpr BasicFloat& operator+=(float x) & {
    return *this = ieee::add(static_cast<float>(*this), x);
  }
  WAVEKIT_HOST_DEVICE constexpr BasicFloat& operator-=(float x) & {
    return *this = ieee::subtract(static_cast<float>(*this), x);
  }
  WAVEKIT_HOST_DEVICE constexpr BasicFloat& operator*=(float x) & {
    return *this = ieee::multiply(static_cast<float>(*this), x);
  }
  WAVEKIT_HOST_DEVICE constexpr BasicFloat& operator/=(float x) & {
    return *this = ieee::divide(static_cast<float>(*this), x);
  }
};

using half_t = BasicFloat<detail::Encoding::kHalf>;
using bhalf_t = BasicFloat<detail::Encoding::kBfloat16>;
using f8_t = BasicFloat<detail::Encoding::kE4M3>;
using bf8_t = BasicFloat<detail::Encoding::kE5M2>;
using f8_fnuz_t = BasicFloat<detail::Encoding::kE4M3Fnuz>;
using bf8_fnuz_t = BasicFloat<detail::Encoding::kE5M2Fnuz>;

template <class T>
concept SmallFloat = std::is_same_v<T, BasicFloat<T::kEncoding>>;

template <class T>
concept FloatingElement = std::is_same_v<T, float> || std::is_same_v<T, double> || SmallFloat<T>;

template <class T>
concept Element = FloatingElement<T> || (std::is_integral_v<T> && sizeof(T) <= 8);

namespace detail {

template <class T>
struct ElementType {
  using type = T;
};

template <class T>
  requires requires { VendorFloat<T>::kEncoding; }
struct ElementType<T> {
  using type = BasicFloat<VendorFloat<T>::kEncoding>;
};

}  // namespace detail

// T without const, or our type with the same bits if T is a vendor's small float.
template <class T>
using element_type_t = typename detail::ElementType<std::remove_cv_t<T>>::type;

template <class T>
using compute_type_t = std::conditional_t<SmallFloat<T>, float, T>;

template <class T>
WAVEKIT_HOST_DEVICE constexpr bool is_nan([[maybe_unused]] T x) {
  if constexpr (SmallFloat<T>) {
    return detail::FormatOf<T>::IsNan(x.bits);
  } else if constexpr (std::is_integral_v<T>) {
    return false;
  } else {
    return ieee::is_nan(x);
  }
}

// The type as a program spells it.
template <Element T>
WAVEKIT_HOST_DEVICE constexpr const char* element_name() {
  if constexpr (SmallFloat<T>) {
    const char* const names[] = {"half_t", "bhalf_t", "f8_t", "bf8_t", "f8_fnuz_t", "bf8_fnuz_t"};
    return names[static_cast<int>(T::kEncoding)];
  } else if constexpr (FloatingElement<T>) {
    return sizeof(T) == sizeof(float) ? "float" : "double";
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else {
    const char* const names[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
    return names[math::log2_floor(sizeof(T))] + (std::is_signed_v<T> ? 1 : 0);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI
