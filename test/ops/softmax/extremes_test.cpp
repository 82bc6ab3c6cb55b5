// Offsets and factors that a rounded intermediate would lose.
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "ops/softmax/trial.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"

namespace wavekit_test {
namespace {

TEST(SoftmaxExtremes, ASharedOffsetLeavesTheSmoothedLossAlone) {
  wk::Context ctx;
  for (const double offset : {1e9, -3e4, 1e30}) {
    for (Trial trial :
         {Trial{{3, 7}}, Trial{{3, 3001}}, Trial{{301, 67}, {0}}, Trial{{2, 20011}}}) {
      trial.smoothing = 0.1;
      trial.values = random_values<double>(product(trial.lengths), 5, offset - 10, offset + 10);
      EXPECT_TRUE(CrossEntropy<float>::Check(ctx, trial));
      trial.tuning = kCramped;
      EXPECT_TRUE(CrossEntropy<float>::Check(ctx, trial));
    }
  }
}

TEST(SoftmaxExtremes, ALossIsRightWhereADifferenceOfLogitsOverflows) {
  wk::Context ctx;
  EXPECT_TRUE(CrossEntropy<float>::Check(
      ctx, {.lengths = {1, 2}, .smoothing = 0.1, .values = {3e38, -3e38}, .labels = {0}}));
  EXPECT_TRUE(CrossEntropy<float>::Check(
      ctx, {.lengths = {1, 2}, .smoothing = 0.9, .values = {3e38, -3e38}, .labels = {1}}));
}

TEST(SoftmaxExtremes, AScaleMayBeOutsideTheRangeOfFloat) {
  wk::Context ctx;
  for (const bool log : {false, true}) {
    const auto check = [&](double scale, double low, double high) {
      for (const std::int64_t length : {2, 3001}) {
        Trial trial{.lengths = {length}, .log = log, .scale = scale};
        trial.values = random_values<double>(length, 6, low, high);
        trial.values[0] = low;
        trial.values[1] = high;
        EXPECT_TRUE(Forward<float>::Check(ctx, trial));
      }
    };
    check(1e-40, -FLT_MAX, 0);
    check(-1e-38, -FLT_MAX, FLT_MAX);
    check(1e-300, -FLT_MAX, FLT_MAX);
    check(1e40, -1e-39, 0);
    check(-1e44, 0, 1e-43);
    check(1e40, 1, 1.001);
    check(1e40, 1e30, 3e38);
    check(1e39, 0x1p61 - 0x1p38, 0x1p61);
    check(1e39, 0x1p96 - 0x1p73, 0x1p96);
  }
  EXPECT_TRUE(
      Forward<double>::Check(ctx, {.lengths = {2}, .scale = 1e-310, .values = {0, -DBL_MAX}}));
  EXPECT_TRUE(
      Backward<float>::Check(ctx, {.lengths = {3}, .scale = 1e40, .values = {1e-3, 1e-4, 0}}));
}

TEST(SoftmaxExtremes, ATinyScaleKeepsTheDigitsOfAGradient) {
  wk::Context ctx;
  const GuardedTensor<float> y{ctx, {{2}}, {0.5, 0.5}};
  const GuardedTensor<float> dy{ctx, {{2}}, {0x1p100F, 0}};
  const GuardedTensor<float> dx{ctx, {{2}}};
  Backward<float>::Call(ctx, y.View(), dy.View(), dx.View(), {.scale = 1e-50});
  EXPECT_FLOAT_EQ(dx.Get()[0], 0x1p98 * 1e-50);
}

TEST(SoftmaxExtremes, AFactorOfTheResultMustFitItsType) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{2}}, {0, 0}};
  const GuardedTensor<float> y{ctx, {{2}}};
  const auto error = [&](const wk::SoftmaxOptions& options) {
    return error_of([&] { Forward<float>::Call(ctx, x.View(), y.View(), options); });
  };
  EXPECT_EQ(error({.alpha = 1e39}),
            "softmax: alpha = 1e+39 is too large for float, in which this call computes");
  EXPECT_EQ(error({.beta = kNan}), "softmax: beta is NaN");
  EXPECT_TRUE(y.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
