// Composable Kernel's further functions of tuples and arrays, and its run-time loop nest.
#pragma once

#include <type_traits>

#include "wavekit/ck/vocabulary.hpp"

namespace ck::inline WAVEKIT_ABI {

namespace detail {

template <class T, class Positions>
struct RepeatedTuple;

template <class T, index_t... Positions>
struct RepeatedTuple<T, Sequence<Positions...>> {
  template <index_t>
  using Element = T;
  using type = Tuple<Element<Positions>...>;
};

WAVEKIT_CALLS_ANY_FUNCTION
template <class F, index_t... Positions>
WAVEKIT_HOST_DEVICE constexpr auto tie_each(F&& f, Sequence<Positions...>) {
  return wavekit::tie(f(Number<Positions>{})...);
}

WAVEKIT_CALLS_ANY_FUNCTION
template <class F, class X, class Y, index_t... Xs, index_t... Ys>
WAVEKIT_HOST_DEVICE constexpr auto unpack_both(F&& f, [[maybe_unused]] const X& x,
                                               [[maybe_unused]] const Y& y, Sequence<Xs...>,
                                               Sequence<Ys...>) {
  return f(x[Number<Xs>{}]..., y[Number<Ys>{}]...);
}

}  // namespace detail

// Starts as zeros, and is indexed by Numbers.
template <class T, index_t N>
using StaticallyIndexedArray = detail::RepeatedTuple<T, wavekit::detail::Indices<N>>::type;

// The tuple of the references that f(Number<0>) to f(Number<N - 1>) return.
template <class F, index_t N>
WAVEKIT_HOST_DEVICE constexpr auto generate_tie(F&& f, Number<N>) {
  return detail::tie_each(f, wavekit::detail::Indices<N>{});
}

// Calls f with the elements of x, and then those of y. The references of a tie stay references.
template <class F, class X, class Y>
WAVEKIT_HOST_DEVICE constexpr auto unpack2(F&& f, const X& x, const Y& y) {
  using wavekit::detail::Indices;
  return detail::unpack_both(f, x, y, Indices<X::Size()>{}, Indices<Y::Size()>{});
}

template <class X>
WAVEKIT_HOST_DEVICE constexpr X container_concat(const X& x) {
  return x;
}

// Arrays give an Array, and any other containers a Tuple.
template <class X, class Y, class... Rest>
WAVEKIT_HOST_DEVICE constexpr auto container_concat(const X& x, const Y& y, const Rest&... rest) {
  if constexpr (requires {
                  x.elements;
                  y.elements;
                }) {
    Array<std::common_type_t<typename X::value_type, typename Y::value_type>, X::Size() + Y::Size()>
        joined{};
    for (index_t i = 0; i < joined.Size(); ++i) joined[i] = i < X::Size() ? x[i] : y[i - X::Size()];
    return ck::container_concat(joined, rest...);
  } else {
    return ck::container_concat(
        ck::unpack2([](auto... elements) { return wavekit::make_tuple(elements...); }, x, y),
        rest...);
  }
}

// Folds the elements from Begin to End, as `result = combine(element, result)`. Constants stay
// constants.
WAVEKIT_CALLS_ANY_FUNCTION
template <class X, class Combine, class Result, index_t Begin = 0, index_t End = X::Size(),
          index_t Step = 1>
WAVEKIT_HOST_DEVICE constexpr auto container_reduce([[maybe_unused]] const X& x,
                                                    [[maybe_unused]] Combine combine, Result result,
                                                    Number<Begin> = {}, Number<End> = {},
                                                    Number<Step> = {}) {
  static_assert(Step != 0, "The step can't be zero.");
  if constexpr (Step > 0 ? Begin < End : Begin > End) {
    return ck::container_reduce(x, combine, combine(x[Number<Begin>{}], result),
                                Number<Begin + Step>{}, Number<End>{}, Number<Step>{});
  } else {
    return result;
  }
}

// static_ford as a loop that needn't be unrolled: f gets a MultiIndex.
template <class Lengths, class Order = wavekit::detail::Indices<Lengths::Size()>>
struct ford {
  static_assert(Order::kSize == Lengths::kSize && is_valid_sequence_map<Order>::value,
                "The order must list each dimension once.");

  WAVEKIT_CALLS_ANY_FUNCTION
  template <class F>
  WAVEKIT_HOST_DEVICE constexpr void operator()(F&& f) const {
    using Nest = wavekit::detail::LoopNest<Lengths, Order>;
    for (index_t iteration = 0; iteration < Nest::kIterations; ++iteration) {
      MultiIndex<Lengths::kSize> index{};
      WAVEKIT_UNROLL
      for (index_t i = 0; i < Lengths::kSize; ++i) index[i] = Nest::IndexOn(i, iteration);
      f(index);
    }
  }
};

}  // namespace ck::inline WAVEKIT_ABI
