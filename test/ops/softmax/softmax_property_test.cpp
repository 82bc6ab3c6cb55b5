#include <rapidcheck.h>

#include <algorithm>
#include <numeric>

#include "ops/softmax/trial.hpp"
#include "support/values.hpp"

namespace wavekit_test {
namespace {

// Packed half of the time, and otherwise with its axes in any order, gaps and reversals.
Spot random_spot(Random& random, const Extents& lengths) {
  Spot spot{{}, static_cast<int>(random.Between(0, 1) * random.Between(0, 17))};
  if (random.Between(0, 1) == 0) return spot;
  std::vector<std::size_t> order(lengths.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (random.Between(0, 2) == 0)
    std::swap(order.front(), order[random.Between(0, std::ssize(order) - 1)]);
  spot.strides.resize(lengths.size());
  std::int64_t stride = random.Between(0, 7) == 0 ? 2 : 1;
  for (const std::size_t axis : order) {
    spot.strides[axis] = random.Between(0, 7) == 0 ? -stride : stride;
    stride = stride * lengths[axis] + random.Between(0, 1) * random.Between(0, 8);
  }
  return spot;
}

engine::Tuning random_tuning(Random& random) {
  const auto power = [&](int most) { return 1 << random.Between(0, most); };
  return {32 * power(3), 32 * power(4), 32 * power(5), static_cast<int>(random.Between(1, 5)),
          power(2),      power(9),      power(11),     power(9),
          power(9),      power(8),      power(9)};
}

Trial random_trial(std::uint64_t seed, bool one_axis) {
  Random random{seed};
  Trial trial{Extents(random.Between(1, 4))};
  double spare = 30000;
  for (std::int64_t& length : trial.lengths) {
    length = std::lround(std::pow(std::max(spare, 1.0), random.Uniform(0, 1)));
    if (length > 16 && random.Between(0, 1) == 0) length -= length % 16;
    spare /= static_cast<double>(length);
  }
  const auto any_axis = [&] {
    return static_cast<int>(random.Between(0, std::ssize(trial.lengths) - 1));
  };
  std::swap(trial.lengths.front(), trial.lengths[any_axis()]);
  trial.axes = {any_axis()};
  if (const int other = any_axis(); !one_axis && other < trial.axes[0]) trial.axes.push_back(other);
  trial.input = random_spot(random, trial.lengths);
  if (random.Between(0, 3) == 0) trial.output = random_spot(random, trial.lengths);
  if (random.Between(0, 3) == 0) trial.gradient = random_spot(random, trial.lengths);
  trial.log = random.Between(0, 1) == 0;
  trial.in_place = random.Between(0, 3) == 0;
  trial.loss_only = random.Between(0, 3) == 0;
  trial.scale = random.Uniform(-1, 1);
  trial.alpha = random.Uniform(-2, 2);
  trial.beta = random.Between(0, 2) == 0 ? 0.5 : 0;
  trial.smoothing = random.Between(0, 1) == 0 ? 0.3 : 0;
  if (random.Between(0, 2) > 0) trial.tuning = random_tuning(random);
  return trial;
}

void check_any_layout(Checker check, bool one_axis = false) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.disableShrinking = true;
  parameters.maxSuccess = 100;
  const auto result = rc::detail::checkTestable(
      [&] {
        const auto seed = *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>());
        wk::Context ctx{nullptr, {.limits = {.multiprocessors = 1 + seed % 8}}};
        const testing::AssertionResult outcome = check(ctx, random_trial(seed, one_axis));
        EXPECT_TRUE(outcome) << "seed " << seed;
        RC_ASSERT(static_cast<bool>(outcome));
      },
      rc::detail::TestMetadata{}, parameters);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>());
}

TEST(SoftmaxProperty, Float) { check_any_layout(Forward<float>::Check); }
TEST(SoftmaxProperty, Bfloat) { check_any_layout(Forward<wk::bhalf_t>::Check); }
TEST(SoftmaxProperty, Double) { check_any_layout(Forward<double>::Check); }
TEST(SoftmaxProperty, MixedTypes) { check_any_layout(Forward<wk::f8_t, wk::half_t>::Check); }
TEST(SoftmaxProperty, Backward) { check_any_layout(Backward<float>::Check); }
TEST(SoftmaxProperty, CrossEntropy) { check_any_layout(CrossEntropy<float>::Check, true); }

}  // namespace
}  // namespace wavekit_test
