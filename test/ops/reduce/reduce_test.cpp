// Every kernel against the reference, then the inputs that are easy to get wrong.
#include <gtest/gtest.h>

#include "ops/reduce/check.hpp"
#include "support/test_context.hpp"
#include "wavekit/runtime/graph.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;
using wk::bhalf_t;
using wk::half_t;

std::vector<ReduceCase> regimes() {
  return {
      {{{5003}, {}, 1}, {0}},                // a whole tensor
      {{{7, 1024}}, {1}},                    // aligned rows
      {{{11, 389}, {}, 3}, {1}},             // odd rows
      {{{700, 3}}, {1}},                     // short rows, several a thread
      {{{300, 13}}, {1}},                    // too long to fold singly
      {{{150, 2}, {}, 2}, {1}},              // with outputs that are not packed
      {{{41, 49}, {}, 1}, {1}},              // short rows, several threads each
      {{{300, 16}}, {1}},                    // short rows of whole vectors
      {{{90, 5}, {8, 1}}, {1}},              // padded rows
      {{{1100, 3}, {}, 2}, {0}},             // narrow columns
      {{{37, 272}}, {0}},                    // aligned columns
      {{{70, 131}, {}, 1}, {0}},             // odd columns
      {{{3, 2, 608}}, {1}},                  // short aligned columns
      {{{2, 3, 601}}, {1}},                  // short odd columns
      {{{90, 5, 6}}, {1}},                   // many small sheets
      {{{6, 5, 14, 12}}, {0, 2, 3}},         // long segments
      {{{33, 19, 7}, {}, 1}, {0, 2}},        // short segments
      {{{5, 7, 3, 64}}, {0, 2}},             // columns in segments
      {{{5, 40, 3, 7}, {}, 1}, {0, 2}},      // short rows in layers of sheets
      {{{3, 2, 3, 301}}, {0, 2}},            // and in layers of lines
      {{{70, 3, 2, 5, 3}}, {0, 2, 4}},       // all five axes of a tile
      {{{3, 21, 16, 2}}, {0, 2}},            // sheets that would share banks
      {{{35, 40, 24}}, {0, 2}},              // more of a run than a row has lanes
      {{{4, 3, 5, 2, 3, 7}}, {1, 3, 5}},     // alternating axes
      {{{2, 4, 2, 2}, {32, 4, 2, 1}}, {1}},  // strides with gaps
      {{{4, 50}, {-1, 4}}, {1}},             // negative strides
      {{{13, 70}, {-70, -1}}, {0, 1}},       //
      {{{9, 200}, {0, 1}}, {0}},             // a reduced stride of 0
      {{{9, 200}, {0, 1}}, {1}},             // a kept one
      {{{40, 21}, {1, 40}}, {0, 1}},         // indices count in the caller's order
      {{{3, 150}, {4000, 25}}, {1}},         // no two elements are close
      {{{50, 9}, {2, 1}}, {1}},              // overlapping windows
      {{{5, 3}}, {}},                        // nothing is reduced
  };
}

template <class... Reduces>
void expect_every_regime(const Reduces&... reduce) {
  wk::Context ctx;
  for (ReduceCase test : regimes()) {
    for (const Tuning& tuning : kTunings) {
      test.tuning = tuning;
      for (const auto& result : {reduces(ctx, reduce, test)...}) EXPECT_TRUE(result);
    }
  }
}

TEST(ReduceRegimes, Floats) {
  expect_every_regime(kReduce<ADD, float>, kReduce<MUL, float>, kReduce<NORM2, float>,
                      kReduce<MIN, float>);
}

TEST(ReduceRegimes, SmallFloats) {
  expect_every_regime(kReduce<AVG, half_t>, kReduce<AMAX, half_t>, kReduce<NORM1, bhalf_t, float>);
}

TEST(ReduceRegimes, Doubles) { expect_every_regime(kReduce<AVG, double>, kReduce<NORM2, double>); }

TEST(ReduceRegimes, Integers) {
  expect_every_regime(kReduce<MAX, std::int8_t>, kReduce<ADD, std::int32_t, std::int64_t>,
                      kReduce<AVG, std::int64_t>);
}

TEST(ReduceRegimes, InAnyOrderOfThreadsAndWithoutIndices) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (ReduceCase test : regimes()) {
      test.tuning = Tuning::Of<EagerPolicy>();
      test.with_indices = false;
      EXPECT_TRUE(reduces(ctx, kReduce<MAX, half_t>, test));
      EXPECT_TRUE(reduces(ctx, kReduce<AVG, float>, test));
    }
  });
}

