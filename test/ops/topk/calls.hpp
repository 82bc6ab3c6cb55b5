// Top-k behind plain functions, so that several programs share one copy of each kernel.
#pragma once

#include <optional>

#include "wavekit/softmax_topk.hpp"
#include "wavekit/topk.hpp"

namespace wavekit_test {

namespace wk = wavekit;

template <class T>
using AnyRankView = wk::TensorView<T, wk::Layout>;

// Defined in call_definitions.hpp. types.cpp lists the instantiations.
template <class T, class Index>
struct TopkOf {
  static void Call(wk::Context& ctx, AnyRankView<T> x, const std::optional<AnyRankView<Index>>& ids,
                   AnyRankView<T> values, AnyRankView<Index> indices,
                   const wk::TopkOptions& options = {}, const wk::detail::TopkTuning& tuning = {});
};

template <class X, class Index>
struct SoftmaxTopkOf {
  static void Call(wk::Context& ctx, AnyRankView<X> x, AnyRankView<float> values,
                   AnyRankView<Index> indices, const wk::SoftmaxTopkOptions& options = {},
                   const wk::detail::TopkTuning& tuning = {});
};

}  // namespace wavekit_test
