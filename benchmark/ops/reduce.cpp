#include "wavekit/reduce.hpp"

#include "harness/check.hpp"
#include "policies.hpp"

namespace bench {
namespace {

using enum wk::ReduceTensorOp;

// Integers are summed into 64 bits, as PyTorch does, and have no means or norms here.
template <wk::ReduceTensorOp Op, class Run>
void with_reduced_type(const Case& spec, Run run) {
  if constexpr (Op == ADD || Op == MIN || Op == MAX) {
    with_type<double, float, wk::half_t, wk::bhalf_t, std::int8_t>(spec.Dtype(), run);
  } else {
    with_type<double, float, wk::half_t, wk::bhalf_t>(spec.Dtype(), run);
  }
}

template <wk::ReduceTensorOp Op, bool WithIndices = false>
void run_operator(Trial& trial) {
  const Case& spec = trial.Spec();
  const std::vector<int> axes = spec.Axes();
  read_policy<TunableReduce>(spec);
  with_reduced_type<Op>(spec, [&]<class T>() {
    using Y = std::conditional_t<std::is_integral_v<T> && Op == ADD, std::int64_t, T>;
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<Y>(with_length(x.lengths, axes, 1));
    if constexpr (WithIndices) {
      const auto indices = trial.Output<std::int64_t>(y.lengths);
      trial.Time([&] {
        wk::reduce_tensor<Op, TunableReduce>(trial.Context(), trial.View(x), trial.View(y),
                                             trial.View(indices), {.axes = axes});
      });
      check_arg_reduce(trial, x, y, indices);
    } else {
      trial.Time([&] {
        wk::reduce_tensor<Op, TunableReduce>(trial.Context(), trial.View(x), trial.View(y),
                                             {.axes = axes});
      });
      check_reduce(trial, x, y);
    }
  });
}

void run_reduce(Trial& trial) {
  trial.RunChoice("fn", {{"ADD", run_operator<ADD>},
                         {"MIN", run_operator<MIN>},
                         {"MAX", run_operator<MAX>},
                         {"AMAX", run_operator<AMAX>},
                         {"AVG", run_operator<AVG>},
                         {"NORM1", run_operator<NORM1>},
                         {"NORM2", run_operator<NORM2>}});
}

void run_arg_reduce(Trial& trial) {
  trial.RunChoice("fn", {{"MIN", run_operator<MIN, true>}, {"MAX", run_operator<MAX, true>}});
}

const Registration kReduce("reduce", run_reduce);
const Registration kArgReduce("arg_reduce", run_arg_reduce);

}  // namespace
}  // namespace bench
