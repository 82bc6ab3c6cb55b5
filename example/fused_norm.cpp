// Runs the row operation of fused_norm.hpp, and checks it against the host.
#include "fused_norm.hpp"

#include <cmath>
#include <cstdio>
#include <vector>

#include "wavekit/runtime/device_tensor.hpp"

namespace wk = wavekit;

int main() try {
  constexpr int kRows = 16;
  constexpr int kLength = 3001;
  std::vector<wk::bhalf_t> xs(kRows * kLength), residuals(kRows * kLength), weights(kLength);
  for (int i = 0; i < kRows * kLength; ++i) {
    xs[i] = wk::type_convert<wk::bhalf_t>(std::sin(i * 0.37));
    const int row = i / kLength;
    residuals[i] = wk::type_convert<wk::bhalf_t>(std::cos(i * 0.11) * row);
    weights[i % kLength] = wk::type_convert<wk::bhalf_t>(1 + i % kLength % 5 * 0.25);
  }

  wk::Context ctx;
  wk::DeviceTensor<wk::bhalf_t, 2> x{ctx, {kRows, kLength}}, residual{ctx, {kRows, kLength}};
  wk::DeviceTensor<wk::bhalf_t, 1> weight{ctx, {kLength}};
  wk::DeviceTensor<wk::f8_t, 2> q{ctx, {kRows, kLength}};
  wk::DeviceTensor<float, 1> scale{ctx, {kRows}};
  x.CopyFrom(xs);
  residual.CopyFrom(residuals);
  weight.CopyFrom(weights);
  // The sum replaces the residual, as it does between a transformer's layers.
  fused::add_norm_quantize(ctx, x, residual, weight, residual, q, scale);
  const std::vector<wk::f8_t> qs = q.ToVector();
  const std::vector<float> scales = scale.ToVector();

  double worst = 0;
  for (int row = 0; row < kRows; ++row) {
    const auto sum = [&](int i) {
      return double{float{xs[row * kLength + i]}} + float{residuals[row * kLength + i]};
    };
    double squares = 0;
    for (int i = 0; i < kLength; ++i) squares += sum(i) * sum(i);
    for (int i = 0; i < kLength; ++i) {
      const double want = sum(i) / std::sqrt(squares / kLength + 1e-5) * float{weights[i]};
      const double got = float{qs[row * kLength + i]} * double{scales[row]};
      worst = std::fmax(worst, std::fabs(got - want) / (std::fabs(want) + 1e-3));
    }
  }
  std::printf("worst relative error %.4f; rounding to fp8 allows 0.0625\n", worst);
  return worst <= 0.0625 ? 0 : 1;
} catch (const wk::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
