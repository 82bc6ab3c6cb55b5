// The calls that no other folder shares, behind plain functions. calls.cpp compiles them.
#pragma once

#include <vector>

#include "ops/reduce/calls.hpp"
#include "ops/topk/calls.hpp"

namespace wavekit_test::stress {

template <class T>
struct ReduceGradientOf {
  static void Call(wk::Context& ctx, Op op, AnyRankView<T> x, AnyRankView<T> y, AnyRankView<T> dy,
                   AnyRankView<T> dx, const wk::ReduceBackwardOptions& options,
                   const Tuning& tuning = Tuning::Of<wk::ReducePolicy>());
};

template <class T, class Index>
struct TopkGradientsOf {
  static void Scatter(wk::Context& ctx, AnyRankView<T> dvalues, AnyRankView<Index> indices,
                      AnyRankView<T> dx, const wk::TopkBackwardOptions& options);
  static void ThroughSoftmax(wk::Context& ctx, AnyRankView<T> x, AnyRankView<Index> indices,
                             AnyRankView<T> dvalues, AnyRankView<T> dx,
                             const wk::SoftmaxTopkBackwardOptions& options);
};

// Split and the gradient of concat cut. Concat and the gradient of split join.
enum class Movement { kPermute, kCut, kJoin, kCast };
enum class Tiling { kUsual, kAlways, kSmall, kNever };

template <class X, class Y>
struct CopyArguments {
  Movement movement;
  std::vector<AnyRankView<X>> sources = {};
  std::vector<AnyRankView<Y>> sinks = {};
  std::vector<int> axes = {};  // the permutation, or the pieces' axis
  bool accumulate = false;
  bool saturate = true;
  Tiling tiling = Tiling::kUsual;
};

template <class X, class Y>
using CopyCall = void (*)(wk::Context&, const CopyArguments<X, Y>&);

template <class T>
void call_move(wk::Context& ctx, const CopyArguments<T, T>& call);

template <class X, class Y>
void call_cast(wk::Context& ctx, const CopyArguments<X, Y>& call);

template <class X, class Y>
void call_copy_backward(wk::Context& ctx, const CopyArguments<X, Y>& call);

}  // namespace wavekit_test::stress
