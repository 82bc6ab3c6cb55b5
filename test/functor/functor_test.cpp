#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <random>
#include <type_traits>

#include "wavekit/functor/reduction_mapping.hpp"

namespace {

using namespace wavekit;
using namespace wavekit::tensor_operation::element_wise;
using enum ReduceTensorOp;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Reduces in two stages, as blocks do: each element by itself, then the partial results.
template <ReduceTensorOp Op, class Partial, class T>
T staged(std::initializer_list<T> values) {
  using Combine = typename reduce_binary_operator<Op>::opType;
  const auto length = static_cast<long_index_t>(values.size());
  const auto [first_in, first_out] =
      reduce_unary_operator<Op, true, false>::GetElementwiseOperator(length);
  const auto [last_in, last_out] =
      reduce_unary_operator<Op, false, true>::GetElementwiseOperator(length);
  auto total = Combine::template GetIdentityValue<Partial>();
  for (const T value : values) {
    Partial partial{};
    first_in(partial, value);
    first_out(partial, partial);
    last_in(partial, partial);
    Combine{}(total, partial);
  }
  T result{};
  last_out(result, total);
  return result;
}

template <class Y, class Functor, class X>
constexpr Y result_of(Functor functor, X x) {
  Y y{};
  functor(y, x);
  return y;
}

static_assert(reduce_binary_operator<AMAX>::indexable && !reduce_binary_operator<NORM1>::indexable);
static_assert(std::is_same_v<reduce_unary_operator<NORM2, false, false>::InElementwiseOperation,
                             PassThrough>);
static_assert(reduce::Max::GetIdentityValue<half_t>() == -kInfinity);
static_assert(reduce::Max::GetIdentityValue<f8_t>() == -448);
static_assert(reduce::Min::GetIdentityValue<std::int16_t>() == INT16_MAX);
static_assert(result_of<std::uint64_t>(UnaryAbs{}, INT64_MIN) == 1ULL << 63);
static_assert(result_of<std::int64_t>(UnarySquare{}, INT32_MIN) == 1LL << 62);
static_assert(result_of<bf8_t>(UnaryAbs{}, NumericLimits<bf8_t>::NegativeInfinity()) == kInfinity);
static_assert(is_nan(result_of<f8_fnuz_t>(UnaryAbs{}, NumericLimits<f8_fnuz_t>::QuietNaN())));
static_assert(result_of<half_t>(UnarySqrt{}, 6.25F) == 2.5F &&
              result_of<int>(UnarySqrt{}, 26) == 5);
static_assert(result_of<int>(UnaryDivide{2}, -7) == -3 &&
              result_of<float>(UnaryDivide{2}, -7) == -3.5);
static_assert(result_of<double>(UnaryDivide{1LL << 40}, 0x1p41) == 2);
static_assert(result_of<int>(UnaryDivide{0}, 0) == 0);

TEST(Mapping, GivesEachReduction) {
  const std::initializer_list<float> values{2, -10, 11};
  EXPECT_EQ((staged<ADD, float>(values)), 3);
  EXPECT_EQ((staged<MUL, float>(values)), -220);
  EXPECT_EQ((staged<MIN, float>(values)), -10);
  EXPECT_EQ((staged<MAX, float>(values)), 11);
  EXPECT_EQ((staged<AMAX, float>({2.0F, -10.0F})), 10);
  EXPECT_EQ((staged<AVG, float>(values)), 1);
  EXPECT_EQ((staged<NORM1, float>(values)), 23);
  EXPECT_EQ((staged<NORM2, float>(values)), 15);
}

TEST(Mapping, HasTrueIdentities) {
  EXPECT_EQ((staged<MAX, float>({-kInfinity, -kInfinity})), -kInfinity);
  EXPECT_EQ((staged<MIN, float>({kInfinity})), kInfinity);
  EXPECT_TRUE(std::isnan(staged<AVG, double, float>({})));
  EXPECT_TRUE(std::isnan(staged<AVG, ScaledDouble, double>({})));
}

TEST(Mapping, WidePartialsKeepTheRange) {
  EXPECT_FLOAT_EQ((staged<NORM2, double>({3e20F, 4e20F})), 5e20F);
  EXPECT_FLOAT_EQ((staged<NORM2, double>({3e-30F, 4e-30F})), 5e-30F);
  EXPECT_FLOAT_EQ((staged<AVG, double>({3e38F, 3e38F, 3e38F})), 3e38F);
  EXPECT_DOUBLE_EQ((staged<NORM2, ScaledDouble>({3e300, 0.0, -4e300, 1e-300})), 5e300);
  EXPECT_EQ((staged<NORM2, ScaledDouble>({0x3p-1074, 0x4p-1074})), 0x5p-1074);
  EXPECT_DOUBLE_EQ((staged<AVG, ScaledDouble>({1.5e308, 1.5e308, 1.5e308})), 1.5e308);
  EXPECT_EQ((staged<NORM1, ScaledDouble>({-1e308, 1e308})), kInfinity);
  EXPECT_EQ((staged<NORM2, ScaledDouble>({1e300, double{-kInfinity}})), kInfinity);
  EXPECT_EQ((staged<MAX, ScaledDouble>({-2e300, -1e-300, -3.0})), -1e-300);
}

TEST(Mapping, IntegersWrap) {
  EXPECT_EQ((staged<ADD, std::int64_t, std::int64_t>({INT64_MAX, 1})), INT64_MIN);
  EXPECT_EQ((staged<MUL, std::uint16_t, std::uint16_t>({65535, 65535})), 1);
  EXPECT_EQ((staged<AVG, std::int64_t>({INT32_MAX, INT32_MAX})), INT32_MAX);
}

TEST(Extreme, ReportsOnlyAStrictImprovement) {
  float best = -0.0F;
  bool changed = false;
  for (const float x : {0.0F, -1.0F, std::nanf("")}) reduce::Max{}(best, x, changed);
  EXPECT_TRUE(!changed && best == 0 && std::signbit(best));
  reduce::Min{}(best, -1, changed);
  EXPECT_TRUE(changed && best == -1);
}

TEST(ScaledDouble, RoundsLikeADoubleAtAnyScale) {
  std::mt19937 random(1);
  const auto draw = [&] {
    const double fraction = (static_cast<double>(random()) / 3e9) - 0.7;
    return std::ldexp(fraction, static_cast<int>(random() % 140) - 70);
  };
  for (int trial = 0; trial < 10000; ++trial) {
    const double x = draw();
    const double y = draw();
    const ScaledDouble huge_x{x, 5000};
    const ScaledDouble huge_y{y, 5000};
    ASSERT_TRUE(huge_x + huge_y == ScaledDouble(x + y, 5000)) << x << ' ' << y;
    ASSERT_TRUE(huge_x * huge_y == ScaledDouble(x * y, 10000)) << x << ' ' << y;
    ASSERT_EQ(static_cast<double>(huge_x / huge_y), x / y);
    ASSERT_EQ(huge_x < huge_y, x < y);
    ASSERT_EQ(static_cast<double>(ScaledDouble(x, -1040)), std::ldexp(x, -1040));
  }
}

}  // namespace
