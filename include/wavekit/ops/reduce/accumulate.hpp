// What the reductions' operations have in common.
#pragma once

#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/numeric/element.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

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

// For an operation whose accumulator is its state, and which has no use for positions. Combine is
// the `opType` of a reduce_binary_operator.
template <class T, class Combine>
struct PlainAccumulator {
  using State = T;

  WAVEKIT_DEVICE T Empty() const { return Combine::template GetIdentityValue<T>(); }
  WAVEKIT_DEVICE void Merge(T& state, T other) const { Combine{}(state, other); }

  template <int N>
  WAVEKIT_DEVICE T Start() const {
    return Empty();
  }

  WAVEKIT_DEVICE T Close(T accumulator, long_index_t /*first*/, int /*spacing*/) const {
    return accumulator;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
