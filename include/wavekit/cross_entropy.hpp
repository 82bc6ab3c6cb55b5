// The cross-entropy of logits against class labels. docs/softmax.md has the rules and the accuracy.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/ops/softmax/cross_entropy_call.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// One loss for each row. `labels` (integers) and `loss` have the shape of `logits` without the
// axis. A label that is neither a class nor `ignore_index` gives NaN.
template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss>
void cross_entropy(Context& ctx, const Logits& logits, const Labels& labels, Loss&& loss,
                   const CrossEntropyOptions& options) {
  detail::cross_entropy_with<Policy, void>(ctx, options, detail::resident::Tuning::Of<Policy>(),
                                           logits, labels, loss);
}

template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss,
          detail::AxisSequence AxisList = Sequence<-1>>
void cross_entropy(Context& ctx, const Logits& logits, const Labels& labels, Loss&& loss,
                   const AxisList& axes = AxisList{}, const CrossEntropyOptions& options = {}) {
  detail::cross_entropy_with<Policy, AxisList>(
      ctx, detail::with_axes("cross_entropy", options, axes),
      detail::resident::Tuning::Of<Policy>(), logits, labels, loss);
}

// Also, from the same read, `grad_scale` times the gradient of each row's loss.
// `dlogits` may be `logits`.
template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss, Tensor Gradient>
void cross_entropy(Context& ctx, const Logits& logits, const Labels& labels, Loss&& loss,
                   Gradient&& dlogits, const CrossEntropyOptions& options) {
  detail::cross_entropy_with<Policy, void>(ctx, options, detail::resident::Tuning::Of<Policy>(),
                                           logits, labels, loss, dlogits);
}

template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss, Tensor Gradient,
          detail::AxisSequence AxisList = Sequence<-1>>
void cross_entropy(Context& ctx, const Logits& logits, const Labels& labels, Loss&& loss,
                   Gradient&& dlogits, const AxisList& axes = AxisList{},
                   const CrossEntropyOptions& options = {}) {
  detail::cross_entropy_with<Policy, AxisList>(
      ctx, detail::with_axes("cross_entropy", options, axes),
      detail::resident::Tuning::Of<Policy>(), logits, labels, loss, dlogits);
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> cross_entropy(Context&, detail::Anything, detail::Anything,
                                         detail::Anything, const CrossEntropyOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> cross_entropy(Context&, detail::Anything, detail::Anything,
                                         detail::Anything, detail::Anything,
                                         const CrossEntropyOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
