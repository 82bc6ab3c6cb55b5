// The sink of a gradient, which `.accumulate` makes add to what the output holds.
#pragma once

#include "wavekit/functor/reduce_operator.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Sink Inner>
struct AccumulatingSink : Inner {
  using stored_type = Inner::stored_type;

  template <class Result, int N>
  WAVEKIT_DEVICE Vector<stored_type, N> Encode(const Vector<Result, N>& results,
                                               long_index_t address) const {
    if (!accumulate) return Inner::Encode(results, address);
    using Sum = decltype(compute_type_t<Result>{} + compute_type_t<stored_type>{});
    const Vector<Sum, N> terms = type_convert<Sum>(results);
    Vector<Sum, N> sums = load_prior<Sum, N>(*this, address);
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) reduce::Add{}(sums(i), terms[i]);
    return Inner::Encode(sums, address);
  }

  bool accumulate;
};

template <Sink Inner>
AccumulatingSink<Inner> make_accumulating_sink(const Inner& sink, bool accumulate) {
  return {sink, accumulate};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
