// Softmax, log-softmax and their gradients. docs/softmax.md has the rules and the accuracy.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/ops/softmax/problem.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// y = alpha * softmax(scale * x) + beta * y, jointly over the axes. y may be x.
// An entry of -inf gives 0. A row that is all -inf, or holds +inf or NaN, gives NaN.
template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y>
void softmax(Context& ctx, const X& x, Y&& y, const SoftmaxOptions& options = {}) {
  detail::softmax_forward<Policy>(ctx, detail::SoftmaxKind::kPlain, x, y, options);
}

// y = alpha * log(softmax(scale * x)) + beta * y, without taking the logarithm of a small number.
template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y>
void log_softmax(Context& ctx, const X& x, Y&& y, const SoftmaxOptions& options = {}) {
  detail::softmax_forward<Policy>(ctx, detail::SoftmaxKind::kLog, x, y, options);
}

// dx = scale * y * (dy - sum(y * dy)), where y is what softmax gave. dx may be y or dy.
template <class Policy = SoftmaxPolicy, Tensor Y, Tensor Dy, Tensor Dx>
void softmax_backward(Context& ctx, const Y& y, const Dy& dy, Dx&& dx,
                      const SoftmaxBackwardOptions& options = {}) {
  detail::softmax_gradient<Policy>(ctx, detail::SoftmaxKind::kPlain, y, dy, dx, options);
}

// dx = scale * (dy - exp(y) * sum(dy)), where y is what log_softmax gave. dx may be y or dy.
template <class Policy = SoftmaxPolicy, Tensor Y, Tensor Dy, Tensor Dx>
void log_softmax_backward(Context& ctx, const Y& y, const Dy& dy, Dx&& dx,
                          const SoftmaxBackwardOptions& options = {}) {
  detail::softmax_gradient<Policy>(ctx, detail::SoftmaxKind::kLog, y, dy, dx, options);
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
