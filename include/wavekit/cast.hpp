// Copies a tensor into another of any element type and layout.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/engine/accumulating_sink.hpp"
#include "wavekit/ops/copy/cast_between.hpp"

namespace wavekit::inline WAVEKIT_ABI {

using CastPolicy = CopyPolicy;

struct CastOptions {
  // Overflow into an 8-bit float gives its largest value. Otherwise it gives infinity, or NaN in a
  // type that has none.
  bool saturate = true;
};

// Rounds once, to nearest even. Float to integer truncates and saturates, NaN giving 0; integer to
// integer wraps. x and y may be the same memory if their elements have the same size.
template <class Policy = CastPolicy, Tensor X, Tensor Y>
void cast(Context& ctx, const X& x, Y&& y, const CastOptions& options = {}) {
  const auto input = detail::make_input<detail::copy_value_t<X, Y>>("cast", "x", x);
  const auto output = detail::make_output("cast", "y", y);
  detail::cast_between<Policy, X, Y>(
      ctx, "cast", input, output,
      detail::with_saturation<decltype(input.source)>(output.sink, options.saturate));
}

// Converts dy to the type of dx.
template <class Policy = CastPolicy, Tensor Dy, Tensor Dx>
void cast_backward(Context& ctx, const Dy& dy, Dx&& dx, const CopyBackwardOptions& options = {}) {
  const auto input = detail::make_input<detail::copy_value_t<Dy, Dx>>("cast_backward", "dy", dy);
  const auto output = detail::make_output("cast_backward", "dx", dx);
  detail::cast_between<Policy, Dy, Dx>(
      ctx, "cast_backward", input, output,
      detail::make_accumulating_sink(output.sink, options.accumulate));
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> cast(Context&, detail::Anything, detail::Anything,
                                const CastOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> cast_backward(Context&, detail::Anything, detail::Anything,
                                         const CopyBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
