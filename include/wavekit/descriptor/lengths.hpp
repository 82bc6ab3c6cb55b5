// Arithmetic on lengths that keeps constants constant and never overflows 32 bits.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/tuple.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A length as descriptors hold it: Number, LongNumber, index_t or long_index_t.
template <Integer T>
WAVEKIT_HOST_DEVICE constexpr auto to_length([[maybe_unused]] T x) {
  if constexpr (IntegralConstant<T>) {
    return NarrowestNumber<static_cast<long_index_t>(T::value)>{};
  } else {
    return static_cast<index_for_t<T>>(x);
  }
}

template <Container C>
WAVEKIT_HOST_DEVICE constexpr auto to_lengths(const C& container) {
  return unpack([](auto... xs) { return wavekit::make_tuple(detail::to_length(xs)...); },
                container);
}

// Makes a run-time value 64-bit. Constants widen themselves when they have to.
template <class T>
WAVEKIT_HOST_DEVICE constexpr auto widen(T x) {
  if constexpr (IntegralConstant<T>) {
    return x;
  } else {
    return static_cast<long_index_t>(x);
  }
}

// The product of the lengths from position First on.
template <index_t First = 0, class Lengths>
WAVEKIT_HOST_DEVICE constexpr auto product([[maybe_unused]] const Lengths& lengths) {
  if constexpr (First >= Lengths::Size()) {
    return Number<1>{};
  } else {
    return detail::to_length(detail::widen(lengths[Number<First>{}]) *
                             detail::product<First + 1>(lengths));
  }
}

template <class Lengths>
WAVEKIT_HOST_DEVICE constexpr auto packed_strides(const Lengths& lengths) {
  return generate_tuple([&](auto i) { return detail::product<decltype(i)::value + 1>(lengths); },
                        Number<Lengths::Size()>{});
}

// True if each dimension steps over all that those with smaller strides reach, so that no two
// indices share an offset.
template <class Lengths, class Strides>
WAVEKIT_HOST_DEVICE constexpr bool strides_nest(index_t rank, const Lengths& lengths,
                                                const Strides& strides) {
  const auto step = [&](index_t i) { return math::max(strides[i], -strides[i]); };
  for (index_t outer = 0; outer < rank; ++outer) {
    if (lengths[outer] <= 1) continue;
    long_index_t reach = 0;
    for (index_t inner = 0; inner < rank; ++inner) {
      if (inner != outer && lengths[inner] > 1 && step(inner) <= step(outer))
        reach += (widen(lengths[inner]) - 1) * step(inner);
    }
    if (step(outer) <= reach) return false;
  }
  return true;
}

// Whether every value of a Tuple is a constant that fits in 32 bits.
template <class T>
inline constexpr bool kAllNumbers = false;

template <index_t... Ns>
inline constexpr bool kAllNumbers<Tuple<Number<Ns>...>> = true;

// An empty dimension has no index to divide, so any divisor serves for it.
template <class T>
WAVEKIT_HOST_DEVICE constexpr auto to_divisor(T length) {
  if constexpr (IntegralConstant<T>) {
    return detail::to_length(math::max(length, Number<1>{}));
  } else {
    return FastDivisor{math::max(long_index_t{length}, 1)};
  }
}

// Leaves the quotient in x, and returns the remainder. Only padding has negative indices, and they
// count as 0.
template <class I, class Divisor>
WAVEKIT_HOST_DEVICE constexpr I divide_in_place(I& x, [[maybe_unused]] const Divisor& divisor) {
  const I dividend = math::max(x, I{0});
  if constexpr (IntegralConstant<Divisor>) {
    x = static_cast<I>(dividend / Divisor::value);
    return static_cast<I>(dividend % Divisor::value);
  } else {
    x = divisor.Divide(dividend);
    return dividend - (x * divisor.Divisor());
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
