// Functions of one number, for host and device code. Fast-math flags don't change their accuracy.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/functor/element_wise.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/platform/ieee_functions.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// One of our floating-point types, or a vendor's with the same bits.
template <class T>
concept AnyFloat = FloatingElement<element_type_t<T>>;

template <AnyFloat T>
WAVEKIT_HOST_DEVICE constexpr auto to_compute_type(T x) {
  return type_convert<compute_type_t<element_type_t<T>>>(x);
}

}  // namespace detail

// Each returns its argument's type. A small float is computed as a float, and then rounded.
namespace math {

template <detail::AnyFloat T>
WAVEKIT_HOST_DEVICE T exp(T x) {
  return type_convert<T>(ieee::exponential(detail::to_compute_type(x)));
}

template <detail::AnyFloat T>
WAVEKIT_HOST_DEVICE T log(T x) {
  const auto value = detail::to_compute_type(x);
  if constexpr (sizeof(value) == sizeof(float)) {
    // The logarithm of a float would take a subnormal number for zero.
    if (ieee::flushes<float>() && ieee::less(value, NumericLimits<float>::Min()))
      return type_convert<T>(ieee::logarithm(ieee::to_double(value)));
  }
  return type_convert<T>(ieee::logarithm(value));
}

template <detail::AnyFloat T>
WAVEKIT_HOST_DEVICE T sqrt(T x) {
  return type_convert<T>(ieee::square_root(detail::to_compute_type(x)));
}

template <detail::AnyFloat T>
WAVEKIT_HOST_DEVICE T rsqrt(T x) {
  return type_convert<T>(ieee::reciprocal_square_root(detail::to_compute_type(x)));
}

// The lowest value of a signed integer stays as it is.
template <class T>
  requires Element<element_type_t<T>>
WAVEKIT_HOST_DEVICE constexpr T abs(T x) {
  return type_convert<T>(detail::absolute(x));
}

template <class T>
  requires Element<element_type_t<T>>
WAVEKIT_HOST_DEVICE constexpr bool isnan(T x) {
  return is_nan(type_convert<element_type_t<T>>(x));
}

}  // namespace math
}  // namespace wavekit::inline WAVEKIT_ABI
