// Run-time indices into a tensor.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <index_t N>
using MultiIndex = Array<index_t, N>;

template <index_t N>
using LongMultiIndex = Array<long_index_t, N>;

namespace detail {

template <class T>
concept FitsIndex =
    sizeof(value_of_t<T>) < sizeof(index_t) || std::is_same_v<value_of_t<T>, index_t>;

template <class... Ts>
using index_for_t = std::conditional_t<(FitsIndex<Ts> && ...), index_t, long_index_t>;

}  // namespace detail

// A MultiIndex, or a LongMultiIndex if an argument's type needs one.
template <Integer... Ts>
WAVEKIT_HOST_DEVICE constexpr auto make_multi_index(Ts... values) {
  using Index = detail::index_for_t<Ts...>;
  return Array<Index, sizeof...(Ts)>{{static_cast<Index>(values)...}};
}

template <index_t N>
WAVEKIT_HOST_DEVICE constexpr MultiIndex<N> make_zero_multi_index() {
  return {};
}

template <Container C>
WAVEKIT_HOST_DEVICE constexpr auto to_multi_index(const C& container) {
  return unpack([](auto... values) { return make_multi_index(values...); }, container);
}

template <index_t... Is>
WAVEKIT_HOST_DEVICE constexpr MultiIndex<sizeof...(Is)> to_multi_index(Sequence<Is...>) {
  return {{Is...}};
}

// Element by element, with any container of the same size. Indices go by value, since under nvcc
// device code can't refer to a `static constexpr` one.
#define WAVEKIT_INDEX_OPERATOR(op)                                                            \
  template <Integer T, index_t N, Container C>                                                \
  WAVEKIT_HOST_DEVICE constexpr auto operator op(Array<T, N> x, C y) {                        \
    static_assert(C::Size() == N, "The indices differ in size.");                             \
    return to_multi_index(generate_tuple([&](auto i) { return x[i] op y[i]; }, Number<N>{})); \
  }                                                                                           \
  template <Integer T, index_t N, Container C>                                                \
  WAVEKIT_HOST_DEVICE constexpr Array<T, N>& operator op## = (Array<T, N> & x, C y) {         \
    return x = x op y;                                                                        \
  }

WAVEKIT_INDEX_OPERATOR(+)
WAVEKIT_INDEX_OPERATOR(-)
WAVEKIT_INDEX_OPERATOR(*)
#undef WAVEKIT_INDEX_OPERATOR

template <Integer T, index_t N, Integer Factor>
WAVEKIT_HOST_DEVICE constexpr auto operator*(Array<T, N> x, Factor factor) {
  return to_multi_index(generate_tuple([&](auto i) { return x[i] * factor; }, Number<N>{}));
}

template <Integer Factor, Integer T, index_t N>
WAVEKIT_HOST_DEVICE constexpr auto operator*(Factor factor, Array<T, N> x) {
  return x * factor;
}

}  // namespace wavekit::inline WAVEKIT_ABI
