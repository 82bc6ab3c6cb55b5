// Joins tensors along an axis.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <initializer_list>

#include "wavekit/ops/copy/pieces.hpp"

namespace wavekit::inline WAVEKIT_ABI {

using ConcatPolicy = CopyPolicy;

// The pieces, in braces or in a range, fill consecutive parts of y. Their lengths on `axis` add up
// to y's and may be 0; their other lengths are y's. Different types convert as in `cast`.
template <class Policy = ConcatPolicy, Tensor Y, class Pieces = detail::InputBraces<Y>>
void concat(Context& ctx, Pieces&& xs, Y&& y, OneAxis axis) {
  detail::concat_pieces(ctx, {"concat", "y", "x", axis, detail::copy_tuning<Policy>()}, xs, y);
}

template <class Policy = ConcatPolicy, Tensor Y, detail::CopyableTensor X>
void concat(Context& ctx, std::initializer_list<X> xs, Y&& y, OneAxis axis) {
  detail::concat_pieces(ctx, {"concat", "y", "x", axis, detail::copy_tuning<Policy>()}, xs, y);
}

// Cuts dy into the pieces' gradients.
template <class Policy = ConcatPolicy, Tensor Dy, class Pieces = detail::OutputBraces<Dy>>
void concat_backward(Context& ctx, const Dy& dy, Pieces&& dxs, OneAxis axis,
                     const CopyBackwardOptions& options = {}) {
  detail::split_whole(ctx, {"concat_backward", "dy", "dx", axis, detail::copy_tuning<Policy>()}, dy,
                      dxs, options);
}

template <class Policy = ConcatPolicy, Tensor Dy, detail::CopyableTensor Dx>
void concat_backward(Context& ctx, const Dy& dy, std::initializer_list<Dx> dxs, OneAxis axis,
                     const CopyBackwardOptions& options = {}) {
  detail::split_whole(ctx, {"concat_backward", "dy", "dx", axis, detail::copy_tuning<Policy>()}, dy,
                      dxs, options);
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> concat(Context&, detail::Anything, detail::Anything, OneAxis);
template <int Call = 0>
detail::NeedsTensors<Call> concat_backward(Context&, detail::Anything, detail::Anything, OneAxis,
                                           const CopyBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
