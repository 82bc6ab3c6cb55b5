// From the arguments of softmax and its gradients to their row operations.
#pragma once

#include "wavekit/engine/row_call.hpp"
#include "wavekit/ops/softmax/backward.hpp"
#include "wavekit/ops/softmax/real_operands.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Real, Sink S>
RowOperand<Role::kOutput, BlendingSink<S, Real>> blending_operand(const char* operation,
                                                                  const Output<S>& output,
                                                                  double beta) {
  return {&output, {{output.sink, checked_real<Real>(operation, "beta", beta)}}};
}

// AxisList is the Sequence of `options.axes`, or void if those aren't known at compile time.
template <class Policy, class AxisList = void, Tensor X, Tensor Y>
void softmax_forward(Context& ctx, SoftmaxKind kind, const X& x, Y& y,
                     const SoftmaxOptions& options,
                     const resident::Tuning& tuning = resident::Tuning::Of<Policy>()) {
  const char* operation = kind == SoftmaxKind::kLog ? "log_softmax" : "softmax";
  const auto input = make_real_input(operation, "x", x);
  const auto output = make_real_output(operation, "y", y);
  using Real = real_of_t<typename decltype(input.source)::value_type, element_of_t<Y>>;
  const auto op = make_softmax_forward<Real>(operation, kind, options);
  check_and_run_rows<shape_t<AxisList, X, Y>, Policy>(
      ctx, operation, op, resolve_axes(operation, options.axes, input.layout.rank), tuning,
      row_operand(input), blending_operand<Real>(operation, output, options.beta));
}

template <class Policy, class AxisList = void, Tensor Y, Tensor Dy, Tensor Dx>
void softmax_gradient(Context& ctx, SoftmaxKind kind, const Y& y, const Dy& dy, Dx& dx,
                      const SoftmaxBackwardOptions& options,
                      const resident::Tuning& tuning = resident::Tuning::Of<Policy>()) {
  const char* operation = kind == SoftmaxKind::kLog ? "log_softmax_backward" : "softmax_backward";
  const auto results = make_real_input(operation, "y", y);
  const auto gradients = make_real_input(operation, "dy", dy);
  const auto output = make_real_output(operation, "dx", dx);
  using Real = real_of_t<typename decltype(results.source)::value_type,
                         typename decltype(gradients.source)::value_type, element_of_t<Dx>>;
  const SoftmaxBackward<Real> op{WideFactor<Real>{checked_real(operation, "scale", options.scale)},
                                 kind};
  check_and_run_rows<shape_t<AxisList, Y, Dy, Dx>, Policy>(
      ctx, operation, op, resolve_axes(operation, options.axes, results.layout.rank), tuning,
      row_operand(results), row_operand(gradients),
      blending_operand<Real>(operation, output, options.accumulate ? 1 : 0));
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
