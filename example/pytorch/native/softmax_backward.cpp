#include "boundary.hpp"
#include "wavekit/any_tensor.hpp"

namespace binding {
namespace {

void softmax_backward(wk::Context& ctx, const In& y, const In& dy, const Out& dx,
                      const wk::Axes& axes, double scale, bool log) {
  const wk::SoftmaxBackwardOptions options{.axes = axes, .scale = scale};
  log ? wk::log_softmax_backward<Floats>(ctx, y, dy, dx, options)
      : wk::softmax_backward<Floats>(ctx, y, dy, dx, options);
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(softmax_backward)
