// Softmax, log-softmax and their gradients. docs/softmax.md has the rules and the accuracy.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/ops/softmax/call.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Each call has two forms. The second takes the axes as a Sequence, or by default the last one, and
// is planned at compile time if the tensors' shapes are static.

// y = alpha * softmax(scale * x) + beta * y, jointly over the axes. y may be x.
// An entry of -inf gives 0. A row that is all -inf, or holds +inf or NaN, gives NaN.
template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y>
void softmax(Context& ctx, const X& x, Y&& y, const SoftmaxOptions& options) {
  detail::softmax_forward<Policy, void>(ctx, detail::SoftmaxKind::kPlain, x, y, options);
}

template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y,
          detail::AxisSequence AxisList = Sequence<-1>>
void softmax(Context& ctx, const X& x, Y&& y, const AxisList& axes = AxisList{},
             const SoftmaxOptions& options = {}) {
  detail::softmax_forward<Policy, AxisList>(ctx, detail::SoftmaxKind::kPlain, x, y,
                                            detail::with_axes("softmax", options, axes));
}

// y = alpha * log(softmax(scale * x)) + beta * y, without taking the logarithm of a small number.
template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y>
void log_softmax(Context& ctx, const X& x, Y&& y, const SoftmaxOptions& options) {
  detail::softmax_forward<Policy, void>(ctx, detail::SoftmaxKind::kLog, x, y, options);
}

template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y,
          detail::AxisSequence AxisList = Sequence<-1>>
void log_softmax(Context& ctx, const X& x, Y&& y, const AxisList& axes = AxisList{},
                 const SoftmaxOptions& options = {}) {
  detail::softmax_forward<Policy, AxisList>(ctx, detail::SoftmaxKind::kLog, x, y,
                                            detail::with_axes("log_softmax", options, axes));
}

// dx = scale * y * (dy - sum(y * dy)), where y is what softmax gave. dx may be y or dy.
template <class Policy = SoftmaxPolicy, Tensor Y, Tensor Dy, Tensor Dx>
void softmax_backward(Context& ctx, const Y& y, const Dy& dy, Dx&& dx,
                      const SoftmaxBackwardOptions& options) {
  detail::softmax_gradient<Policy, void>(ctx, detail::SoftmaxKind::kPlain, y, dy, dx, options);
}

template <class Policy = SoftmaxPolicy, Tensor Y, Tensor Dy, Tensor Dx,
          detail::AxisSequence AxisList = Sequence<-1>>
void softmax_backward(Context& ctx, const Y& y, const Dy& dy, Dx&& dx,
                      const AxisList& axes = AxisList{},
                      const SoftmaxBackwardOptions& options = {}) {
  detail::softmax_gradient<Policy, AxisList>(ctx, detail::SoftmaxKind::kPlain, y, dy, dx,
                                             detail::with_axes("softmax_backward", options, axes));
}

// dx = scale * (dy - exp(y) * sum(dy)), where y is what log_softmax gave. dx may be y or dy.
template <class Policy = SoftmaxPolicy, Tensor Y, Tensor Dy, Tensor Dx>
void log_softmax_backward(Context& ctx, const Y& y, const Dy& dy, Dx&& dx,
                          const SoftmaxBackwardOptions& options) {
  detail::softmax_gradient<Policy, void>(ctx, detail::SoftmaxKind::kLog, y, dy, dx, options);
}

template <class Policy = SoftmaxPolicy, Tensor Y, Tensor Dy, Tensor Dx,
          detail::AxisSequence AxisList = Sequence<-1>>
void log_softmax_backward(Context& ctx, const Y& y, const Dy& dy, Dx&& dx,
                          const AxisList& axes = AxisList{},
                          const SoftmaxBackwardOptions& options = {}) {
  detail::softmax_gradient<Policy, AxisList>(
      ctx, detail::SoftmaxKind::kLog, y, dy, dx,
      detail::with_axes("log_softmax_backward", options, axes));
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> softmax(Context&, detail::Anything, detail::Anything,
                                   const SoftmaxOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> log_softmax(Context&, detail::Anything, detail::Anything,
                                       const SoftmaxOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> softmax_backward(Context&, detail::Anything, detail::Anything,
                                            detail::Anything, const SoftmaxBackwardOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> log_softmax_backward(Context&, detail::Anything, detail::Anything,
                                                detail::Anything,
                                                const SoftmaxBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
