// Functors that are called as op(y, x), output first.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/numeric/float_format.hpp"
#include "wavekit/numeric/scaled_double.hpp"
#include "wavekit/numeric/square_root.hpp"
#include "wavekit/numeric/type_convert.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

template <class T, class Y, class X>
concept EitherIs = std::is_same_v<T, Y> || std::is_same_v<T, X>;

template <class Y, class X>
concept BothIntegers = std::is_integral_v<Y> && std::is_integral_v<X>;

template <class T>
concept FitsFloat = sizeof(T) <= 2 || std::is_same_v<T, float>;

// The floating-point type in which to turn an X into a Y: one that holds both.
template <class Y, class X>
using working_float_t =
    std::conditional_t<EitherIs<ScaledDouble, Y, X>, ScaledDouble,
                       std::conditional_t<FitsFloat<Y> && FitsFloat<X>, float, double>>;

template <class T>
WAVEKIT_HOST_DEVICE constexpr auto absolute(T x) {
  if constexpr (!std::is_same_v<element_type_t<T>, T>) {
    return detail::absolute(bit_cast<element_type_t<T>>(x));
  } else if constexpr (std::is_unsigned_v<T>) {
    return x;
  } else if constexpr (std::is_integral_v<T>) {
    // Unsigned, to hold the magnitude of the lowest value.
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<Unsigned>(x < 0 ? 0U - static_cast<Unsigned>(x) : static_cast<Unsigned>(x));
  } else if constexpr (std::is_same_v<T, ScaledDouble>) {
    return ScaledDouble(detail::absolute(x.Significand()), x.Exponent());
  } else if constexpr (FloatingElement<T>) {
    using Bits = typename FormatOf<T>::Bits;
    if (!FormatOf<T>::kHasNegativeZero && is_nan(x)) return x;
    return bit_cast<T>(static_cast<Bits>(bit_cast<Bits>(x) & FormatOf<T>::kMagnitude));
  } else {
    return x <= 0 ? 0 - x : x;
  }
}

}  // namespace detail

// Each works in the wider of its two types, and converts as type_convert does.
namespace tensor_operation::element_wise {

struct PassThrough {
  template <class Y, class X>
  WAVEKIT_HOST_DEVICE constexpr void operator()(Y& y, const X& x) const {
    y = type_convert<Y>(x);
  }
};

struct UnaryAbs {
  template <class Y, class X>
  WAVEKIT_HOST_DEVICE constexpr void operator()(Y& y, const X& x) const {
    y = type_convert<Y>(detail::absolute(x));
  }
};

struct UnarySquare {
  template <class Y, class X>
  WAVEKIT_HOST_DEVICE constexpr void operator()(Y& y, const X& x) const {
    using Work = std::conditional_t<detail::BothIntegers<Y, X>, std::uint64_t,
                                    detail::working_float_t<Y, X>>;
    const auto value = type_convert<Work>(x);
    y = type_convert<Y>(ieee::multiply(value, value));
  }
};

struct UnarySqrt {
  template <class Y, class X>
  WAVEKIT_HOST_DEVICE constexpr void operator()(Y& y, const X& x) const {
    y = type_convert<Y>(detail::square_root(type_convert<detail::working_float_t<Y, X>>(x)));
  }
};

// Between integers it truncates, and a divisor of 0 gives 0.
class UnaryDivide {
 public:
  template <Integer Divisor = long_index_t>
  WAVEKIT_HOST_DEVICE constexpr UnaryDivide(Divisor divisor = 1)
      : divisor_(static_cast<long_index_t>(divisor)) {}

  WAVEKIT_HOST_DEVICE constexpr long_index_t Divisor() const { return divisor_; }

  template <class Y, class X>
  WAVEKIT_HOST_DEVICE constexpr void operator()(Y& y, const X& x) const {
    if constexpr (detail::BothIntegers<Y, X>) {
      const std::uint64_t quotient =
          divisor_ == 0 ? 0 : detail::absolute(x) / detail::absolute(divisor_);
      const bool negative =
          (std::is_signed_v<X> && static_cast<long_index_t>(x) < 0) != (divisor_ < 0);
      y = static_cast<Y>(negative ? 0 - quotient : quotient);
    } else {
      using Work = detail::working_float_t<Y, X>;
      y = type_convert<Y>(ieee::divide(type_convert<Work>(x), type_convert<Work>(divisor_)));
    }
  }

 private:
  long_index_t divisor_;
};

}  // namespace tensor_operation::element_wise

}  // namespace wavekit::inline WAVEKIT_ABI
