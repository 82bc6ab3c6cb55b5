// The row engine's kernels on doubles, which the benchmark lacks.
#include "wavekit/softmax.hpp"

void normalize(wavekit::Context& ctx, const wavekit::TensorView<double, wavekit::Layout>& doubles) {
  wavekit::softmax(ctx, doubles, doubles);
}
