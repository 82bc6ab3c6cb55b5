#include "wavekit/topk.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "ops/topk/check.hpp"
#include "support/test_context.hpp"
#include "wavekit/ops/topk/planner.hpp"
#include "wavekit/runtime/graph.hpp"

namespace wavekit_test {

void check_float(wk::Context& ctx, const TopkCase& c) { check_topk<float>(ctx, c); }

namespace {

using Regime = wk::TopkRegime;
using wk::detail::TopkTuning;

constexpr std::int64_t kPatterns = static_cast<int>(Pattern::kCount);

// A row of each pattern in each type. The flags and the alignment change from one run to the next.
void check_variant(std::int64_t length, std::int64_t k, const TopkTuning& tuning) {
  int run = 0;
  on_each_kind_of_device([&](wk::Context& ctx) {
    const wk::detail::TopkShape shape{.rows = kPatterns, .length = length, .k = k};
    ASSERT_EQ(wk::detail::TopkPlanner(shape, ctx.Device(), tuning).Plan().regime, tuning.regime);
    for (const auto check : {check_float, run == 0 ? check_bhalf : check_double,
                             run == 0 ? check_int8 : check_float}) {
      check(ctx, {.x = {{kPatterns, length}, {}, run},
                  .k = k,
                  .largest = run % 2 == 0,
                  .sorted = run != 1 && run != 5,
                  .tuning = tuning});
      ++run;
    }
  });
}

TEST(TopkRegime, Lanes) {
  for (const int length : {16, 35, 300}) {
    for (const int k : {2, 7, 13})
      check_variant(length, k, {.regime = Regime::kLanes, .block_size = k - 1});
  }
}

TEST(TopkRegime, Tiny) {
  for (const int length : {1, 7, 32}) check_variant(length, length / 2 + 1, {Regime::kTiny});
}

TEST(TopkRegime, Wave) {
  for (const int length : {33, 256, 257, 1024, 2053}) {
    for (const int k : {1, 9, 32}) check_variant(length, k, {Regime::kWave});
  }
}

TEST(TopkRegime, WholeRow) {
  check_variant(37, 37, {Regime::kWholeRow});
  check_variant(1500, 300, {.regime = Regime::kWholeRow, .block_size = 128});
}

TEST(TopkRegime, Sample) {
  check_variant(5001, 200, {.regime = Regime::kSample, .block_size = 128});
}

TEST(TopkRegime, SampleWhoseBoundIsTooHigh) {
  check_variant(3001, 200, {.regime = Regime::kSample, .block_size = 64, .sample_margin = -3});
}

TEST(TopkRegime, OwnSummary) {
  check_variant(9001, 21, {.regime = Regime::kOwnSummary, .block_size = 128});
  check_variant(700, 50, {.regime = Regime::kOwnSummary, .block_size = 64, .run_length = 64});
}

TEST(TopkRegime, StoredSummaryOfOneToThreeLevels) {
  check_variant(5003, 20, {.regime = Regime::kStoredSummary, .block_size = 64});
  check_variant(40003, 2,
                {.regime = Regime::kStoredSummary, .block_size = 64, .top_level_keys = 1});
}

TEST(TopkRegime, ListsWithNoRoomToSpare) {
  for (const Regime regime : {Regime::kWholeRow, Regime::kSample, Regime::kOwnSummary}) {
    check_variant(3000, 40, {.regime = regime, .block_size = 64, .list_capacity = 1});
  }
}

TEST(TopkRegime, RadixWithAndWithoutASummary) {
  check_variant(4500, 30, {Regime::kRadix});
  check_variant(700, 500, {Regime::kRadix});
}

TEST(TopkRegime, RadixMergesSortedTiles) {
  wk::Context ctx;
  check_float(ctx, {.x = {{3, 9001}}, .k = 9001, .tuning = {Regime::kRadix}, .seed = 8});
}

// A group of keys spans less than a vector of bytes, so it can fit in a row that has no vector.
TEST(TopkRegime, RadixTakesRowsThatEndBeforeTheirFirstVector) {
  wk::Context ctx;
  for (const int length : {8, 11, 14}) {
    check_int8(ctx, {.x = {{16, 17}},
                     .k = 9,
                     .row_lengths = std::vector(16, length),
                     .tuning = {Regime::kRadix}});
  }
}

TEST(Topk, TakesAnyAxisStridesAndRowLengthsInEachRegime) {
  wk::Context ctx;
  for (int regime = 0; regime <= static_cast<int>(Regime::kRadix); ++regime) {
    const TopkTuning tuning{.regime = static_cast<Regime>(regime), .block_size = 64};
    const std::int64_t n = tuning.regime == Regime::kTiny ? 30 : 900;
    const std::vector<int> lengths{0, 3, -5, static_cast<int>(n) / 2 + 1, 9, INT32_MAX};
    check_float(ctx,
                {.x = {{2, n, 3}}, .k = 8, .axis = 1, .row_lengths = lengths, .tuning = tuning});
    check_float(ctx, {.x = {{3, 2, n}, {n + 1, 3 * n + 3, 1}},
                      .k = 8,
                      .largest = false,
                      .row_lengths = lengths,
                      .tuning = tuning,
                      .seed = 5});
    check_float(ctx, {.x = {{2, n}, {0, -2}}, .k = 5, .tuning = tuning, .seed = 3});
    check_float(ctx, {.x = {{n, 2}, {0, 1}}, .k = 5, .axis = 0, .tuning = tuning});
  }
}

TEST(Topk, KeepsALargeShareOfStridedRows) {
  wk::Context ctx;
  for (const bool sorted : {true, false}) {
    const auto check = sorted ? check_float : check_bhalf;
    for (const std::int64_t k : {130, 301}) {
      check(ctx,
            {.x = {{301, kPatterns}}, .k = k, .axis = 0, .largest = k == 130, .sorted = sorted});
    }
  }
}

TEST(TopkRegime, ManyStridedRowsWithALargeKNeedNoSummary) {
  const wk::DeviceProperties device{.multiprocessors = 132};
  const auto regime_for = [&](std::int64_t rows, std::int64_t length, std::int64_t k) {
    const wk::detail::TopkShape shape{.rows = rows, .length = length, .k = k, .step = rows};
    return wk::detail::TopkPlanner(shape, device).Plan().regime;
  };
  EXPECT_EQ(regime_for(4096, 267, 64), Regime::kWholeRow);
  EXPECT_EQ(regime_for(4096, 8192, 1200), Regime::kSample);
  EXPECT_EQ(regime_for(4096, 2048, 300), Regime::kStoredSummary);
  EXPECT_EQ(regime_for(4, 8192, 1200), Regime::kStoredSummary);
}

TEST(Topk, IsRightAtEveryLengthUpTo4100) {
  wk::Context ctx;
  for (std::int64_t n = 1; n <= 4100; ++n) {
    const std::int64_t k = std::min(n, 1 + n * 7 % 41);
    check_float(ctx, {.x = {{n}, {}, static_cast<int>(n / 4 % 4)},
                      .k = k,
                      .tuning = {.block_size = 64},
                      .seed = static_cast<std::uint64_t>(n)});
    if (HasFailure()) return;
  }
}

struct Result {
  std::vector<float> values;
  std::vector<int> indices;
};

Result topk_of(const std::vector<double>& row, std::int64_t k,
               const wk::TopkOptions& options = {}) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{std::ssize(row)}}, values_of<float>(row)};
  const GuardedTensor<float> values{ctx, {{k}}};
  const GuardedTensor<int> indices{ctx, {{k}}};
  wk::topk(ctx, x, values, indices, options);
  return {values.Get(), indices.Get()};
}

