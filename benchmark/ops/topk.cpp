#include "wavekit/topk.hpp"

#include "harness/check.hpp"

namespace bench {
namespace {

// A case may set the policy's fields, to compare plans without recompiling.
wk::detail::TopkTuning tuning_of(const Case& spec) {
  wk::detail::TopkTuning tuning;
  const auto read = [&](const char* name, auto& field) {
    using Field = std::remove_reference_t<decltype(field)>;
    field = static_cast<Field>(spec.Integer(name, static_cast<int>(field)));
  };
  read("regime", tuning.regime);
  read("block_size", tuning.block_size);
  read("run_length", tuning.run_length);
  read("list_capacity", tuning.list_capacity);
  read("top_level_keys", tuning.top_level_keys);
  read("sample_margin", tuning.sample_margin);
  return tuning;
}

void run_topk(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  const bool largest = spec.Integer("largest", 1) != 0;
  const bool sorted = spec.Integer("sorted", 1) != 0;
  const wk::detail::TopkTuning tuning = tuning_of(spec);
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto values = trial.Output<T>(with_length(x.lengths, {axis}, spec.Integer("k")));
    const auto indices = trial.Output<std::int64_t>(values.lengths);
    trial.Time([&] {
      const auto kept = trial.View(values);
      const auto places = trial.View(indices);
      wk::detail::tuned_topk(trial.Context(), trial.View(x), nullptr, kept, places,
                             {.axis = axis, .largest = largest, .sorted = sorted}, tuning);
    });
    check_topk(trial, x, values, indices, largest, sorted);
  });
}

const Registration kTopk("topk", run_topk);

}  // namespace
}  // namespace bench
