#include "wavekit/softmax_topk.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "ops/topk/calls.hpp"
#include "ops/topk/check.hpp"
#include "support/test_context.hpp"

namespace wavekit_test {
namespace {

using Regime = wk::TopkRegime;

void check_softmax_topk(wk::Context& ctx, const TopkCase& c, wk::SoftmaxTopkOptions options) {
  SCOPED_TRACE(::testing::Message() << c << ", scale " << options.scale);
  const Rows in{c.x.lengths, {c.axis}};
  const std::vector<wk::half_t> data = values_of<wk::half_t>(patterned_rows(in, c.seed));
  const GuardedTensor<wk::half_t> x{ctx, c.x, data};
  const GuardedTensor<float> values{ctx, {c.OutputLengths()}};
  const GuardedTensor<std::int64_t> indices{ctx, {c.OutputLengths()}};
  const GuardedTensor<int> lengths{ctx, {{std::ssize(c.row_lengths)}}, c.row_lengths};
  options.axis = c.axis;
  options.row_lengths = c.row_lengths.empty() ? nullptr : lengths.Data();
  SoftmaxTopkOf<wk::half_t, std::int64_t>::Call(ctx, x.View(), values.View(), indices.View(),
                                                options, c.tuning);
  EXPECT_TRUE(are_the_likeliest(c, options, data, values.Get(), indices.Get()));
}

TEST(SoftmaxTopk, MatchesASoftmaxThenATopkInEachRegime) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (int regime = 1; regime <= static_cast<int>(Regime::kRadix); ++regime) {
      const wk::detail::TopkTuning tuning{.regime = static_cast<Regime>(regime), .block_size = 64};
      const int n =
          tuning.regime == Regime::kTiny ? 29 : (tuning.regime == Regime::kLanes ? 333 : 4501);
      const std::vector<int> lengths{n, 0, 3, n - 9, n / 2};
      check_softmax_topk(ctx, {.x = {{10, n}}, .k = 6, .tuning = tuning}, {.scale = 0.07});
      check_softmax_topk(
          ctx, {.x = {{5, n}}, .k = 7, .row_lengths = lengths, .tuning = tuning, .seed = 7},
          {.scale = -0.05, .renormalize = true});
      check_softmax_topk(
          ctx, {.x = {{n, 5}}, .k = 4, .axis = 0, .row_lengths = lengths, .tuning = tuning},
          {.scale = 2, .log = true});
    }
  });
}

TEST(SoftmaxTopk, IsUniformAtScaleZeroAndRefusesAScaleThatIsNotFinite) {
  wk::Context ctx;
  check_softmax_topk(ctx, {.x = {{3, 50}}, .k = 4}, {.scale = 0});
  EXPECT_EQ(error_of([&] { check_softmax_topk(ctx, {.x = {{1, 5}}, .k = 1}, {.scale = kInf}); }),
            "softmax_topk: scale = inf is not finite");
}

TEST(SoftmaxTopk, StaysAccurateWhenAThreadSumsManyElements) {
  wk::Context ctx;
  constexpr int kLength = 1'000'000;
  std::vector<wk::half_t> column(kLength, 0);
  std::fill_n(column.begin(), 1024, 1);
  wk::DeviceTensor<wk::half_t, 1> memory{ctx, {kLength}};
  memory.CopyFrom(column);
  const auto reversed =
      wk::make_tensor_view(memory.Data() + kLength - 1, Extents{kLength}, Extents{-1});
  const GuardedTensor<float> value{ctx, {{1}}};
  const GuardedTensor<int> index{ctx, {{1}}};
  SoftmaxTopkOf<wk::half_t, int>::Call(ctx, reversed, value.View(), index.View(), {},
                                       {.block_size = 32});
  EXPECT_NEAR(value.Get()[0] * (1024 + (kLength - 1024) / std::exp(1.0)), 1, 1e-6);
  EXPECT_EQ(index.Get()[0], kLength - 1024);
}

// Compares with central differences of the reference, whose winners don't move.
void check_gradient(wk::Context& ctx, const TopkCase& c, wk::SoftmaxTopkBackwardOptions options) {
  SCOPED_TRACE(::testing::Message() << c << ", " << options.renormalize << options.log);
  const wk::SoftmaxTopkOptions forward{c.axis, options.scale, options.renormalize, options.log};
  const Rows in{c.x.lengths, {c.axis}};
  const Rows out{c.OutputLengths(), {c.axis}};
  const std::vector<double> data = random_values<double>(product(c.x.lengths), 1, -3, 3);
  const std::vector<double> prior = random_values<double>(data.size(), 2, -1, 1);
  const std::vector<double> weights = random_values<double>(product(c.OutputLengths()), 3, -1, 1);
  std::vector<int> positions(weights.size(), -1);
  std::vector<long double> expected(prior.begin(), prior.end());
  if (!options.accumulate) expected.assign(prior.size(), 0);
  for (std::size_t row = 0; row < in.starts.size(); ++row) {
    std::vector<long double> prefix = c.Prefix(data, in, row);
    const Extents best = reference_winners(prefix, c.k, options.scale);
    for (std::size_t i = 0; i < best.size(); ++i)
      positions[out.starts[row] + out.steps[i]] = best[i];
    const auto loss_with = [&](std::size_t position, long double change) {
      std::vector<long double> moved = prefix;
      moved[position] += change;
      const std::vector<long double> scores = reference_scores(moved, best, forward);
      long double loss = 0;
      for (std::size_t i = 0; i < best.size(); ++i)
        loss += scores[i] * weights[out.starts[row] + out.steps[i]];
      return loss;
    };
    for (std::size_t i = 0; i < prefix.size(); ++i) {
      expected[in.starts[row] + in.steps[i]] +=
          (loss_with(i, 1e-6L) - loss_with(i, -1e-6L)) / 2e-6L;
    }
  }

  const GuardedTensor<double> x{ctx, c.x, data};
  const GuardedTensor<int> indices{ctx, {c.OutputLengths()}, positions};
  const GuardedTensor<double> dvalues{ctx, {c.OutputLengths()}, weights};
  const GuardedTensor<int> lengths{ctx, {{std::ssize(c.row_lengths)}}, c.row_lengths};
  GuardedTensor<double> dx{ctx, {c.x.lengths}};
  if (options.accumulate) dx.Set(prior);
  options.axis = c.axis;
  options.row_lengths = c.row_lengths.empty() ? nullptr : lengths.Data();
  wk::softmax_topk_backward(ctx, x, indices, dvalues, dx, options);
  const std::vector<double> found = dx.Get();
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 1e-9) << i;
}

TEST(SoftmaxTopkBackward, MatchesFiniteDifferences) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const bool renormalize : {false, true}) {
      for (const bool log : {false, true}) {
        check_gradient(ctx, {.x = {{70, 19}}, .k = 3}, {.renormalize = renormalize, .log = log});
        check_gradient(ctx, {.x = {{530, 3}}, .k = 5, .axis = 0, .row_lengths = {2, 400, 0}},
                       {.scale = -0.7, .renormalize = renormalize, .log = log, .accumulate = true});
      }
    }
    check_gradient(ctx, {.x = {{2, 5}}, .k = 0}, {});
    check_gradient(ctx, {.x = {{0, 5}}, .k = 2}, {});
  });
}

}  // namespace
}  // namespace wavekit_test
