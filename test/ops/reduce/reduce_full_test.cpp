// Every operator on every type, and every length up to 4100.
#include <gtest/gtest.h>

#include "ops/reduce/call_definition.hpp"
#include "ops/reduce/check.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;

template <class T>
class ReduceFull : public ::testing::Test {};

using AllTypes =
    ::testing::Types<double, float, wk::half_t, wk::bhalf_t, wk::f8_t, wk::bf8_t, wk::f8_fnuz_t,
                     wk::bf8_fnuz_t, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                     std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(ReduceFull, AllTypes);

// Floats keep their type. Integers give one that holds their sums.
template <class X>
using Result = std::conditional_t<std::is_integral_v<X>, std::int64_t, X>;

TYPED_TEST(ReduceFull, EachOperator) {
  using X = TypeParam;
  using Y = Result<X>;
  wk::Context ctx;
  for (ReduceCase test : {ReduceCase{{{3, 2003}, {}, 1}, {1}}, ReduceCase{{{600, 7}}, {1}},
                          ReduceCase{{{301, 37}, {}, 3}, {0}}, ReduceCase{{{40, 9, 5}}, {0, 2}}}) {
    for (const Tuning& tuning : kTunings) {
      test.tuning = tuning;
      for (const auto& reduce :
           {kReduce<ADD, X, Y>, kReduce<AVG, X, Y>, kReduce<NORM1, X, Y>, kReduce<NORM2, X, Y>,
            kReduce<MIN, X, Y>, kReduce<MAX, X, Y>, kReduce<AMAX, X, Y>}) {
        EXPECT_TRUE(reduces(ctx, reduce, test));
      }
      // Few enough factors differ from 1 for an integer's product to fit.
      std::vector<X> factors(product(test.x.lengths), 1);
      for (std::size_t i = 0; i < factors.size(); i += 101) factors[i] = i % 2 == 0 ? 2 : 3;
      EXPECT_TRUE(reduces(ctx, kReduce<MUL, X, Y>, test, factors));
    }
  }
}

TYPED_TEST(ReduceFull, TheEndsOfTheRange) {
  using X = TypeParam;
  using Limits = wk::NumericLimits<X>;
  wk::Context ctx;
  for (const X end : {Limits::Lowest(), Limits::Max(), Limits::QuietNaN(), X{0}}) {
    for (const bool skips_nan : {false, true}) {
      std::vector<X> values(3 * 77, end);
      values[0] = Limits::QuietNaN();
      const ReduceCase test{{{3, 77}, {}, 1}, {1}, skips_nan, Tuning::Of<UnsplitPolicy>()};
      for (const auto& reduce :
           {kReduce<MIN, X, double>, kReduce<MAX, X, double>, kReduce<AMAX, X, double>}) {
        EXPECT_TRUE(reduces(ctx, reduce, test, values));
      }
      EXPECT_TRUE(reduces(ctx, kReduce<MAX, X>, test, values));
      EXPECT_TRUE(reduces(ctx, kReduce<MIN, X>, test, values));
    }
  }
}

TEST(ReduceFullViews, AnOperatorOverNoIntegersGivesTheirOwnLimit) {
  wk::Context ctx;
  const GuardedTensor<int> x{ctx, {{2, 0}}};
  const GuardedTensor<int> y{ctx, {{2}}};
  wk::reduce_tensor(ctx, x, y, wk::reduce::Max{}, {.axes = {1}});
  EXPECT_EQ(y.Get(), std::vector(2, INT32_MIN));
}

TEST(ReduceFullViews, Booleans) {
  wk::Context ctx;
  std::vector<std::uint8_t> flags(3 * 300, 0);
  flags[301] = flags[555] = 1;
  std::fill(flags.begin() + 600, flags.end(), 1);
  const GuardedTensor<std::uint8_t> bytes{ctx, {{3, 300}, {}, 1}, flags};
  const auto x = wk::make_tensor_view(reinterpret_cast<const bool*>(bytes.Data()), {3, 300});
  const GuardedTensor<int> y{ctx, {{3}}};
  const GuardedTensor<int> indices{ctx, {{3}}};
  wk::reduce_tensor<ADD>(ctx, x, y, {.axes = {1}});
  EXPECT_EQ(y.Get(), (std::vector{0, 2, 300}));
  wk::reduce_tensor<MAX>(ctx, x, y, indices, {.axes = {1}});
  EXPECT_EQ(y.Get(), (std::vector{0, 1, 1}));
  EXPECT_EQ(indices.Get(), (std::vector{0, 1, 0}));
  wk::reduce_tensor<MIN>(ctx, x, y, indices, {.axes = {1}});
  EXPECT_EQ(y.Get(), (std::vector{0, 0, 1}));
  EXPECT_EQ(indices.Get(), (std::vector{0, 0, 0}));
  wk::reduce_tensor(ctx, x, y, wk::reduce::Max{}, {.axes = {1}});
  EXPECT_EQ(y.Get(), (std::vector{0, 1, 1}));
}

struct CountFromOne {
  WAVEKIT_DEVICE void operator()(int& y, std::int64_t x) const { y = static_cast<int>(x) + 1; }
};

TEST(ReduceFullViews, PaddingReadsAsZeroAndIndicesMayBeTransformed) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{50, 70}}, std::vector<float>(50 * 70, -1)};
  const auto axes = wk::make_tuple(wk::Sequence<0>{}, wk::Sequence<1>{});
  const auto padded = wk::make_tensor_view(
      x.Data(),
      wk::transform_tensor_descriptor(
          wk::make_naive_tensor_descriptor_packed(wk::make_tuple(50, 70)),
          wk::make_tuple(wk::make_pad_transform(50, 0, 1), wk::make_pad_transform(70, 0, 3)), axes,
          axes));
  for (const int axis : {0, 1}) {
    const std::int64_t count = axis == 0 ? 73 : 51;
    const GuardedTensor<float> y{ctx, {{count}}};
    const GuardedTensor<int> indices{ctx, {{count}}};
    wk::reduce_tensor<MAX, EagerPolicy>(
        ctx, padded, y, wk::transform_output(indices, CountFromOne{}), {.axes = {axis}});
    std::vector<int> expected(axis == 0 ? 70 : 50, axis == 0 ? 51 : 71);
    expected.resize(count, 1);
    EXPECT_EQ(y.Get(), std::vector<float>(count, 0));
    EXPECT_EQ(indices.Get(), expected);
  }
}

TEST(ReduceFullLengths, EveryLength) {
  wk::Context ctx;
  for (int length = 1; length <= 4100; ++length) {
    ASSERT_TRUE(reduces(ctx, kReduce<MAX, wk::half_t>, {{{3, length}, {}, length % 8}, {1}}));
    ASSERT_TRUE(reduces(ctx, kReduce<ADD, float>, {{{length, 3}, {}, length % 4}, {0}}));
    ASSERT_TRUE(reduces(ctx, kReduce<ADD, float>, {{{3, length}}, {0}}));
  }
}

}  // namespace
}  // namespace wavekit_test
