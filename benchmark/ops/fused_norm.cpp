// The example of a user's row operation, as in `fused_norm/bf16/16384x4096/axis=1/normal`.
#include "../../example/fused_norm.hpp"

#include <cmath>

#include "harness/check.hpp"

namespace bench {
namespace {

struct Operands {
  Operand x, residual, weight, sum, q, scale;
};

[[maybe_unused]] void check_fused_norm(const Trial& trial, const Operands& t) {
  const std::vector<double> weights = trial.Read(t.weight, row_of(t.weight.lengths, {0}, 0));
  for (const std::int64_t row : sample_rows(t.x, {1})) {
    const Slice slice = row_of(t.x.lengths, {1}, row);
    std::vector<double> sums = trial.Read(t.x, slice);
    const std::vector<double> residuals = trial.Read(t.residual, slice);
    long double squares = 0;
    double largest = 0;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += residuals[i];
      squares += sums[i] * sums[i];
      largest = std::max(largest, std::abs(sums[i] * weights[i]));
    }
    const long double scale = largest / 448 / std::sqrt(squares / sums.size() + 1e-5);
    expect_near({"scale", row, 0}, trial.Read(t.scale, row_of(t.scale.lengths, {1}, row))[0], scale,
                t.scale.Type(), 2e-6 * scale);
    const std::vector<double> got_sums = trial.Read(t.sum, slice);
    const std::vector<double> qs = trial.Read(t.q, slice);
    for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
      const double q = sums[i] * weights[i] * 448 / largest;
      expect_near({"sum", row, i}, got_sums[i], sums[i], t.sum.Type(), 1e-7 * std::abs(sums[i]));
      expect_near({"q", row, i}, qs[i], q, t.q.Type(), 1e-6 * std::abs(q));
    }
  }
}

void run_fused_norm(Trial& trial) {
  const Shape lengths = trial.Spec().Lengths();
  if (lengths.size() != 2 || trial.Spec().Axes() != std::vector{1})
    throw Unsupported("fused_norm takes axis 1 of a matrix");
  with_type<float, wk::bhalf_t>(trial.Spec().Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(lengths);
    const auto residual = trial.Input<T>(lengths, "uniform");
    const auto weight = trial.Input<T>({lengths[1]});
    const auto sum = trial.Output<T>(lengths);
    const auto q = trial.Output<wk::f8_t>(lengths);
    const auto scale = trial.Output<float>({lengths[0], 1});
    trial.Time([&] {
      fused::add_norm_quantize(trial.Context(), trial.View(x), trial.View(residual),
                               trial.View(weight), trial.View(sum), trial.View(q),
                               trial.View(scale));
    });
    check_fused_norm(trial, {x, residual, weight, sum, q, scale});
  });
}

const Registration kFusedNorm("fused_norm", run_fused_norm);

}  // namespace
}  // namespace bench
