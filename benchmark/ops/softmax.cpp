#include "wavekit/softmax.hpp"

#include <cmath>
#include <stdexcept>

#include "harness/check.hpp"
#include "harness/for_each.hpp"
#include "policies.hpp"
#include "wavekit/cross_entropy.hpp"

namespace bench {

// Outside the unnamed namespace, where nvcc would call them unused in a build without bf16.
struct Doubled {
  WAVEKIT_DEVICE void operator()(float& y, float x) const { y = 2 * x; }
};

struct CausalMask {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<4>& index) const {
    y = index[3] <= index[2] ? x : wk::NumericLimits<float>::NegativeInfinity();
  }
};

// These two change a tensor after the timing, so that the check of a plain softmax applies.
struct Multiply {
  WAVEKIT_DEVICE void operator()(std::int64_t i) const { data[i] = factor * data[i]; }

  wk::bhalf_t* data;
  float factor;
};

struct MaskLaterKeys {
  WAVEKIT_DEVICE void operator()(std::int64_t i) const {
    if (i % keys > i / keys % queries) data[i] = wk::NumericLimits<float>::NegativeInfinity();
  }

  wk::bhalf_t* data;
  std::int64_t queries;
  std::int64_t keys;
};

namespace {

template <bool Log>
void run_softmax(Trial& trial) {
  const Case& spec = trial.Spec();
  const std::vector<int> axes = spec.Axes();
  read_policy<TunableSoftmax>(spec);
  with_type<double, float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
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

enum class Fused { kInput, kOutput, kCausal };

// Each is a softmax of its own to compile, so they come in one type.
template <Fused Kind>
void run_fused(Trial& trial) {
  const Case& spec = trial.Spec();
  read_policy<TunableSoftmax>(spec);
  const Shape& lengths = spec.Lengths();
  if (Kind == Fused::kCausal && lengths.size() != 4) {
    throw std::runtime_error("transform=causal takes four axes");
  }
  const std::vector<int> axes = spec.Axes();
  with_type<wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(lengths);
    const auto y = trial.Output<T>(lengths);
    const auto call = [&](const auto& input, const auto& output) {
      wk::softmax<TunableSoftmax>(trial.Context(), input, output, {.axes = axes});
    };
    const auto change = [&](auto f) { for_each_index(trial.Context(), volume(lengths), f); };
    if constexpr (Kind == Fused::kInput) {
      trial.Time([&] { call(wk::transform_input(trial.View(x), Doubled{}), trial.View(y)); });
      change(Multiply{trial.Data(x), 2});
    } else if constexpr (Kind == Fused::kOutput) {
      trial.Time([&] { call(trial.View(x), wk::transform_output(trial.View(y), Doubled{})); });
      change(Multiply{trial.Data(y), 0.5});
    } else {
      trial.Time([&] {
        const auto scores =
            wk::make_tensor_view(trial.Data(x), {lengths[0], lengths[1], lengths[2], lengths[3]});
        call(wk::transform_input(scores, CausalMask{}), trial.View(y));
      });
      change(MaskLaterKeys{trial.Data(x), lengths[2], lengths[3]});
    }
    check_softmax(trial, x, y, false);
  });
}

void choose_softmax(Trial& trial) {
  trial.RunChoice("transform", {{"", run_softmax<false>},
                                {"input", run_fused<Fused::kInput>},
                                {"output", run_fused<Fused::kOutput>},
                                {"causal", run_fused<Fused::kCausal>}});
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
  with_type<double, float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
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

const Registration kSoftmax("softmax", choose_softmax);
const Registration kLogSoftmax("log_softmax", run_softmax<true>);
const Registration kBackward("softmax_backward", run_backward);
const Registration kCrossEntropy("cross_entropy", run_cross_entropy);

}  // namespace
}  // namespace bench
