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
