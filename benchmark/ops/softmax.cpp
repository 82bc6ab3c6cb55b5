#include "wavekit/softmax.hpp"

#include "harness/check.hpp"

namespace bench {
namespace {

template <bool Log>
void run_softmax(Trial& trial) {
  const Case& spec = trial.Spec();
  const std::vector<int> axes = spec.Axes();
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<T>(spec.Lengths());
    trial.Time([&] {
      if constexpr (Log) {
        wk::log_softmax(trial.Context(), trial.View(x), trial.View(y), {.axes = axes});
      } else {
        wk::softmax(trial.Context(), trial.View(x), trial.View(y), {.axes = axes});
      }
    });
    check_softmax(trial, x, y, Log);
  });
}

const Registration kSoftmax("softmax", run_softmax<false>);
const Registration kLogSoftmax("log_softmax", run_softmax<true>);

}  // namespace
}  // namespace bench
