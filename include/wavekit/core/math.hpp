// Arithmetic for lengths and indices. Where every argument is a constant, so is the result.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI::math {

template <class... Ts>
using common_value_t = std::common_type_t<detail::value_of_t<Ts>...>;

struct multiplies {
  template <class X, class Y>
  WAVEKIT_HOST_DEVICE constexpr auto operator()(const X& x, const Y& y) const {
    return x * y;
  }
};

template <class T>
struct plus {
  WAVEKIT_HOST_DEVICE constexpr T operator()(T x, T y) const { return x + y; }
};

template <class T>
struct less {
  WAVEKIT_HOST_DEVICE constexpr bool operator()(T x, T y) const { return x < y; }
};

template <class X, class... Rest>
WAVEKIT_HOST_DEVICE constexpr auto min(X x, Rest... rest) {
  using T = common_value_t<X, Rest...>;
  if constexpr ((IntegralConstant<X> && ... && IntegralConstant<Rest>)) {
    return integral_constant<T, math::min(X::value, Rest::value...)>{};
  } else {
    auto least = static_cast<T>(x);
    ((least = static_cast<T>(rest) < least ? static_cast<T>(rest) : least), ...);
    return least;
  }
}

template <class X, class... Rest>
WAVEKIT_HOST_DEVICE constexpr auto max(X x, Rest... rest) {
  using T = common_value_t<X, Rest...>;
  if constexpr ((IntegralConstant<X> && ... && IntegralConstant<Rest>)) {
    return integral_constant<T, math::max(X::value, Rest::value...)>{};
  } else {
    auto greatest = static_cast<T>(x);
    ((greatest = greatest < static_cast<T>(rest) ? static_cast<T>(rest) : greatest), ...);
    return greatest;
  }
}

// Needs low <= high.
template <class X, class Low, class High>
WAVEKIT_HOST_DEVICE constexpr auto clamp(X x, Low low, High high) {
  return math::min(math::max(x, low), high);
}

// Needs y > 0. Doesn't overflow, however large x is.
template <Integer X, Integer Y>
WAVEKIT_HOST_DEVICE constexpr auto integer_divide_ceil(X x, Y y) {
  using T = common_value_t<X, Y>;
  if constexpr (IntegralConstant<X> && IntegralConstant<Y>) {
    return integral_constant<T, math::integer_divide_ceil(X::value, Y::value)>{};
  } else {
    const auto dividend = static_cast<T>(x);
    const auto divisor = static_cast<T>(y);
    return static_cast<T>((dividend / divisor) + (dividend % divisor > 0 ? 1 : 0));
  }
}

// The least multiple of y that is at least x.
template <Integer X, Integer Y>
WAVEKIT_HOST_DEVICE constexpr auto integer_least_multiple(X x, Y y) {
  return math::integer_divide_ceil(x, y) * y;
}

template <Integer X, Integer Y, Integer... Rest>
WAVEKIT_HOST_DEVICE constexpr auto gcd(X x, Y y, Rest... rest) {
  using T = common_value_t<X, Y>;
  if constexpr (sizeof...(Rest) > 0) {
    return math::gcd(math::gcd(x, y), rest...);
  } else if constexpr (IntegralConstant<X> && IntegralConstant<Y>) {
    return integral_constant<T, math::gcd(X::value, Y::value)>{};
  } else {
    auto divisor = static_cast<T>(x);
    for (auto remainder = static_cast<T>(y); remainder != 0;) {
      const T next = divisor % remainder;
      divisor = remainder;
      remainder = next;
    }
    return divisor > 0 ? divisor : static_cast<T>(T{0} - divisor);
  }
}

template <Integer X, Integer Y, Integer... Rest>
WAVEKIT_HOST_DEVICE constexpr auto lcm(X x, Y y, Rest... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    return math::lcm(math::lcm(x, y), rest...);
  } else {
    const auto multiple = x / math::max(math::gcd(x, y), Number<1>{}) * y;
    return math::max(multiple, Number<0>{} - multiple);
  }
}

template <Integer X>
WAVEKIT_HOST_DEVICE constexpr bool is_power_of_two(X x) {
  return x > 0 && (x & (x - 1)) == 0;
}

// Needs x > 0.
template <Integer X>
WAVEKIT_HOST_DEVICE constexpr auto log2_floor(X x) {
  if constexpr (IntegralConstant<X>) {
    return Number<math::log2_floor(X::value)>{};
  } else {
    index_t log = 0;
    for (index_t step = sizeof(X) * 4; step > 0; step /= 2) {
      if ((x >> (log + step)) != 0) log += step;
    }
    return log;
  }
}

// The least power of two that is at least x, which must fit in x's type.
template <Integer X>
WAVEKIT_HOST_DEVICE constexpr auto next_power_of_two(X x) {
  if constexpr (IntegralConstant<X>) {
    return integral_constant<typename X::value_type, math::next_power_of_two(X::value)>{};
  } else {
    return static_cast<X>(x <= 1 ? X{1} : X{2} << math::log2_floor(x - 1));
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::math
