// Permutes the axes of a tensor.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/ops/common/accumulating_sink.hpp"
#include "wavekit/ops/copy/copy.hpp"
#include "wavekit/ops/copy/permutation.hpp"

namespace wavekit::inline WAVEKIT_ABI {

using TransposePolicy = CopyPolicy;

// Axis i of y is axis perm[i] of x. Without `perm`, the axes are reversed.
// Different types convert as in `cast`. One type keeps its bits, and may be any plain struct.
template <class Policy = TransposePolicy, Tensor X, Tensor Y>
void transpose(Context& ctx, const X& x, Y&& y, const Axes& perm = {}) {
  const auto input = detail::make_input<detail::copy_value_t<X, Y>>("transpose", "x", x);
  const auto output = detail::make_output("transpose", "y", y);
  const detail::CopyProblem problem = detail::make_transpose_problem(input, output, perm);
  detail::require_reachable(ctx, "transpose", input, output);
  detail::copy_elements(ctx, problem, input.source, output.sink, detail::copy_tuning<Policy>());
}

// `perm` is the forward call's, so axis i of dy is axis perm[i] of dx.
template <class Policy = TransposePolicy, Tensor Dy, Tensor Dx>
void transpose_backward(Context& ctx, const Dy& dy, Dx&& dx, const Axes& perm = {},
                        const CopyBackwardOptions& options = {}) {
  const auto input =
      detail::make_input<detail::copy_value_t<Dy, Dx>>("transpose_backward", "dy", dy);
  const auto output = detail::make_output("transpose_backward", "dx", dx);
  const detail::CopyProblem problem = detail::make_transpose_backward_problem(input, output, perm);
  detail::require_reachable(ctx, "transpose_backward", input, output);
  detail::copy_elements(ctx, problem, input.source,
                        detail::make_accumulating_sink(output.sink, options.accumulate),
                        detail::copy_tuning<Policy>());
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
