#include "reductions.hpp"
#include "wavekit/any_tensor.hpp"

namespace binding {
namespace {

void reduce_backward(wk::Context& ctx, const In& x, const In& y, const In& dy, const Out& dx,
                     wk::ReduceTensorOp op, const wk::Axes& axes) {
  const wk::ReduceBackwardOptions options{.axes = axes};
  dispatch_reduction(op, [&]<class Constant>(Constant) {
    wk::reduce_tensor_backward<Constant::value, Floats>(ctx, x, y, dy, dx, options);
  });
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(reduce_backward)