std::vector<int> first_positions(int count) {
  std::vector<int> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

TEST(Topk, HasNoSentinelThatDataCanEqual) {
  EXPECT_EQ(topk_of({0.5, -kInf, -kInf, -kInf, -kInf}, 3).indices, first_positions(3));
  EXPECT_EQ(topk_of(std::vector(64, kNan), 8).indices, first_positions(8));
  EXPECT_EQ(topk_of(std::vector(64, kNan), 8, {.largest = false}).indices, first_positions(8));
}

TEST(Topk, OrdersZerosAsEqualAndNanAsGreatest) {
  const Result result = topk_of({-0.0, 0.0, -kNan, kInf, -1}, 4);
  EXPECT_EQ(result.indices, (std::vector{2, 3, 0, 1}));
  EXPECT_TRUE(same_bits(result.values, values_of<float>({-kNan, kInf, -0.0, 0.0})));
}

TEST(Topk, GivesTiesToTheLowestIndices) {
  EXPECT_EQ(topk_of(std::vector(65536, 1.0), 2048).indices, first_positions(2048));
}

TEST(Topk, SeparatesValuesThatShareTheirHighBits) {
  constexpr std::int64_t kLength = 262144;
  std::vector<double> row(kLength);
  std::vector<int> expected(2048);
  for (std::int64_t i = 0; i < kLength; ++i) {
    const std::int64_t rank = i * 40503 % kLength;
    row[i] = 1 + 0x1p-23 * static_cast<double>(kLength - rank);
    if (rank < 2048) expected[rank] = static_cast<int>(i);
  }
  EXPECT_EQ(topk_of(row, 2048).indices, expected);
}

TEST(Topk, TakesEmptyAndRankZeroTensors) {
  wk::Context ctx;
  check_float(ctx, {.x = {{3, 5}}, .k = 0});
  check_float(ctx, {.x = {{0, 5}}, .k = 2});
  check_float(ctx, {.x = {{3, 0}}, .k = 0});
  const GuardedTensor<float> x{ctx, {}, {2.5F}};
  const GuardedTensor<float> value{ctx, {}};
  const GuardedTensor<int> index{ctx, {}};
  wk::topk(ctx, x, value, index);
  EXPECT_EQ(value.Get(), std::vector{2.5F});
  EXPECT_EQ(index.Get(), std::vector{0});
}

TEST(Topk, ReturnsIdsAndBreaksTiesByPosition) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{2, 4}}, {1, 7, 7, 3, 9, 2, 5, 9}};
  const GuardedTensor<int> ids{ctx, {{2, 4}, {0, 1}}, {0, 0, 0, 0, 40, 30, -20, 10}};
  const GuardedTensor<float> values{ctx, {{2, 2}, {1, 2}}};
  const GuardedTensor<std::int64_t> out_ids{ctx, {{2, 2}}};
  wk::topk(ctx, x, ids, values, out_ids);
  EXPECT_EQ(values.Get(), (std::vector<float>{7, 7, 9, 9}));
  EXPECT_EQ(out_ids.Get(), (Extents{30, -20, 40, 10}));
}

