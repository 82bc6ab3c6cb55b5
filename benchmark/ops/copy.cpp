#include "harness/check.hpp"
#include "wavekit/transpose.hpp"

namespace bench {
namespace {

void run_transpose(Trial& trial) {
  const Case& spec = trial.Spec();
  const Shape strides = packed_strides(spec.Lengths());
  const Shape perm = spec.List("perm");
  Slice permuted;
  for (const std::int64_t axis : perm) {
    permuted.lengths.push_back(spec.Lengths().at(axis));
    permuted.strides.push_back(strides.at(axis));
  }
  with_type<double, float, wk::half_t, wk::bhalf_t, std::uint8_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<T>(permuted.lengths);
    trial.Time([&] { wk::transpose(trial.Context(), trial.View(x), trial.View(y), perm); });
    check_copy(trial, y, x, permuted);
  });
}

const Registration kTranspose("transpose", run_transpose);

}  // namespace
}  // namespace bench
