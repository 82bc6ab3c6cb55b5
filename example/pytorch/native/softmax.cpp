#include "boundary.hpp"
#include "wavekit/any_tensor.hpp"

namespace binding {
namespace {

void softmax(wk::Context& ctx, const In& x, const Out& y, const wk::Axes& axes, double scale,
             bool log) {
  const wk::SoftmaxOptions options{.axes = axes, .scale = scale};
  log ? wk::log_softmax<Floats>(ctx, x, y, options) : wk::softmax<Floats>(ctx, x, y, options);
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(softmax)