// reduce_full_test.cpp has every length.
TEST(ReduceRegimes, LengthsAroundEachBoundary) {
  wk::Context ctx;
  for (int boundary = 2; boundary <= 4096; boundary *= 2) {
    for (const int length : {boundary - 1, boundary, boundary + 1}) {
      EXPECT_TRUE(reduces(ctx, kReduce<MAX, half_t>, {{{3, length}, {}, length % 3}, {1}}));
      EXPECT_TRUE(reduces(ctx, kReduce<ADD, float>, {{{length, 3}, {}, length % 3}, {0}}));
      EXPECT_TRUE(reduces(ctx, kReduce<ADD, float>, {{{3, length}}, {0}}));
    }
  }
}

// One row, as each kernel meets it: alone, among short or long rows, and as a column.
template <class X, class Y>
void expect_row(const Reduce<X, Y>& reduce, const std::vector<X>& row, bool skips_nan = false) {
  wk::Context ctx;
  const std::int64_t copies = row.size() < 12 ? 160 : 64;  // enough for batches of short rows
  const auto length = std::ssize(row);
  std::vector<X> rows;
  for (int copy = 0; copy < copies; ++copy) rows.insert(rows.end(), row.begin(), row.end());
  for (const Tuning& tuning : kTunings) {
    EXPECT_TRUE(reduces(ctx, reduce, {{{length}, {}, 1}, {0}, skips_nan, tuning}, row));
    EXPECT_TRUE(reduces(ctx, reduce, {{{copies, length}}, {1}, skips_nan, tuning}, rows));
    EXPECT_TRUE(
        reduces(ctx, reduce, {{{copies, length}, {1, copies}}, {1}, skips_nan, tuning}, rows));
  }
}

template <class X, class Y>
Outcome<Y> outcome_of(const Reduce<X, Y>& reduce, const std::vector<X>& row,
                      bool with_indices = true) {
  wk::Context ctx;
  const ReduceCase test{{{std::ssize(row)}}, {0}, false, Tuning::Of<EagerPolicy>(), with_indices};
  return run_case(ctx, reduce, test, {ctx, test.x, row});
}

TEST(ReduceRange, NormsAndAveragesAreRightWheneverRepresentable) {
  expect_row(kReduce<NORM2, float>, {1e20F, 1e20F});
  expect_row(kReduce<NORM2, float>, {1e-30F, 1e-30F});
  expect_row(kReduce<NORM2, float>, {1e-45F, 0, 0, 0, 0, 3e-45F});
  expect_row(kReduce<NORM2, float>, {0, 0, 0, 0, 1e-30F, 1, 2, 3, 1e30F, 0, 0});
  expect_row(kReduce<AVG, float>, {3e38F, 3e38F, 3e38F});
  expect_row(kReduce<ADD, float>, {3e38F, 3e38F, -3e38F});
  expect_row(kReduce<NORM2, double>, {1e200, 1e200, 1});
  expect_row(kReduce<NORM2, double>, {1e-200, 1e-200, 0, 5e-324});
  expect_row(kReduce<AVG, double>, {1.7e308, 1.7e308, 1.7e308, 1, 2});
  expect_row(kReduce<AVG, double>, std::vector<double>(40, 1e307));
  EXPECT_FLOAT_EQ(outcome_of(kReduce<NORM2, float>, {1e20F, 1e20F}).values[0], 1.41421356e20F);
  EXPECT_EQ(outcome_of(kReduce<AVG, float>, {3e38F, 3e38F, 3e38F}).values[0], 3e38F);
}

TEST(ReduceRange, ProductsDoNotOverflowOnTheWay) {
  std::vector<float> row(30, 1e30F);
  row.resize(60, 1e-30F);
  expect_row(kReduce<MUL, float>, row);
  row.back() = 0;
  expect_row(kReduce<MUL, float>, row);
}

