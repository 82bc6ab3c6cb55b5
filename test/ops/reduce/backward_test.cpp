// Gradients against finite differences of the reference, and PyTorch's rules where there are none.
#include <gtest/gtest.h>

#include "ops/reduce/check.hpp"
#include "wavekit/reduce.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;
using Doubles = std::vector<double>;

struct Gradient {
  Placement x;
  std::vector<int> axes;
  bool accumulate = false;
};

constexpr double kPrior = 0.25;

// `dy` has the lengths that drop the axes, and y the lengths that keep them.
template <Op Which, class T = double, class Policy = wk::ReducePolicy>
std::vector<T> gradient(const Gradient& test, const std::vector<T>& x_values,
                        const std::vector<T>& dy_values) {
  wk::Context ctx;
  const Rows rows{test.x.lengths, test.axes};
  std::vector<T> y_values;
  for (const std::int64_t start : rows.starts) {
    std::vector<long double> row;
    for (const std::int64_t step : rows.steps) row.push_back(widen(x_values[start + step]));
    y_values.push_back(
        wk::type_convert<T>(static_cast<double>(reference_reduction(Which, row).value)));
  }
  Extents dropped;
  for (int axis = 0; axis < std::ssize(test.x.lengths); ++axis) {
    if (std::ranges::count(test.axes, axis) == 0) dropped.push_back(test.x.lengths[axis]);
  }
  const GuardedTensor<T> x{ctx, test.x, x_values};
  const GuardedTensor<T> y{ctx, {reduced_lengths(test.x.lengths, test.axes)}, y_values};
  const GuardedTensor<T> dy{ctx, {dropped, {}, 1}, dy_values};
  GuardedTensor<T> dx{ctx, {test.x.lengths}};
  if (test.accumulate) dx.Set(std::vector<T>(x_values.size(), kPrior));
  wk::reduce_tensor_backward<Which, Policy>(ctx, x, y, dy, dx,
                                            {.axes = test.axes, .accumulate = test.accumulate});
  return dx.Get();
}

template <Op Which>
void expect_finite_differences() {
  const Gradient tests[] = {{{{5, 12}}, {1}},
                            {{{70, 3}, {}, 1}, {0}, true},
                            {{{3, 5, 4}}, {0, 2}},
                            {{{4, 3, 5}, {1, 20, -4}}, {1}, true},
                            {{{2, 301}}, {0, 1}},
                            {{{4, 6, 3}}, {1}, true},
                            {{{2, 3, 2, 3}}, {0, 2}},
                            {{{7, 5}}, {1}},
                            {{{3, 2}}, {}}};
  for (const Gradient& test : tests) {
    const Rows rows{test.x.lengths, test.axes};
    // Distinct magnitudes near 1 that stay apart, and keep their signs, within a step.
    Doubles x(product(test.x.lengths));
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = (i % 3 == 0 ? -1 : 1) * (0.7 + static_cast<double>(i * 337 % 607) / 1000);
    }
    const Doubles dy = random_values<double>(rows.starts.size(), 2, -2, 2);
    const Doubles dx = gradient<Which, double, EagerPolicy>(test, x, dy);

    for (std::size_t i = 0; i < rows.starts.size(); ++i) {
      std::vector<long double> row;
      for (const std::int64_t step : rows.steps) row.push_back(x[rows.starts[i] + step]);
      for (std::size_t j = 0; j < row.size(); ++j) {
        constexpr long double kStep = 1e-6L;
        const auto moved_by = [&](long double step) {
          std::vector<long double> moved = row;
          moved[j] += step;
          return reference_reduction(Which, moved).value;
        };
        const auto expected =
            static_cast<double>(dy[i] * (moved_by(kStep) - moved_by(-kStep)) / (2 * kStep));
        ASSERT_NEAR(dx[rows.starts[i] + rows.steps[j]], expected + (test.accumulate ? kPrior : 0),
                    1e-8 * std::fabs(expected) + (Which == MUL ? 1e-15 : 1e-9))
            << test.x << ", row " << i << ", element " << j;
      }
    }
  }
}

TEST(ReduceBackward, Add) { expect_finite_differences<ADD>(); }
TEST(ReduceBackward, Mul) { expect_finite_differences<MUL>(); }
TEST(ReduceBackward, Min) { expect_finite_differences<MIN>(); }
TEST(ReduceBackward, Max) { expect_finite_differences<MAX>(); }
TEST(ReduceBackward, AMax) { expect_finite_differences<AMAX>(); }
TEST(ReduceBackward, Avg) { expect_finite_differences<AVG>(); }
TEST(ReduceBackward, Norm1) { expect_finite_differences<NORM1>(); }
TEST(ReduceBackward, Norm2) { expect_finite_differences<NORM2>(); }

TEST(ReduceBackward, ProductsWithZeros) {
  const Gradient rows{{{3, 3}}, {1}};
  EXPECT_EQ(gradient<MUL>(rows, Doubles{2, 3, 4, 2, 0, 4, 0, 5, 0}, {1, 10, 100}),
            (Doubles{12, 8, 6, 0, 80, 0, 0, 0, 0}));
  // The whole product underflows, but that of the others doesn't.
  EXPECT_EQ(gradient<MUL>({{{2}}, {0}}, Doubles{0x1p-600, 0x1p-700}, {1}),
            (Doubles{0x1p-700, 0x1p-600}));
}

