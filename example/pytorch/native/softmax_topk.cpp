#include "wavekit/softmax_topk.hpp"

#include "row_lengths.hpp"

namespace binding {
namespace {

void softmax_topk(wk::Context& ctx, const In& x, const Out& values, const Out& indices, int axis,
                  double scale, bool renormalize, bool log, const std::optional<In>& row_lengths) {
  const wk::SoftmaxTopkOptions options{axis, scale, renormalize, log,
                                       checked_row_lengths(row_lengths, x, axis)};
  wk::with_types(
      [&](const auto&... views) { wk::softmax_topk(ctx, views..., indices.As<Index>(), options); },
      wk::one_of<Floats>(x, values));
}

void softmax_topk_backward(wk::Context& ctx, const In& x, const In& indices, const In& dvalues,
                           const Out& dx, int axis, double scale, bool renormalize, bool log,
                           const std::optional<In>& row_lengths) {
  const wk::SoftmaxTopkBackwardOptions options{axis, scale, renormalize, log,
                                               checked_row_lengths(row_lengths, x, axis)};
  wk::with_types(
      [&](const auto& logits, const auto&... gradients) {
        wk::softmax_topk_backward(ctx, logits, indices.As<Index>(), gradients..., options);
      },
      wk::one_of<Floats>(x, dvalues, dx));
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(softmax_topk)
WAVEKIT_TORCH_EXPORT(softmax_topk_backward)
