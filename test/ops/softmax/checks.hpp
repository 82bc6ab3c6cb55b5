// The definitions behind trial.hpp, for the files that instantiate them.
#pragma once

#include "ops/softmax/reference.hpp"
#include "support/guarded_tensor.hpp"

namespace wavekit_test {

inline wk::detail::SoftmaxKind kind_of(bool log) {
  return log ? wk::detail::SoftmaxKind::kLog : wk::detail::SoftmaxKind::kPlain;
}

// A tensor and what it holds, which isn't what was written if a stride is 0.
template <class T>
struct Filled {
  Filled(wk::Context& ctx, const Placement& placement, const std::vector<double>& given, int seed,
         double low, double high)
      : tensor(ctx, placement,
               given.empty() ? random_values<T>(product(placement.lengths), seed, low, high)
                             : values_of<T>(given)),
        values(widen_all(tensor.Get())) {}

  GuardedTensor<T> tensor;
  Wide values;
};

// Poisoned, unless the trial reads it. Returns what it holds.
template <class T>
Wide prepare_output(GuardedTensor<T>& output, const Trial& trial) {
  if (trial.beta == 0) return {};
  output.Set(random_values<T>(output.Size(), 3, -1, 1));
  return widen_all(output.Get());
}

template <class X, class Y>
void Forward<X, Y>::Call(wk::Context& ctx, View<X> x, View<Y> y, const wk::SoftmaxOptions& options,
                         bool log, const std::optional<engine::Tuning>& tuning) {
  if (tuning) {
    wk::detail::softmax_forward<wk::SoftmaxPolicy>(ctx, kind_of(log), x, y, options, *tuning);
  } else if (log) {
    wk::log_softmax(ctx, x, y, options);
  } else {
    wk::softmax(ctx, x, y, options);
  }
}

template <class X, class Y>
testing::AssertionResult Forward<X, Y>::Check(wk::Context& ctx, const Trial& trial) {
  Filled<X> x{ctx, trial.At(), trial.values, 1, -10, 10};
  GuardedTensor<Y> separate{ctx, trial.At(trial.output)};
  Wide prior = prepare_output(separate, trial);
  GuardedTensor<Y>* y = &separate;
  if constexpr (std::is_same_v<X, Y>) {
    if (trial.in_place) y = &x.tensor;
    if (trial.in_place) prior = x.values;
  }
  Call(ctx, x.tensor.View(), y->View(), {trial.axes, trial.scale, trial.alpha, trial.beta},
       trial.log, trial.tuning);
  std::vector<Expected> expected = expected_softmax(trial, x.values);
  blend(expected, prior, trial.beta);
  return matches<Y, wk::detail::real_of_t<X, Y>>(y->Get(), expected) << "; " << trial;
}

template <class T>
void Backward<T>::Call(wk::Context& ctx, View<T> y, View<T> dy, View<T> dx,
                       const wk::SoftmaxBackwardOptions& options, bool log,
                       const std::optional<engine::Tuning>& tuning) {
  if (tuning) {
    wk::detail::softmax_gradient<wk::SoftmaxPolicy>(ctx, kind_of(log), y, dy, dx, options, *tuning);
  } else if (log) {
    wk::log_softmax_backward(ctx, y, dy, dx, options);
  } else {
    wk::softmax_backward(ctx, y, dy, dx, options);
  }
}

template <class T>
testing::AssertionResult Backward<T>::Check(wk::Context& ctx, const Trial& trial) {
  Filled<T> y{ctx, trial.At(), trial.values, 1, trial.log ? -9.0 : 0.0, trial.log ? 0.0 : 1.0};
  Filled<T> dy{ctx, trial.At(trial.gradient), {}, 2, -2, 2};
  GuardedTensor<T> separate{ctx, trial.At(trial.output)};
  const Wide prior = trial.in_place ? dy.values : prepare_output(separate, trial);
  GuardedTensor<T>& dx = trial.in_place ? dy.tensor : separate;
  Call(ctx, y.tensor.View(), dy.tensor.View(), dx.View(),
       {trial.axes, trial.scale, trial.beta != 0}, trial.log, trial.tuning);
  std::vector<Expected> expected = expected_gradient(trial, y.values, dy.values);
  blend(expected, prior, trial.beta != 0 ? 1 : 0);
  return matches(dx.Get(), expected) << "; " << trial;
}

template <class T>
void CrossEntropy<T>::Call(wk::Context& ctx, View<T> logits, View<std::int64_t> labels,
                           View<Loss> loss, const std::optional<View<T>>& dlogits,
                           const wk::CrossEntropyOptions& options,
                           const std::optional<engine::Tuning>& tuning) {
  using wk::detail::cross_entropy_with;
  if (tuning && dlogits) {
    cross_entropy_with<wk::SoftmaxPolicy>(ctx, options, *tuning, logits, labels, loss, *dlogits);
  } else if (tuning) {
    cross_entropy_with<wk::SoftmaxPolicy>(ctx, options, *tuning, logits, labels, loss);
  } else if (dlogits) {
    wk::cross_entropy(ctx, logits, labels, loss, *dlogits, options);
  } else {
    wk::cross_entropy(ctx, logits, labels, loss, options);
  }
}

// Mostly classes, with both ends among them, and a few that are ignored or out of range.
inline Extents assorted_labels(std::int64_t rows, std::int64_t classes) {
  Random random{4};
  const Extents special{classes - 1, 0, kIgnored, classes, -1};
  Extents labels(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    labels[row] = row % 2 == 1 ? special[row / 2 % 5] : random.Between(0, classes - 1);
  }
  return labels;
}

template <class T>
testing::AssertionResult CrossEntropy<T>::Check(wk::Context& ctx, const Trial& trial) {
  Extents rows = trial.lengths;
  const auto axis = (trial.axes.at(0) < 0 ? rows.end() : rows.begin()) + trial.axes[0];
  const std::int64_t classes = *axis;
  rows.erase(axis);
  const Extents chosen =
      trial.labels.empty() ? assorted_labels(product(rows), classes) : trial.labels;
  Extents spread = packed_strides(rows);
  for (std::int64_t& stride : spread) stride *= trial.input.misalignment + 1;

  Filled<T> logits{ctx, trial.At(), trial.values, 1, -10, 10};
  const GuardedTensor<std::int64_t> labels{ctx, {rows, spread}, chosen};
  const GuardedTensor<Loss> loss{ctx, {rows}};
  const GuardedTensor<T> separate{ctx, trial.At(trial.output)};
  const GuardedTensor<T>& dlogits = trial.in_place ? logits.tensor : separate;
  Call(ctx, logits.tensor.View(), labels.View(), loss.View(),
       trial.loss_only ? std::nullopt : std::optional{dlogits.View()},
       {.axis = trial.axes[0], .label_smoothing = trial.smoothing, .grad_scale = trial.alpha},
       trial.tuning);
  const ExpectedCrossEntropy expected{trial, logits.values, chosen};
  if (auto result = matches(loss.Get(), expected.losses); !result)
    return result << " (loss); " << trial;
  if (trial.loss_only) return testing::AssertionResult{logits.tensor.IsUntouched()} << trial;
  return matches(dlogits.Get(), expected.gradients) << "; " << trial;
}

}  // namespace wavekit_test