TEST(ReduceBackward, TiesShare) {
  const Gradient rows{{{2, 4}}, {1}};
  EXPECT_EQ(gradient<MAX>(rows, Doubles{1, 7, 7, 2, -0.0, -1, 0, 0}, {4, 6}),
            (Doubles{0, 2, 2, 0, 2, 0, 2, 2}));
  EXPECT_EQ(gradient<AMAX>(rows, Doubles{-3, 3, 1, 0, 0, 0, 0, 0}, {4, 6}),
            (Doubles{-2, 2, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(gradient<MIN>({{{2}}, {0}}, Doubles{kInf, kInf}, {1}), (Doubles{0.5, 0.5}));
  const Doubles many =
      gradient<MAX, double, EagerPolicy>({{{4096}}, {0}}, Doubles(4096, 1), {8192});
  EXPECT_EQ(many, Doubles(4096, 2));
}

TEST(ReduceBackward, NanStaysInItsRow) {
  const Doubles dx = gradient<MAX>({{{2, 2}}, {1}}, Doubles{1, kNan, 3, 4}, {1, 1});
  EXPECT_TRUE(std::isnan(dx[0]) && std::isnan(dx[1]));
  EXPECT_EQ(Doubles(dx.begin() + 2, dx.end()), (Doubles{0, 1}));
}

TEST(ReduceBackward, NormsAtZeroAndAtTheEndsOfTheRange) {
  const Gradient rows{{{2, 2}}, {1}};
  EXPECT_EQ(gradient<NORM1>(rows, Doubles{0, -2, 3, 0}, {5, 7}), (Doubles{0, -5, 7, 0}));
  EXPECT_EQ(gradient<NORM2>(rows, Doubles{0, 0, 0, -5e-324}, {5, 7}), (Doubles{0, 0, 0, -7}));
}

TEST(ReduceBackward, ANormThatYCannotHold) {
  using Halves = std::vector<wk::half_t>;
  const Gradient row{{{1, 2}}, {1}};
  EXPECT_TRUE(
      same_bits(gradient<NORM2>(row, Halves{50000, 50000}, Halves{1}), Halves(2, std::sqrt(0.5))));
  for (const double x : {1.7e308, 5e-324}) {
    EXPECT_DOUBLE_EQ(gradient<NORM2>(row, Doubles{x, x}, {1})[0], std::sqrt(0.5));
  }
}

TEST(ReduceBackward, SmallFloats) {
  using wk::bhalf_t;
  const auto dx =
      gradient<MUL, bhalf_t>({{{2, 3}}, {0}}, values_of<bhalf_t>({2, 0, 0x1p-100, 3, 5, 0x1p-90}),
                             values_of<bhalf_t>({1, 2, 4}));
  EXPECT_TRUE(same_bits(dx, values_of<bhalf_t>({3, 10, 0x1p-88, 2, 0, 0x1p-98})));
}

// Vectors of dx then span several rows, and several lines or sheets of y and dy.
TEST(ReduceBackward, ShortOddInnermostAxes) {
  using wk::bhalf_t;
  for (const Gradient& test : {Gradient{{{90, 3}}, {1}}, Gradient{{{90, 3}}, {0}},
                               Gradient{{{9, 2, 3}}, {1}}, Gradient{{{9, 2, 3}}, {0, 2}}}) {
    const Rows rows{test.x.lengths, test.axes};
    const std::vector<bhalf_t> dy = random_values<bhalf_t>(rows.starts.size(), 3, -2, 2);
    const std::vector<bhalf_t> ones(product(test.x.lengths), 1);
    std::vector<bhalf_t> expected = ones;
    for (std::size_t i = 0; i < dy.size(); ++i) {
      for (const std::int64_t step : rows.steps) expected[rows.starts[i] + step] = dy[i];
    }
    EXPECT_TRUE(same_bits(gradient<MUL, bhalf_t>(test, ones, dy), expected)) << test.x;
  }
}

TEST(ReduceBackward, EmptyTensors) {
  EXPECT_TRUE(gradient<MAX>({{{2, 0}}, {1}}, Doubles{}, {1, 1}).empty());
  EXPECT_TRUE(gradient<AVG>({{{0, 2}}, {1}}, Doubles{}, {}).empty());
}

TEST(ReduceBackward, BadArguments) {
  wk::Context ctx;
  const GuardedTensor<double> x{ctx, {{2, 3}}};
  const GuardedTensor<double> y{ctx, {{2}}};
  const GuardedTensor<double> other{ctx, {{3}}};
  const auto error = [&](const auto& dy, const auto& dx) {
    return error_of([&] { wk::reduce_tensor_backward<ADD>(ctx, x, y, dy, dx, {.axes = {1}}); });
  };
  EXPECT_EQ(error(other, x),
            "reduce_tensor_backward: dy has lengths {3}, but one element for each row of x {2, 3} "
            "gives {2} or {2, 1}");
  EXPECT_EQ(error(y, other), "reduce_tensor_backward: dx has lengths {3}, but x has {2, 3}");
  EXPECT_TRUE(error(y, x).starts_with("reduce_tensor_backward: dx may overlap x"));
  EXPECT_TRUE(x.IsUntouched() && other.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
