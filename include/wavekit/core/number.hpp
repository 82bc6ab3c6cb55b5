// Index types, and integers whose value is part of their type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

using index_t = std::int32_t;
using long_index_t = std::int64_t;

template <class T, T Value>
struct integral_constant {
  using value_type = T;
  using type = integral_constant;
  static constexpr T value = Value;

  WAVEKIT_HOST_DEVICE static constexpr bool IsKnownAtCompileTime() { return true; }
  WAVEKIT_HOST_DEVICE constexpr operator T() const { return Value; }
  WAVEKIT_HOST_DEVICE constexpr T operator()() const { return Value; }
};

template <index_t N>
using Number = integral_constant<index_t, N>;

template <long_index_t N>
using LongNumber = integral_constant<long_index_t, N>;

// True if the type alone gives the value: constants, and sequences, tuples and descriptors of them.
template <class T>
concept KnownAtCompileTime = std::remove_cvref_t<T>::IsKnownAtCompileTime();

template <class T>
struct is_known_at_compile_time : integral_constant<bool, KnownAtCompileTime<T>> {};

namespace detail {

template <class T>
struct ValueOf {
  using type = T;
};

template <class T, T Value>
struct ValueOf<integral_constant<T, Value>> {
  using type = T;
};

// The run-time type behind a constant; any other type is its own.
template <class T>
using value_of_t = typename ValueOf<std::remove_cvref_t<T>>::type;

template <long_index_t N>
using NarrowestNumber =
    integral_constant<std::conditional_t<N == static_cast<index_t>(N), index_t, long_index_t>, N>;

// Results keep their C++ type, except that a Number which would overflow becomes a LongNumber.
template <class Result, auto Value>
using ArithmeticResult = std::conditional_t<std::is_same_v<Result, index_t>,
                                            NarrowestNumber<static_cast<long_index_t>(Value)>,
                                            integral_constant<Result, static_cast<Result>(Value)>>;

}  // namespace detail

template <class T>
concept IntegralConstant = !std::is_same_v<detail::value_of_t<T>, std::remove_cvref_t<T>>;

// A run-time integer or a constant.
template <class T>
concept Integer = std::is_integral_v<detail::value_of_t<T>>;

template <class T, T X, class U, U Y>
WAVEKIT_HOST_DEVICE constexpr auto operator+(integral_constant<T, X>, integral_constant<U, Y>) {
  return detail::ArithmeticResult<std::common_type_t<T, U, index_t>, long_index_t{0} + X + Y>{};
}

template <class T, T X, class U, U Y>
WAVEKIT_HOST_DEVICE constexpr auto operator-(integral_constant<T, X>, integral_constant<U, Y>) {
  return detail::ArithmeticResult<std::common_type_t<T, U, index_t>, long_index_t{0} + X - Y>{};
}

template <class T, T X, class U, U Y>
WAVEKIT_HOST_DEVICE constexpr auto operator*(integral_constant<T, X>, integral_constant<U, Y>) {
  return detail::ArithmeticResult<std::common_type_t<T, U, index_t>, long_index_t{1} * X * Y>{};
}

template <class T, T X, class U, U Y>
WAVEKIT_HOST_DEVICE constexpr auto operator/(integral_constant<T, X>, integral_constant<U, Y>) {
  static_assert(Y != 0, "A constant can't be divided by zero.");
  return detail::ArithmeticResult<std::common_type_t<T, U, index_t>, long_index_t{1} * X / Y>{};
}

template <class T, T X, class U, U Y>
WAVEKIT_HOST_DEVICE constexpr auto operator%(integral_constant<T, X>, integral_constant<U, Y>) {
  static_assert(Y != 0, "A constant can't be divided by zero.");
  return detail::ArithmeticResult<std::common_type_t<T, U, index_t>, long_index_t{1} * X % Y>{};
}

template <class T, T X>
WAVEKIT_HOST_DEVICE constexpr auto operator-(integral_constant<T, X> x) {
  return Number<0>{} - x;
}

}  // namespace wavekit::inline WAVEKIT_ABI
