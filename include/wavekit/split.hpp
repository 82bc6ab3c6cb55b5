// Cuts a tensor into pieces along an axis.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <initializer_list>

#include "wavekit/ops/copy/pieces.hpp"

namespace wavekit::inline WAVEKIT_ABI {

using SplitPolicy = CopyPolicy;

// The pieces, in braces or in a range, take consecutive parts of x. Their lengths on `axis` add up
// to x's and may be 0; their other lengths are x's. Different types convert as in `cast`.
template <class Policy = SplitPolicy, Tensor X, class Pieces = detail::OutputBraces<X>>
void split(Context& ctx, const X& x, Pieces&& ys, OneAxis axis) {
  detail::split_whole(ctx, {"split", "x", "y", axis, detail::copy_tuning<Policy>()}, x, ys);
}

template <class Policy = SplitPolicy, Tensor X, detail::CopyableTensor Y>
void split(Context& ctx, const X& x, std::initializer_list<Y> ys, OneAxis axis) {
  detail::split_whole(ctx, {"split", "x", "y", axis, detail::copy_tuning<Policy>()}, x, ys);
}

// Joins the pieces' gradients into dx.
template <class Policy = SplitPolicy, Tensor Dx, class Pieces = detail::InputBraces<Dx>>
void split_backward(Context& ctx, Pieces&& dys, Dx&& dx, OneAxis axis,
                    const CopyBackwardOptions& options = {}) {
  detail::concat_pieces(ctx, {"split_backward", "dx", "dy", axis, detail::copy_tuning<Policy>()},
                        dys, dx, options);
}

template <class Policy = SplitPolicy, Tensor Dx, detail::CopyableTensor Dy>
void split_backward(Context& ctx, std::initializer_list<Dy> dys, Dx&& dx, OneAxis axis,
                    const CopyBackwardOptions& options = {}) {
  detail::concat_pieces(ctx, {"split_backward", "dx", "dy", axis, detail::copy_tuning<Policy>()},
                        dys, dx, options);
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> split(Context&, detail::Anything, detail::Anything, OneAxis);
template <int Call = 0>
detail::NeedsTensors<Call> split_backward(Context&, detail::Anything, detail::Anything, OneAxis,
                                          const CopyBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
