// The definitions behind calls.hpp, for the files that instantiate them.
#pragma once

#include "ops/copy/tilings.hpp"
#include "stress/calls.hpp"
#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/reduce.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test::stress {

template <Op... Each, class... Arguments>
void reduce_backward_by(Op op, Arguments&&... arguments) {
  ((op == Each ? wk::detail::reduce_backward_operands<Each>(arguments...) : void()), ...);
}

template <class T>
void ReduceGradientOf<T>::Call(wk::Context& ctx, Op op, AnyRankView<T> x, AnyRankView<T> y,
                               AnyRankView<T> dy, AnyRankView<T> dx,
                               const wk::ReduceBackwardOptions& options, const Tuning& tuning) {
  using namespace wk::detail;
  using enum Op;
  reduce_backward_by<ADD, MUL, MIN, MAX, AMAX, AVG, NORM1, NORM2>(
      op, ctx, options, tuning, make_input(kReduceBackward, "x", x),
      make_input(kReduceBackward, "y", y), make_input(kReduceBackward, "dy", dy),
      make_output(kReduceBackward, "dx", dx));
}

template <class T, class Index>
void TopkGradientsOf<T, Index>::Scatter(wk::Context& ctx, AnyRankView<T> dvalues,
                                        AnyRankView<Index> indices, AnyRankView<T> dx,
                                        const wk::TopkBackwardOptions& options) {
  wk::topk_backward(ctx, dvalues, indices, dx, options);
}

template <class T, class Index>
void TopkGradientsOf<T, Index>::ThroughSoftmax(wk::Context& ctx, AnyRankView<T> x,
                                               AnyRankView<Index> indices, AnyRankView<T> dvalues,
                                               AnyRankView<T> dx,
                                               const wk::SoftmaxTopkBackwardOptions& options) {
  wk::softmax_topk_backward(ctx, x, indices, dvalues, dx, options);
}

template <class Call>
void with_policy(Tiling tiling, const Call& call) {
  if (tiling == Tiling::kUsual) call(wk::CopyPolicy{});
  if (tiling == Tiling::kAlways) call(AlwaysTiles{});
  if (tiling == Tiling::kSmall) call(SmallTiles{});
  if (tiling == Tiling::kNever) call(NoTiles{});
}

template <class T>
void call_move(wk::Context& ctx, const CopyArguments<T, T>& call) {
  with_policy(call.tiling, [&]<class Policy>(Policy) {
    if (call.movement == Movement::kPermute) {
      wk::transpose<Policy>(ctx, call.sources[0], call.sinks[0], call.axes);
    } else if (call.movement == Movement::kCut) {
      wk::split<Policy>(ctx, call.sources[0], call.sinks, call.axes[0]);
    } else {
      wk::concat<Policy>(ctx, call.sources, call.sinks[0], call.axes[0]);
    }
  });
}

template <class X, class Y>
void call_cast(wk::Context& ctx, const CopyArguments<X, Y>& call) {
  with_policy(call.tiling, [&]<class Policy>(Policy) {
    wk::cast<Policy>(ctx, call.sources[0], call.sinks[0], {call.saturate});
  });
}

template <class X, class Y>
void call_copy_backward(wk::Context& ctx, const CopyArguments<X, Y>& call) {
  const wk::CopyBackwardOptions options{call.accumulate};
  with_policy(call.tiling, [&]<class Policy>(Policy) {
    if (call.movement == Movement::kPermute) {
      wk::transpose_backward<Policy>(ctx, call.sources[0], call.sinks[0], call.axes, options);
    } else if (call.movement == Movement::kCut) {
      wk::concat_backward<Policy>(ctx, call.sources[0], call.sinks, call.axes[0], options);
    } else if (call.movement == Movement::kJoin) {
      wk::split_backward<Policy>(ctx, call.sources, call.sinks[0], call.axes[0], options);
    } else {
      wk::cast_backward<Policy>(ctx, call.sources[0], call.sinks[0], options);
    }
  });
}

}  // namespace wavekit_test::stress
