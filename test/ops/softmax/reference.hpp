// Softmax, its gradients and cross-entropy in long double, each with the error that it allows.
#pragma once

#include <algorithm>
#include <cmath>

#include "ops/softmax/trial.hpp"
#include "support/values.hpp"

namespace wavekit_test {

using Wide = std::vector<long double>;

// `size` is what the relative error of the arithmetic applies to.
struct Expected {
  long double value;
  long double size;
};

template <class T>
Wide widen_all(const std::vector<T>& values) {
  Wide wide;
  wide.reserve(values.size());
  for (const T value : values) wide.push_back(widen(value));
  return wide;
}

inline Wide log_probabilities(const Wide& x, const Rows& rows, double scale) {
  Wide logs(x.size());
  for (const std::int64_t start : rows.starts) {
    long double max = -kInf;
    long double sum = 0;
    for (const std::int64_t step : rows.steps) max = std::max(max, scale * x[start + step]);
    for (const std::int64_t step : rows.steps) sum += std::exp(scale * x[start + step] - max);
    const long double log_sum = std::log(sum);
    for (const std::int64_t step : rows.steps)
      logs[start + step] = scale * x[start + step] - max - log_sum;
  }
  return logs;
}

inline void blend(std::vector<Expected>& expected, const Wide& prior, double beta) {
  for (std::size_t i = 0; beta != 0 && i < expected.size(); ++i) {
    expected[i].value += beta * prior[i];
    expected[i].size += std::abs(beta * prior[i]);
  }
}

inline std::vector<Expected> expected_softmax(const Trial& trial, const Wide& x) {
  std::vector<Expected> expected;
  for (const long double log : log_probabilities(x, {trial.lengths, trial.axes}, trial.scale)) {
    const long double value = trial.log ? log : std::exp(log);
    // The error of a probability grows with its exponent, past the 20 that the bound is for.
    const long double size =
        trial.log ? 0.25L * (1 - log) : value * std::clamp(-log / 30, 1.0L, 30.0L);
    expected.push_back({trial.alpha * value, std::abs(trial.alpha) * size});
  }
  return expected;
}

inline std::vector<Expected> expected_gradient(const Trial& trial, const Wide& y, const Wide& dy) {
  const Rows rows{trial.lengths, trial.axes};
  std::vector<Expected> expected(y.size());
  for (const std::int64_t start : rows.starts) {
    Expected sum{0, 0};
    for (const std::int64_t step : rows.steps) {
      const long double term = (trial.log ? 1 : y[start + step]) * dy[start + step];
      sum = {sum.value + term, sum.size + std::abs(term)};
    }
    for (const std::int64_t step : rows.steps) {
      const std::int64_t at = start + step;
      const long double own = (trial.log ? 1 : y[at]) * dy[at];
      const long double p = trial.log ? std::exp(y[at]) : y[at];
      expected[at] = {trial.scale * (own - p * sum.value),
                      std::abs(trial.scale) * (std::abs(own) + std::abs(p) * sum.size) / 2};
    }
  }
  return expected;
}

inline constexpr std::int64_t kIgnored = -100;

struct ExpectedCrossEntropy {
  ExpectedCrossEntropy(const Trial& trial, const Wide& logits, const Extents& labels)
      : gradients(logits.size()) {
    const Rows rows{trial.lengths, trial.axes};
    const Wide logs = log_probabilities(logits, rows, 1);
    const std::int64_t classes = std::ssize(rows.steps);
    for (std::size_t row = 0; row < labels.size(); ++row) {
      const bool valid = 0 <= labels[row] && labels[row] < classes;
      const long double unless_valid = valid || labels[row] == kIgnored ? 0 : kNan;
      Expected loss{unless_valid, 0.25};
      for (std::int64_t i = 0; i < classes; ++i) {
        const std::int64_t at = rows.starts[row] + rows.steps[i];
        gradients[at] = {unless_valid, 0};
        if (!valid) continue;
        const long double smoothing = trial.smoothing;
        const long double target = smoothing / classes + (i == labels[row] ? 1 - smoothing : 0);
        if (target != 0) loss.value -= target * logs[at];
        const long double p = std::exp(logs[at]);
        gradients[at] = {trial.alpha * (p - target), std::abs(trial.alpha) * (p + target)};
      }
      losses.push_back({loss.value, loss.size + loss.value / 4});
    }
  }

  std::vector<Expected> losses;
  std::vector<Expected> gradients;
};

inline constexpr double kFloatError = 4e-6;
inline constexpr double kDoubleError = 8e-15;

// Each value must be the rounding to T of something within the documented error.
template <class T, class Real = wk::compute_type_t<T>>
testing::AssertionResult matches(const std::vector<T>& actual,
                                 const std::vector<Expected>& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "sizes differ";
  const long double error = sizeof(Real) == 4 ? kFloatError : kDoubleError;
  const auto rounded = [](long double value) {
    return widen(wk::type_convert<T>(static_cast<double>(value)));
  };
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const long double got = widen(actual[i]);
    const long double want = expected[i].value;
    const long double slack = std::isinf(want) || expected[i].size == 0
                                  ? 0
                                  : error * expected[i].size + wk::NumericLimits<Real>::Min();
    if (std::isnan(want) ? std::isnan(got)
                         : rounded(want - slack) <= got && got <= rounded(want + slack))
      continue;
    return testing::AssertionFailure() << "element " << i << " is " << got << ", not " << want;
  }
  return testing::AssertionSuccess();
}

}  // namespace wavekit_test
