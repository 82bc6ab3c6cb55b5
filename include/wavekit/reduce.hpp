// Reductions over any axes of a tensor, and their gradients. docs/reduce.md has the rules.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/ops/reduce/backward.hpp"
#include "wavekit/ops/reduce/forward.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Each call has two forms. The second takes the axes as a Sequence, or by default all of them, and
// is planned at compile time if the tensors' shapes are static.

// y = alpha * Op(x over the axes) + beta * y. y drops those axes or keeps them with length 1.
//
//   reduce_tensor<ReduceTensorOp::NORM2>(ctx, matrix, row_norms, {.axes = {1}});
template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y>
void reduce_tensor(Context& ctx, const X& x, Y&& y, const ReduceOptions& options) {
  detail::reduce_views<Op, Policy, void>(ctx, options, x, y);
}

template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y,
          detail::AxisSequence AxisList = detail::EveryAxis>
void reduce_tensor(Context& ctx, const X& x, Y&& y, const AxisList& axes = AxisList{},
                   const ReduceOptions& options = {}) {
  detail::reduce_views<Op, Policy, AxisList>(ctx, detail::with_axes("reduce_tensor", options, axes),
                                             x, y);
}

// MIN, MAX or AMAX with the winner's position, row-major over the reduced axes. Ties go to the
// lowest position.
template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y, Tensor I>
void reduce_tensor(Context& ctx, const X& x, Y&& y, I&& indices, const ReduceOptions& options) {
  detail::reduce_views<Op, Policy, void>(ctx, options, x, y, indices);
}

template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y, Tensor I,
          detail::AxisSequence AxisList = detail::EveryAxis>
void reduce_tensor(Context& ctx, const X& x, Y&& y, I&& indices, const AxisList& axes = AxisList{},
                   const ReduceOptions& options = {}) {
  detail::reduce_views<Op, Policy, AxisList>(ctx, detail::with_axes("reduce_tensor", options, axes),
                                             x, y, indices);
}

// With an operator of your own, which must be associative and commutative. Like reduce::Add, it has
// `template <class T> T GetIdentityValue()` and `void operator()(T& accumulator, T value) const`.
template <class Policy = ReducePolicy, Tensor X, Tensor Y, class Op>
  requires(!Tensor<Op> && !detail::AxisSequence<Op>)
void reduce_tensor(Context& ctx, const X& x, Y&& y, const Op& op, const ReduceOptions& options) {
  detail::reduce_views_by<Policy, void>(ctx, options, x, y, op);
}

template <class Policy = ReducePolicy, Tensor X, Tensor Y, class Op,
          detail::AxisSequence AxisList = detail::EveryAxis>
  requires(!Tensor<Op> && !detail::AxisSequence<Op>)
void reduce_tensor(Context& ctx, const X& x, Y&& y, const Op& op, const AxisList& axes = AxisList{},
                   const ReduceOptions& options = {}) {
  detail::reduce_views_by<Policy, AxisList>(ctx, detail::with_axes("reduce_tensor", options, axes),
                                            x, y, op);
}

// The gradient of y = reduce_tensor<Op>(x), given dy, which has the shape that y may have.
// MIN, MAX and AMAX share it equally among ties.
template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y, Tensor Dy, Tensor Dx>
void reduce_tensor_backward(Context& ctx, const X& x, const Y& y, const Dy& dy, Dx&& dx,
                            const ReduceBackwardOptions& options = {}) {
  using namespace detail;
  const auto input = make_input(kReduceBackward, "x", x);
  const auto output = make_input(kReduceBackward, "y", y);
  const auto output_gradient = make_input(kReduceBackward, "dy", dy);
  reduce_backward_operands<Op>(ctx, options, ReduceTuning::Of<Policy>(), input, output,
                               output_gradient, make_output(kReduceBackward, "dx", dx));
}

template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y, Tensor Dy, Tensor Dx,
          detail::AxisSequence AxisList>
void reduce_tensor_backward(Context& ctx, const X& x, const Y& y, const Dy& dy, Dx&& dx,
                            const AxisList& axes, const ReduceBackwardOptions& options = {}) {
  reduce_tensor_backward<Op, Policy>(ctx, x, y, dy, dx,
                                     detail::with_axes(detail::kReduceBackward, options, axes));
}

namespace detail {

template <auto Call>
struct NeedsReduction {
  static_assert(kMisused<Call>,
                "Name the reduction, as in reduce_tensor<ReduceTensorOp::ADD>(ctx, x, y).");
};

}  // namespace detail

// For a readable error when the reduction is missing, or an argument is no tensor.
template <int Call = 0>
detail::NeedsReduction<Call> reduce_tensor(Context&, detail::Anything, detail::Anything,
                                           const ReduceOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> reduce_tensor(Context&, detail::Anything, detail::Anything,
                                         detail::Anything, const ReduceOptions& = {});
template <ReduceTensorOp Call>
detail::NeedsTensors<Call> reduce_tensor(Context&, detail::Anything, detail::Anything,
                                         const ReduceOptions& = {});
template <ReduceTensorOp Call>
detail::NeedsTensors<Call> reduce_tensor(Context&, detail::Anything, detail::Anything,
                                         detail::Anything, const ReduceOptions& = {});
template <ReduceTensorOp Call>
detail::NeedsTensors<Call> reduce_tensor_backward(Context&, detail::Anything, detail::Anything,
                                                  detail::Anything, detail::Anything,
                                                  const ReduceBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
