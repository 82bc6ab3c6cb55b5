// Runs the tutorial's kernel, and compares it with the host's result.
#include "rms_norm.hpp"

#include <cmath>
#include <cstdio>
#include <exception>
#include <vector>

namespace {

namespace wk = wavekit;
using T = wk::bhalf_t;

bool is_right(wk::Context& ctx, int rows, int columns) {
  constexpr float kEpsilon = 1e-5F;
  wk::DeviceTensor<T, 2> x(ctx, {rows, columns});
  wk::DeviceTensor<T, 1> weight(ctx, {columns});
  wk::DeviceTensor<T, 2> y(ctx, {rows, columns});
  std::vector<T> xs(x.Size());
  std::vector<T> weights(columns);
  for (int i = 0; i < rows * columns; ++i) xs[i] = std::sin(i) * (1 + i % 7 + 1e-3 * i);
  for (int i = 0; i < columns; ++i) weights[i] = 1 + std::cos(i) / 2;
  x.CopyFrom(xs);
  weight.CopyFrom(weights);

  tutorial::rms_norm<4096>(ctx, x.Data(), weight.Data(), y.Data(), rows, columns, kEpsilon);

  const std::vector<T> ys = y.ToVector();
  bool right = true;
  for (int first = 0; first < rows * columns; first += columns) {
    double squares = 0;
    for (int i = 0; i < columns; ++i) squares += std::pow(double{xs[first + i]}, 2);
    for (int i = 0; i < columns; ++i) {
      const double wanted = xs[first + i] / std::sqrt(squares / columns + kEpsilon) * weights[i];
      right = right && std::abs(ys[first + i] - wanted) <= std::abs(wanted) / 250;
    }
  }
  std::printf("RMS norm of %d x %d: %s\n", rows, columns, right ? "correct" : "WRONG");
  return right;
}

}  // namespace

int main() try {
  wk::Context ctx;
  return is_right(ctx, 5, 4096) && is_right(ctx, 7, 3072) && is_right(ctx, 3, 1001) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
