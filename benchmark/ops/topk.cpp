#include "wavekit/topk.hpp"

#include <cmath>

#include "harness/check.hpp"
#include "policies.hpp"
#include "wavekit/softmax_topk.hpp"

namespace bench {
namespace {

void run_topk(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  const bool largest = spec.Integer("largest", 1) != 0;
  const bool sorted = spec.Integer("sorted", 1) != 0;
  read_policy<TunableTopk>(spec);
  with_type<float, wk::half_t, wk::bhalf_t, double, std::uint8_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto values = trial.Output<T>(with_length(x.lengths, {axis}, spec.Integer("k")));
    const auto indices = trial.Output<std::int64_t>(values.lengths);
    trial.Time([&] {
      wk::topk<TunableTopk>(trial.Context(), trial.View(x), trial.View(values), trial.View(indices),
                            {.axis = axis, .largest = largest, .sorted = sorted});
    });
    check_topk(trial, x, values, indices, largest, sorted);
  });
}

[[maybe_unused]] void check_softmax_topk(const Trial& trial, const Operand& x,
                                         const Operand& values, const Operand& indices) {
  const std::vector<int> axes = trial.Spec().Axes();
  for (const std::int64_t row : sample_rows(x, axes)) {
    const std::vector<double> best = check_selection(trial, x, indices, row, true, true);
    const long double normalizer = log_sum_exp(trial.Read(x, row_of(x.lengths, axes, row)));
    const std::vector<double> got = trial.Read(values, row_of(values.lengths, axes, row));
    for (std::int64_t i = 0; i < std::ssize(got); ++i) {
      const long double want = std::exp(best[i] - normalizer);
      expect_near({"values", row, i}, got[i], want, values.Type(), 4e-6 * want);
    }
  }
}

void run_softmax_topk(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  read_policy<TunableTopk>(spec);
  with_type<float, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto values = trial.Output<T>(with_length(x.lengths, {axis}, spec.Integer("k")));
    const auto indices = trial.Output<std::int64_t>(values.lengths);
    trial.Time([&] {
      wk::softmax_topk<TunableTopk>(trial.Context(), trial.View(x), trial.View(values),
                                    trial.View(indices), {.axis = axis});
    });
    check_softmax_topk(trial, x, values, indices);
  });
}

const Registration kTopk("topk", run_topk);
const Registration kSoftmaxTopk("softmax_topk", run_softmax_topk);

}  // namespace
}  // namespace bench
