#include "wavekit/softmax.hpp"

#include "boundary.hpp"

namespace binding {
namespace {

void softmax(wk::Context& ctx, const In& x, const Out& y, const wk::Axes& axes, double scale,
             bool log) {
  const wk::SoftmaxOptions options{.axes = axes, .scale = scale};
  wk::with_types(
      [&](const auto&... views) {
        log ? wk::log_softmax(ctx, views..., options) : wk::softmax(ctx, views..., options);
      },
      wk::one_of<Floats>(x, y));
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(softmax)
