// The tutorial's kernel, as in `rms_norm/bf16/16384x4096/axis=1/normal`.
#include "../../example/rms_norm.hpp"

#include <cmath>

#include "harness/check.hpp"

namespace bench {
namespace {

constexpr float kEpsilon = 1e-5F;

[[maybe_unused]] void check_rms_norm(const Trial& trial, const Operand& x, const Operand& weight,
                                     const Operand& y) {
  const std::vector<double> gains = trial.Read(weight, row_of(weight.lengths, {0}, 0));
  for (const std::int64_t row : sample_rows(x, {1})) {
    const std::vector<double> xs = trial.Read(x, row_of(x.lengths, {1}, row));
    const std::vector<double> ys = trial.Read(y, row_of(y.lengths, {1}, row));
    long double squares = 0;
    for (const double value : xs) squares += value * value;
    for (std::int64_t i = 0; i < x.lengths[1]; ++i) {
      const long double want = xs[i] / std::sqrt(squares / x.lengths[1] + kEpsilon) * gains[i];
      expect_near({"y", row, i}, ys[i], want, y.Type(), 16 * compute_roundoff(x) * std::abs(want));
    }
  }
}

void run_rms_norm(Trial& trial) {
  const Shape lengths = trial.Spec().Lengths();
  if (lengths.size() != 2 || trial.Spec().Axes() != std::vector{1} || lengths[1] > 8192) {
    throw Unsupported("rms_norm takes axis 1 of a matrix with up to 8192 columns");
  }
  with_type<float, wk::bhalf_t>(trial.Spec().Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(lengths);
    const auto weight = trial.Input<T>({lengths[1]});
    const auto y = trial.Output<T>(lengths);
    const auto rms_norm =
        lengths[1] <= 4096 ? tutorial::rms_norm<4096, T> : tutorial::rms_norm<8192, T>;
    trial.Time([&] {
      rms_norm(trial.Context(), trial.Data(x), trial.Data(weight), trial.Data(y),
               static_cast<int>(lengths[0]), static_cast<int>(lengths[1]), kEpsilon);
    });
    check_rms_norm(trial, x, weight, y);
  });
}

const Registration kRmsNorm("rms_norm", run_rms_norm);

}  // namespace
}  // namespace bench