TEST(ReduceRange, AccumulatorsAreWide) {
  EXPECT_EQ(outcome_of(kReduce<AVG, half_t>, std::vector<half_t>(100000, 1)).values[0], 1);
  wk::Context ctx;
  const ReduceCase test{{{100000}}, {0}, false, Tuning::Of<UnsplitPolicy>()};
  EXPECT_TRUE(reduces(ctx, kReduce<ADD, float>, test, std::vector<float>(100000, 0.1F)));
  EXPECT_TRUE(reduces(ctx, kReduce<ADD, double>, test, std::vector<double>(100000, 0.1)));
  expect_row(kReduce<ADD, std::int32_t, std::int64_t>, std::vector<std::int32_t>(9, INT32_MAX));
  expect_row(kReduce<AVG, std::int32_t, std::int64_t>, {-7, 0, 0, 0});
  EXPECT_EQ(outcome_of(kReduce<AVG, std::int64_t>, {INT64_MAX, INT64_MAX, INT64_MAX - 4}).values[0],
            INT64_MAX - 2);
  expect_row(kReduce<AVG, std::int64_t>, {INT64_MIN, INT64_MIN});
}

TEST(ReduceOrder, InfinitiesAndNans) {
  const std::vector<std::vector<double>> rows = {std::vector<double>(10, kInf),
                                                 std::vector<double>(10, -kInf),
                                                 std::vector<double>(9, kNan),
                                                 {1, kInf, 3, 4, -kInf, -kNan, 7, 8, 9, kNan},
                                                 {kNan, -kInf, kNan},
                                                 {kNan, kInf},
                                                 {kNan, 0, -0.0}};
  for (const auto& row : rows) {
    for (const bool skips_nan : {false, true}) {
      expect_row(kReduce<MIN, half_t>, values_of<half_t>(row), skips_nan);
      expect_row(kReduce<AMAX, half_t>, values_of<half_t>(row), skips_nan);
      expect_row(kReduce<MAX, float>, values_of<float>(row), skips_nan);
      expect_row(kReduce<ADD, float>, values_of<float>(row), skips_nan);
      expect_row(kReduce<MUL, float>, values_of<float>(row), skips_nan);
      expect_row(kReduce<NORM2, double>, row, skips_nan);
    }
  }
}

TEST(ReduceOrder, TiesGoToTheLowestIndex) {
  expect_row(kReduce<MAX, float>, {-1, -0.0F, 0, -0.0F});
  expect_row(kReduce<MIN, float>, {1, 0, -0.0F, 0});
  expect_row(kReduce<AMAX, float>, {1, -3, 3, -3, 2});
  expect_row(kReduce<MAX, float>, {0, 1e-45F, 1e-45F});
  expect_row(kReduce<MIN, half_t>, values_of<half_t>({0, -6e-8, -6e-8}));
  expect_row(kReduce<MAX, std::int8_t>, std::vector<std::int8_t>(37, INT8_MIN));
  expect_row(kReduce<MIN, std::int8_t>, std::vector<std::int8_t>(37, INT8_MAX));
}

TEST(ReduceOrder, SelectedValuesKeepTheirBits) {
  std::vector<half_t> row(3000, -1);
  for (const bool with_indices : {false, true}) {
    for (const std::uint16_t bits : {0x8000, 0x0000, 0xFD01, 0x7C02}) {
      row[777] = half_t::FromBits(bits);
      row[778] = row[2900] = half_t::FromBits(bits ^ 0x8000);
      EXPECT_EQ(outcome_of(kReduce<MAX, half_t>, row, with_indices).values[0].bits, bits);
    }
  }
}

TEST(ReduceEmpty, AnEmptyAxisGivesTheIdentity) {
  wk::Context ctx;
  for (const Extents& lengths : {Extents{2, 0}, Extents{0, 2}, Extents{0, 0}, Extents{70, 0}}) {
    const ReduceCase test{{lengths}, {1}, false, kUsualTuning, false};
    for (const auto& reduce :
         {kReduce<ADD, float>, kReduce<AVG, float>, kReduce<MUL, float>, kReduce<NORM2, float>,
          kReduce<MIN, float>, kReduce<MAX, float>, kReduce<AMAX, float>}) {
      EXPECT_TRUE(reduces(ctx, reduce, test));
    }
    EXPECT_TRUE(reduces(ctx, kReduce<MIN, std::int8_t>, test));
    EXPECT_TRUE(reduces(ctx, kReduce<AVG, double>, test));
    EXPECT_TRUE(reduces(ctx, kReduce<AVG, std::int64_t>, test));
  }
}

template <class X, class Y>
std::vector<Y> blended(const Reduce<X, Y>& reduce, const std::vector<X>& values,
                       const std::vector<Y>& prior, double alpha, double beta) {
  wk::Context ctx;
  const GuardedTensor<X> x{ctx, {{2, 2}}, values};
  GuardedTensor<Y> y{ctx, {{2}}};
  if (!prior.empty()) y.Set(prior);
  reduce.call(ctx, {x.View(), y.View(), nullptr, {.axes = {-1}, .alpha = alpha, .beta = beta}});
  return y.Get();
}