template <Regime Forced>
struct Forcing : wk::TopkPolicy {
  static constexpr Regime kRegime = Forced;
};

template <Regime Forced>
void check_repeatable() {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const GuardedTensor<float> x{ctx, {{2, 6000}}, random_values<float>(12000, 1, -1, 1)};
  const GuardedTensor<float> values{ctx, {{2, 150}}};
  GuardedTensor<int> indices{ctx, {{2, 150}}};
  const auto call = [&] { wk::topk<Forcing<Forced>>(ctx, x, values, indices, {.sorted = false}); };
  const wk::Graph graph{ctx, call};
  graph.Launch();
  const std::vector<int> first = indices.Get();
  EXPECT_EQ(x.Get()[first[149]], values.Get()[149]);

  constexpr std::size_t kMore = 1 << 20;
  wk::platform::fill_bytes(ctx.Stream(), ctx.BorrowScratch(kMore).At<void>(), 0xFF, kMore);
  call();
  EXPECT_EQ(indices.Get(), first);
  indices.Set(std::vector<int>(300));
  graph.Launch();
  EXPECT_EQ(indices.Get(), first);
}

TEST(Topk, RepeatsItsUnsortedOrderInGraphsAndWithStaleScratch) {
  check_repeatable<Regime::kSample>();
  check_repeatable<Regime::kStoredSummary>();
  check_repeatable<Regime::kRadix>();
}

TEST(Topk, RefusesBadArgumentsAndWritesNothing) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{2, 8}}};
  const GuardedTensor<float> out{ctx, {{100}}};
  const GuardedTensor<int> places{ctx, {{100}}};
  const auto error = [&](const Extents& values, const Extents& indices, int axis = -1) {
    return error_of([&] {
      wk::topk(ctx, x, wk::make_tensor_view(out.Data(), values),
               wk::make_tensor_view(places.Data(), indices), {.axis = axis});
    });
  };
  EXPECT_EQ(error({2, 9}, {2, 9}), "topk: k = 9 (values, axis 1) exceeds the length of x, 8");
  EXPECT_EQ(error({3, 4}, {3, 4}),
            "topk: values has lengths {3, 4}, but x has {2, 8}: they may differ only on axis 1");
  EXPECT_EQ(error({2, 4}, {2, 3}), "topk: indices has lengths {2, 3}, but values has {2, 4}");
  EXPECT_EQ(error({2, 4}, {2, 4}, 2), "topk: axis has 2, but a tensor of rank 2 has axes -2 to 1");

  const auto values = wk::make_tensor_view(out.Data(), {2, 4});
  const auto indices = wk::make_tensor_view(places.Data(), {2, 4});
  const auto same_buffer = wk::make_tensor_view(reinterpret_cast<int*>(out.Data()), {2, 4});
  const auto too_long = wk::make_tensor_view(x.Data(), {2, 1LL << 32}, {1, 0});
  EXPECT_TRUE(error_of([&] {
                wk::topk(ctx, x, values, same_buffer);
              }).starts_with("topk: indices may overlap values"));
  EXPECT_TRUE(error_of([&] {
                wk::topk(ctx, values, values, indices);
              }).starts_with("topk: values may overlap x"));
  EXPECT_TRUE(error_of([&] {
                wk::topk(ctx, x, values, indices, {.row_lengths = places.Data()});
              }).starts_with("topk: indices may overlap row_lengths"));
  EXPECT_EQ(error_of([&] { wk::topk(ctx, too_long, values, indices); }),
            "topk: indices is int32_t, too narrow for positions up to 4294967295: use int64_t");
  EXPECT_TRUE(out.IsUntouched() && places.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
