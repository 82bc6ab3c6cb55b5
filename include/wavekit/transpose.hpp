// Permutes the axes of a tensor.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/engine/accumulating_sink.hpp"
#include "wavekit/ops/copy/permutation.hpp"
#include "wavekit/ops/copy/static_copy.hpp"

namespace wavekit::inline WAVEKIT_ABI {

using TransposePolicy = CopyPolicy;

namespace detail {

// The default permutation, whose Sequence depends on the rank.
template <class X>
using reversed_axes_t =
    std::conditional_t<(view_t<const X>::kRank > 0),
                       decltype(Indices<math::max(view_t<const X>::kRank, 0)>::Reverse()),
                       Sequence<>>;

// AxisList is the Sequence of `perm`, or void.
template <class Policy, class AxisList, Tensor X, Tensor Y>
void transpose_views(Context& ctx, const X& x, Y& y, const Axes& perm) {
  const auto input = make_input<copy_value_t<X, Y>>("transpose", "x", x);
  const auto output = make_output("transpose", "y", y);
  const CopyProblem problem = make_transpose_problem(input, output, perm);
  require_reachable(ctx, "transpose", input, output);
  copy_shaped<shape_t<AxisList, X, Y>, Policy>(ctx, problem, input.source, output.sink,
                                               copy_tuning<Policy>());
}

template <class Policy, class AxisList, Tensor Dy, Tensor Dx>
void transpose_gradient(Context& ctx, const Dy& dy, Dx& dx, const Axes& perm,
                        const CopyBackwardOptions& options) {
  const auto input = make_input<copy_value_t<Dy, Dx>>("transpose_backward", "dy", dy);
  const auto output = make_output("transpose_backward", "dx", dx);
  const CopyProblem problem = make_transpose_backward_problem(input, output, perm);
  require_reachable(ctx, "transpose_backward", input, output);
  copy_shaped<shape_t<AxisList, Dx, Dy>, Policy, true>(
      ctx, problem, input.source, make_accumulating_sink(output.sink, options.accumulate),
      copy_tuning<Policy>());
}

}  // namespace detail

// Axis i of y is axis perm[i] of x. An empty `perm` reverses the axes.
// Different types convert as in `cast`. One type keeps its bits, and may be any plain struct.
template <class Policy = TransposePolicy, Tensor X, Tensor Y>
void transpose(Context& ctx, const X& x, Y&& y, const Axes& perm) {
  detail::transpose_views<Policy, void>(ctx, x, y, perm);
}

// With a Sequence, or by default the axes reversed, it is planned at compile time if the shapes are
// static.
template <class Policy = TransposePolicy, Tensor X, Tensor Y,
          detail::AxisSequence Perm = detail::reversed_axes_t<X>>
void transpose(Context& ctx, const X& x, Y&& y, const Perm& perm = Perm{}) {
  detail::transpose_views<Policy, Perm>(ctx, x, y, perm);
}

// `perm` is the forward call's, so axis i of dy is axis perm[i] of dx.
template <class Policy = TransposePolicy, Tensor Dy, Tensor Dx>
void transpose_backward(Context& ctx, const Dy& dy, Dx&& dx, const Axes& perm,
                        const CopyBackwardOptions& options = {}) {
  detail::transpose_gradient<Policy, void>(ctx, dy, dx, perm, options);
}

template <class Policy = TransposePolicy, Tensor Dy, Tensor Dx,
          detail::AxisSequence Perm = detail::reversed_axes_t<Dy>>
void transpose_backward(Context& ctx, const Dy& dy, Dx&& dx, const Perm& perm = Perm{},
                        const CopyBackwardOptions& options = {}) {
  detail::transpose_gradient<Policy, Perm>(ctx, dy, dx, perm, options);
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> transpose(Context&, detail::Anything, detail::Anything,
                                     const Axes& = {});
template <int Call = 0>
detail::NeedsTensors<Call> transpose_backward(Context&, detail::Anything, detail::Anything,
                                              const Axes& = {}, const CopyBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
