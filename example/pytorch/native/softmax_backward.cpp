#include "boundary.hpp"
#include "wavekit/softmax.hpp"

namespace binding {
namespace {

void softmax_backward(wk::Context& ctx, const In& y, const In& dy, const Out& dx,
                      const wk::Axes& axes, double scale, bool log) {
  const wk::SoftmaxBackwardOptions options{.axes = axes, .scale = scale};
  wk::with_types(
      [&](const auto&... views) {
        log ? wk::log_softmax_backward(ctx, views..., options)
            : wk::softmax_backward(ctx, views..., options);
      },
      wk::one_of<Floats>(y, dy, dx));
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(softmax_backward)
