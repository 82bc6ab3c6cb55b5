#include "wavekit/metrics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/graph.hpp"

namespace wavekit_test {
namespace {

using wk::Metrics;

TEST(Metrics, MergeAndScale) {
  const Metrics sum = Metrics{10, 7, 1, 2, 3} + Metrics{30, 3, 4, 5, 6};
  EXPECT_EQ(sum, (Metrics{40, 10, 5, 7, 9}));
  EXPECT_EQ(sum.Scaled(0.5), (Metrics{40, 10, 2.5, 3.5, 4.5}));
  EXPECT_EQ(sum.Accuracy(), 0.25);
  EXPECT_EQ(sum.Throughput(0.5), 80);
  EXPECT_TRUE(std::isnan(Metrics{}.Accuracy()));
}

// The logits are [outer, classes, inner].
void add_reference(Metrics& sum, const std::vector<float>& logits, const std::vector<int>& labels,
                   std::size_t classes, std::size_t inner) {
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (labels[row] == -100) continue;
    const auto logit = [&](std::size_t i) {
      return widen(logits[(row / inner * classes + i) * inner + row % inner]);
    };
    long double total = 0;
    int best = 0;
    for (int i = 0; i < static_cast<int>(classes); ++i) {
      total += std::exp(logit(i));
      if (logit(i) > logit(best)) best = i;
    }
    sum +=
        {1, best == labels[row] ? 1 : 0, static_cast<double>(std::log(total) - logit(labels[row]))};
  }
}

TEST(Metrics, ClassificationAccumulatesOverBatches) {
  wk::Context ctx;
  wk::MetricsAccumulator accumulator{ctx};
  Metrics expected;
  for (const Extents& shape :
       {Extents{37, 10, 1}, {0, 5, 1}, {3, 4, 5}, {1500, 3, 1}, {2, 3000, 1}}) {
    auto values = random_values<float>(shape[0] * shape[1] * shape[2], 1, -4, 4);
    for (float& value : values) value = std::round(value);
    auto classes = random_values<int>(shape[0] * shape[2], 2, 0, static_cast<double>(shape[1]));
    for (std::size_t row = 3; row < classes.size(); row += 7) classes[row] = -100;
    const GuardedTensor<float> logits(ctx, {shape}, values);
    const GuardedTensor<int> labels(ctx, {{shape[0], shape[2]}}, classes);
    const auto add = [&] { accumulator.AddClassification(logits, labels, {.axis = 1}); };
    ctx.ReleaseScratch();
    const wk::CallPlan plan = ctx.DryRun(add);
    ctx.ReserveScratch(plan.scratch_bytes);
    add();
    EXPECT_EQ(ctx.ScratchBytes(), plan.scratch_bytes);
    add_reference(expected, values, classes, shape[1], shape[2]);
    const Metrics got = accumulator.Read();
    EXPECT_EQ(got.samples, expected.samples);
    EXPECT_EQ(got.correct, expected.correct);
    EXPECT_NEAR(got.cross_entropy / expected.cross_entropy, 1, 1e-6);
  }
  accumulator.Reset();
  EXPECT_EQ(accumulator.Read(), Metrics{});
}

TEST(Metrics, BadLabelsAreSeen) {
  wk::Context ctx;
  wk::MetricsAccumulator accumulator{ctx};
  const GuardedTensor<float> logits(ctx, {{2, 2}}, {0, 1, 3, 2});
  EXPECT_EQ(
      error_of([&] { accumulator.AddClassification(logits, GuardedTensor<int>(ctx, {{3}})); }),
      "AddClassification: labels has lengths {3}, but one element for each row of logits {2, 2} "
      "gives {2} or {2, 1}");
  accumulator.AddClassification(logits, GuardedTensor<int>(ctx, {{2}}, {1, 2}));
  const Metrics got = accumulator.Read();
  EXPECT_EQ(got.Accuracy(), 0.5);
  EXPECT_TRUE(std::isnan(got.cross_entropy));
}

TEST(Metrics, RegressionReplaysInAGraphOnReservedScratch) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  wk::MetricsAccumulator accumulator{ctx};
  const auto got = random_values<wk::bhalf_t>(7007, 3, -2, 2);
  const auto wanted = random_values<float>(7007, 4, -2, 2);
  const GuardedTensor<wk::bhalf_t> predictions(ctx, {{1001, 7}}, got);
  const GuardedTensor<float> targets(ctx, {{1001, 7}, {1, 1003}}, wanted);
  const auto add = [&] { accumulator.AddRegression(predictions, targets); };
  const std::size_t scratch_bytes = ctx.DryRun(add).scratch_bytes;
  EXPECT_GT(scratch_bytes, 0U);
  ctx.ReserveScratch(scratch_bytes);
  const wk::Graph graph(ctx, add);
  EXPECT_EQ(ctx.ScratchBytes(), scratch_bytes);
  graph.Launch();
  graph.Launch();
  long double squared = 0;
  long double absolute = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    squared += std::pow(widen(got[i]) - wanted[i], 2);
    absolute += std::abs(widen(got[i]) - wanted[i]);
  }
  const Metrics sum = accumulator.Read();
  EXPECT_EQ(sum.samples, 2002);
  EXPECT_NEAR(sum.squared_error / squared, 2, 1e-13);
  EXPECT_NEAR(sum.absolute_error / absolute, 2, 1e-13);
}

}  // namespace
}  // namespace wavekit_test
