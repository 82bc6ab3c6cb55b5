// The definitions behind calls.hpp, for the files that instantiate them.
#pragma once

#include "ops/topk/calls.hpp"

namespace wavekit_test {

template <class T, class Index>
void TopkOf<T, Index>::Call(wk::Context& ctx, AnyRankView<T> x,
                            const std::optional<AnyRankView<Index>>& ids, AnyRankView<T> values,
                            AnyRankView<Index> indices, const wk::TopkOptions& options,
                            const wk::detail::TopkTuning& tuning) {
  if (ids) {
    wk::detail::tuned_topk(ctx, x, *ids, values, indices, options, tuning);
  } else {
    wk::detail::tuned_topk(ctx, x, nullptr, values, indices, options, tuning);
  }
}

template <class X, class Index>
void SoftmaxTopkOf<X, Index>::Call(wk::Context& ctx, AnyRankView<X> x, AnyRankView<float> values,
                                   AnyRankView<Index> indices,
                                   const wk::SoftmaxTopkOptions& options,
                                   const wk::detail::TopkTuning& tuning) {
  wk::detail::tuned_softmax_topk(ctx, x, values, indices, options, tuning);
}

}  // namespace wavekit_test