TEST(ReduceBlend, AlphaAndBeta) {
  using Floats = std::vector<float>;
  using Longs = std::vector<std::int64_t>;
  EXPECT_EQ(blended(kReduce<ADD, float>, {1, 2, 3, 5}, {}, 0.5, 0), (Floats{1.5, 4}));
  EXPECT_EQ(blended(kReduce<MAX, float>, {1, 2, 3, 5}, {10, 20}, 2, -1), (Floats{-6, -10}));
  EXPECT_EQ(blended(kReduce<NORM2, float>, {3, 4, 5, 12}, {1, 2}, 1, 1), (Floats{6, 15}));
  constexpr std::int64_t kLarge = (std::int64_t{1} << 60) + 1;
  EXPECT_EQ(blended(kReduce<ADD, std::int32_t, std::int64_t>, {1, 2, 3, 5}, {kLarge, 1}, -2, 1),
            (Longs{kLarge - 6, -15}));
  EXPECT_EQ(blended(kReduce<AVG, std::int32_t, std::int64_t>, {1, 2, 3, 6}, {}, 2, 0),
            (Longs{3, 9}));
}

TEST(ReduceBlend, ReachesShortRowsToo) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{600, 2}}, std::vector<float>(1200, 3)};
  GuardedTensor<float> y{ctx, {{600}}, std::vector<float>(600, 1)};
  const wk::ReduceOptions options{.axes = {1}, .alpha = 2, .beta = 5};
  call_reduce<MAX, float, float>(ctx, {x.View(), y.View(), nullptr, options});
  EXPECT_EQ(y.Get(), std::vector<float>(600, 11));
  call_reduce<AVG, float, float>(ctx, {x.View(), y.View(), nullptr, options});
  EXPECT_EQ(y.Get(), std::vector<float>(600, 61));
}

TEST(ReduceScratch, ResultsDoNotDependOnItOrOnLaterCalls) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const Placement small{{3, 4000}};
  const GuardedTensor<float> x{ctx, small, values_for<float>(ADD, small)};
  GuardedTensor<float> y{ctx, {{3}}};
  const auto call = [&] {
    call_reduce<ADD, float, float>(
        ctx, {x.View(), y.View(), nullptr, {.axes = {1}}, Tuning::Of<EagerPolicy>()});
  };
  call();
  const std::vector<float> first = y.Get();
  ASSERT_GT(ctx.ScratchBytes(), 0U);
  wk::Graph graph(ctx, call);

  const std::size_t bytes = ctx.ScratchBytes();
  wk::platform::fill_bytes(ctx.Stream(), ctx.BorrowScratch(bytes).At<char>(), 0xFF, bytes);
  EXPECT_TRUE(
      reduces(ctx, kReduce<MAX, float>, {{{9, 9000}}, {1}, false, Tuning::Of<EagerPolicy>()}));
  EXPECT_GT(ctx.ScratchBytes(), bytes);
  y.Set({0, 0, 0});
  graph.Launch();
  EXPECT_TRUE(same_bits(y.Get(), first));
}

TEST(Reduce, AlphaAndBetaBringATermBackIntoRange) {
  wk::Context ctx;
  const auto blended = [&](const auto& reduce, const std::vector<double>& row, double prior,
                           double alpha, double beta) {
    const GuardedTensor<double> x{ctx, {{std::ssize(row)}}, row};
    const GuardedTensor<double> y{ctx, {{1}}, {prior}};
    reduce.call(ctx, {x.View(), y.View(), nullptr, {.alpha = alpha, .beta = beta}});
    return y.Get()[0];
  };
  EXPECT_EQ(blended(kReduce<Op::ADD, double>, {1e308, 1e308}, 0, 0.25, 0), 5e307);
  EXPECT_EQ(blended(kReduce<Op::ADD, double>, {0x1p1023, 0x1p1023}, 0x1p1023, 2, -3), 0x1p1023);
  EXPECT_EQ(blended(kReduce<Op::AVG, double>, {5e-324, 0}, 0, 0x1p100, 0), 0x1p-975);
  EXPECT_EQ(
      blended(kReduce<Op::NORM2, double>, {0x3p1022, 0x3p1022, 0x3p1022, 0x3p1022}, 0, 0.25, 0),
      0x3p1021);
}

}  // namespace
}  // namespace wavekit_test
