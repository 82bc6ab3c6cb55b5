#include "wavekit/topk.hpp"

#include "harness/check.hpp"

namespace bench {
namespace {

void run_topk(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  const bool largest = spec.Integer("largest", 1) != 0;
  const bool sorted = spec.Integer("sorted", 1) != 0;
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto values = trial.Output<T>(with_length(x.lengths, {axis}, spec.Integer("k")));
    const auto indices = trial.Output<std::int64_t>(values.lengths);
    trial.Time([&] {
      wk::topk(trial.Context(), trial.View(x), trial.View(values), trial.View(indices),
               {.axis = axis, .largest = largest, .sorted = sorted});
    });
    check_topk(trial, x, values, indices, largest, sorted);
  });
}

const Registration kTopk("topk", run_topk);

}  // namespace
}  // namespace bench
