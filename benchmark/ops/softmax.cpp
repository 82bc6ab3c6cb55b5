#include "wavekit/softmax.hpp"

#include <cmath>

#include "harness/check.hpp"
#include "harness/for_each.hpp"
#include "policies.hpp"
#include "wavekit/cross_entropy.hpp"

namespace bench {
namespace {

template <bool Log>
void run_softmax(Trial& trial) {
  const Case& spec = trial.Spec();
  const std::vector<int> axes = spec.Axes();
  read_policy<TunableSoftmax>(spec);
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<T>(spec.Lengths());
    trial.Time([&] {
      if constexpr (Log) {
        wk::log_softmax<TunableSoftmax>(trial.Context(), trial.View(x), trial.View(y),
                                        {.axes = axes});
      } else {
        wk::softmax<TunableSoftmax>(trial.Context(), trial.View(x), trial.View(y), {.axes = axes});
      }
    });
    check_softmax(trial, x, y, Log);
  });
}

[[maybe_unused]] void check_backward(const Trial& trial, const Operand& y, const Operand& dy,
                                     const Operand& dx) {
  const std::vector<int> axes = trial.Spec().Axes();
  for (const std::int64_t row : sample_rows(y, axes)) {
    const Slice slice = row_of(y.lengths, axes, row);
    const std::vector<double> ys = trial.Read(y, slice);
    const std::vector<double> dys = trial.Read(dy, slice);
    const std::vector<double> dxs = trial.Read(dx, slice);
    long double dot = 0;
    long double magnitude = 0;
    for (std::int64_t i = 0; i < std::ssize(ys); ++i) {
      dot += ys[i] * dys[i];
      magnitude += std::abs(ys[i] * dys[i]);
    }
    for (std::int64_t i = 0; i < std::ssize(ys); ++i) {
      expect_near({"dx", row, i}, dxs[i], ys[i] * (dys[i] - dot), dx.Type(),
                  32 * compute_roundoff(y) * std::abs(ys[i]) * (std::abs(dys[i]) + magnitude));
    }
  }
}

void run_backward(Trial& trial) {
  const Case& spec = trial.Spec();
  const std::vector<int> axes = spec.Axes();
  read_policy<TunableSoftmax>(spec);
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto y = trial.Input<T>(spec.Lengths(), "uniform");
    const auto dy = trial.Input<T>(spec.Lengths(), "normal");
    const auto dx = trial.Output<T>(spec.Lengths());
    trial.Time([&] {
      wk::softmax_backward<TunableSoftmax>(trial.Context(), trial.View(y), trial.View(dy),
                                           trial.View(dx), {.axes = axes});
    });
    check_backward(trial, y, dy, dx);
  });
}

struct Labels {
  WAVEKIT_HOST_DEVICE std::int64_t Of(std::int64_t row) const { return row * 7919 % classes; }
  WAVEKIT_DEVICE void operator()(std::int64_t row) const { data[row] = Of(row); }

  std::int64_t* data;
  std::int64_t classes;
};

[[maybe_unused]] void check_cross_entropy(const Trial& trial, const Operand& logits,
                                          const Labels& labels, const Operand& loss,
                                          const Operand& dlogits) {
  const std::vector<int> axes = {trial.Spec().Axis()};
  const double tolerance = 67 * compute_roundoff(logits);
  for (const std::int64_t row : sample_rows(logits, axes)) {
    const Slice slice = row_of(logits.lengths, axes, row);
    const std::vector<double> input = trial.Read(logits, slice);
    const std::vector<double> gradient = trial.Read(dlogits, slice);
    const auto normalizer = static_cast<double>(log_sum_exp(input));
    const double want = normalizer - input[labels.Of(row)];
    expect_near({"loss", row, 0}, trial.Read(loss, row_of(loss.lengths, axes, row)).front(), want,
                loss.Type(), tolerance * (want + 1));
    for (std::int64_t i = 0; i < std::ssize(input); ++i) {
      const double probability = std::exp(input[i] - normalizer);
      const double target = i == labels.Of(row) ? 1 : 0;
      expect_near({"dlogits", row, i}, gradient[i], probability - target, dlogits.Type(),
                  tolerance * (probability + target));
    }
  }
}

void run_cross_entropy(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  const Shape per_row = with_length(spec.Lengths(), {axis}, 1);
  read_policy<TunableSoftmax>(spec);
  with_type<float, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto logits = trial.Input<T>(spec.Lengths());
    const auto labels = trial.Input<std::int64_t>(per_row);
    const auto loss = trial.Output<float>(per_row);
    const auto dlogits = trial.Output<T>(spec.Lengths());
    const Labels chosen{trial.Data(labels), spec.Lengths()[axis]};
    for_each_index(trial.Context(), volume(per_row), chosen);
    trial.Time([&] {
      wk::cross_entropy<TunableSoftmax>(trial.Context(), trial.View(logits), trial.View(labels),
                                        trial.View(loss), trial.View(dlogits), {.axis = axis});
    });
    check_cross_entropy(trial, logits, chosen, loss, dlogits);
  });
}

const Registration kSoftmax("softmax", run_softmax<false>);
const Registration kLogSoftmax("log_softmax", run_softmax<true>);
const Registration kBackward("softmax_backward", run_backward);
const Registration kCrossEntropy("cross_entropy", run_cross_entropy);

}  // namespace
}  // namespace bench
