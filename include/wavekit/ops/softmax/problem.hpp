// Checks the arguments of softmax and its gradients, and hands them to the row engine.
#pragma once

#include "wavekit/ops/common/row_engine/real_operands.hpp"
#include "wavekit/ops/common/row_engine/run.hpp"
#include "wavekit/ops/softmax/backward.hpp"
#include "wavekit/ops/softmax/forward.hpp"
#include "wavekit/ops/softmax/options.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Compiled, class Op, Sink Out, Source... Ins>
void run_softmax_operation(Context& ctx, const char* operation, const Op& op, const Axes& axes,
                           double beta, const row_engine::Tuning& tuning, const Output<Out>& output,
                           const Input<Ins>&... inputs) {
  (require_same_shape(operation, output, inputs), ...);
  const AxisSet row_axes = resolve_axes(operation, axes, output.layout.rank);
  (require_disjoint_or_in_place(operation, output, inputs), ...);
  require_reachable(ctx, operation, inputs..., output);
  using Real = Op::Real;
  const auto real_beta = checked_real<Real>(operation, "beta", beta);
  if (output.layout.ElementCount() == 0) return;
  const row_engine::Operands<Real, Out, Ins...> tensors{Tuple<Ins...>{inputs.source...},
                                                        {output.sink, real_beta}};
  row_engine::run<Compiled>(
      ctx, op, tensors,
      make_row_problem({&inputs.layout..., &output.layout}, row_axes, RowOrder::kAny), tuning);
}

template <class Policy, Tensor X, Tensor Y>
void softmax_forward(Context& ctx, SoftmaxKind kind, const X& x, Y& y,
                     const SoftmaxOptions& options,
                     const row_engine::Tuning& tuning = row_engine::kTuningOf<Policy>) {
  const char* operation = kind == SoftmaxKind::kLog ? "log_softmax" : "softmax";
  const auto input = make_real_input(operation, "x", x);
  const auto output = make_real_output(operation, "y", y);
  using Real = row_engine::real_of_t<typename decltype(input.source)::value_type, element_of_t<Y>>;
  const auto op = make_softmax_forward<Real>(operation, kind, options);
  run_softmax_operation<row_engine::Kernels<Policy, static_last_length<const X>()>>(
      ctx, operation, op, options.axes, options.beta, tuning, output, input);
}

template <class Policy, Tensor Y, Tensor Dy, Tensor Dx>
void softmax_gradient(Context& ctx, SoftmaxKind kind, const Y& y, const Dy& dy, Dx& dx,
                      const SoftmaxBackwardOptions& options,
                      const row_engine::Tuning& tuning = row_engine::kTuningOf<Policy>) {
  const char* operation = kind == SoftmaxKind::kLog ? "log_softmax_backward" : "softmax_backward";
  const auto results = make_real_input(operation, "y", y);
  const auto gradients = make_real_input(operation, "dy", dy);
  const auto output = make_real_output(operation, "dx", dx);
  using Real =
      row_engine::real_of_t<typename decltype(results.source)::value_type,
                            typename decltype(gradients.source)::value_type, element_of_t<Dx>>;
  const SoftmaxBackward<Real> op{
      {}, WideFactor<Real>{checked_real(operation, "scale", options.scale)}, kind};
  run_softmax_operation<row_engine::Kernels<Policy, static_last_length<const Y>()>>(
      ctx, operation, op, options.axes, options.accumulate ? 1 : 0, tuning, output, results,
      gradients);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
