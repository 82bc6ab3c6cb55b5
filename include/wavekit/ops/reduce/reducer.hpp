// What the kernels ask of a reduction. They are the same for every operator.
//
// A thread folds vectors of one row into a State, in the order of their positions, and closes it
// into a Partial. Partials are plain bytes that combine across lanes, blocks, launches or GPUs.
//
//   Neutral()                     an Input that pads a vector and leaves the result as it is
//   Start<N>()                    the State of no elements, for vectors of N
//   Fold(state, values, offset)   values[i] is at position `first + offset + i * spacing`
//   Close(state, first, spacing)  the Partial
//   reducer(partial, other)       combines two, like reduce::Add
#pragma once

#include <type_traits>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/numeric/type_convert.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class R>
concept Reducer =
    std::is_trivially_copyable_v<typename R::Partial> && requires { typename R::Input; };

// A reducer may ask for rows under some length to be folded an element at a time.
template <Reducer R>
inline constexpr int kFoldsSinglyUnder = 0;
template <Reducer R>
  requires(R::kFoldsSinglyUnder > 0)
inline constexpr int kFoldsSinglyUnder<R> = R::kFoldsSinglyUnder;

// Prepares each element as a Term, and combines the terms pairwise.
template <class Term, class Prepare, class Combine, class Input, int N>
WAVEKIT_DEVICE Term reduce_vector(const Vector<Input, N>& values) {
  return pairwise_sum<N>(
      [&](int i) {
        Term term{};
        Prepare{}(term, values[i]);
        return term;
      },
      Combine{});
}

template <class T, int N>
WAVEKIT_DEVICE Vector<T, N> replace_nans(Vector<T, N> values, T replacement) {
  WAVEKIT_UNROLL
  for (int i = 0; i < N; ++i) values.Set(i, is_nan(values[i]) ? replacement : values[i]);
  return values;
}

// For a reducer whose State is already its Partial, and which has no use for positions.
template <class T, class Combine>
struct Accumulator {
  using Partial = T;

  template <int N>
  WAVEKIT_DEVICE T Start() const {
    return Combine::template GetIdentityValue<T>();
  }

  WAVEKIT_DEVICE T Close(T state, long_index_t /*first*/, int /*spacing*/) const { return state; }
  WAVEKIT_DEVICE void operator()(T& partial, T other) const { Combine{}(partial, other); }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
