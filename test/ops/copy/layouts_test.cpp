#include <algorithm>

#include "ops/copy/copy_checks.hpp"
#include "support/test_context.hpp"
#include "wavekit/ops/copy/copy.hpp"

namespace wavekit_test {
namespace {

TEST(Transpose, EveryPermutationOfFourAxes) {
  wk::Context ctx;
  std::vector<int> perm{0, 1, 2, 3};
  int count = 0;
  do {
    ASSERT_TRUE(check_transpose(ctx, kWordSizes[count++ % 4], {{5, 18, 3, 11}}, perm));
  } while (std::ranges::next_permutation(perm).found);
}

TEST(Transpose, MatricesOfSeveralTiles) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const int bytes : kWordSizes) {
      ASSERT_TRUE(check_transpose(ctx, bytes, {{256 / bytes, 160}}, {1, 0}));
      ASSERT_TRUE(check_transpose(ctx, bytes, {{1031 / bytes, 67}, {}, 3}, {1, 0}, {}, 1));
    }
  });
}

// One multiprocessor gets the largest tiles at a small size.
TEST(Transpose, TheLargestTiles) {
  wk::Context ctx{nullptr, {.limits = {.multiprocessors = 1}}};
  for (const int bytes : kWordSizes) {
    ASSERT_TRUE(check_transpose(ctx, bytes, {{515 / bytes, 257}}, {1, 0}));
  }
  ASSERT_TRUE(check_transpose(ctx, 2, {{2, 49, 704}}, {0, 2, 1}));
}

// A run's first and last vectors, and its last lap, take every length.
TEST(Transpose, EveryRemainder) {
  wk::Context ctx;
  for (int extra = 0; extra < 34; ++extra) {
    ASSERT_TRUE(check_transpose(ctx, 1, {{1024 + extra, 3}}, {1, 0}, {}, extra % 7));
    ASSERT_TRUE(check_transpose(ctx, 1, {{3, 1360 + extra}, {}, extra % 5}, {1, 0}, {}, extra));
    ASSERT_TRUE(check_transpose(ctx, 2, {{2, 3, 1 + extra}, {}, extra % 3}, {1, 0, 2}));
  }
}

TEST(Transpose, HighRanks) {
  wk::Context ctx;
  ASSERT_TRUE(check_transpose(ctx, 1, {{2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 2, 2}},
                              {7, 2, 11, 0, 9, 4, 1, 10, 5, 8, 3, 6}));
  Extents lengths(wk::kMaxRank, 1);
  std::vector<int> perm(wk::kMaxRank);
  for (int axis = 0; axis < wk::kMaxRank; ++axis) {
    if (axis % 3 == 1) lengths[axis] = 2 + axis / 28;
    perm[axis] = axis * 13 % wk::kMaxRank;
  }
  ASSERT_TRUE(check_transpose(ctx, 4, {lengths}, perm));
}

TEST(Transpose, StridedViews) {
  wk::Context ctx;
  for (const int bytes : {1, 4}) {
    ASSERT_TRUE(check_transpose(ctx, bytes, {{2, 4, 2, 2}, {32, 4, 2, 1}}, {3, 1, 0, 2}));
    ASSERT_TRUE(check_transpose(ctx, bytes, {{40, 50}, {-1, 43}}, {1, 0}));
    ASSERT_TRUE(check_transpose(ctx, bytes, {{40, 50}, {150, 3}}, {1, 0}, {-90, 2}));
    ASSERT_TRUE(check_transpose(ctx, bytes, {{40, 7, 50}, {50, 0, 1}}, {2, 1, 0}));
    ASSERT_TRUE(check_transpose(ctx, bytes, {{40, 50}, {1, 1}}, {1, 0}, {41, -1}));
  }
}

TEST(Transpose, EmptyAndSingleElements) {
  wk::Context ctx;
  ASSERT_TRUE(check_transpose(ctx, 4, {{}}, {}));
  ASSERT_TRUE(check_transpose(ctx, 4, {{1, 1, 1}}, {2, 0, 1}));
  ASSERT_TRUE(check_transpose(ctx, 4, {{3, 0, 5}}, {2, 0, 1}));
}

bool check_packed(wk::Context& ctx, int bytes, const Extents& lengths, int axis,
                  const Extents& sizes, int misalignment = 0) {
  return check_pieces(ctx, bytes, {lengths, {}, misalignment},
                      cut(lengths, axis, sizes, 2 * misalignment), axis);
}

TEST(Pieces, EachAxis) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const int bytes : kWordSizes) {
      ASSERT_TRUE(check_packed(ctx, bytes, {7, 5, 96}, 0, {2, 0, 1, 4}));
      ASSERT_TRUE(check_packed(ctx, bytes, {37, 5, 9}, 1, {0, 1, 4, 0}, 1));
      ASSERT_TRUE(check_packed(ctx, bytes, {7, 5, 96}, 2, {64, 16, 16}));
    }
  });
}

TEST(Pieces, NarrowPieces) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const int bytes : kWordSizes) {
      ASSERT_TRUE(check_packed(ctx, bytes, {131, 85}, 1, {4, 1, 80}));
      ASSERT_TRUE(check_packed(ctx, bytes, {2001, 3}, 1, {1, 1, 1}, 3));
      ASSERT_TRUE(check_packed(ctx, bytes, {9, 1203}, 1, {15, 1171, 17}, 1));
    }
  });
}

TEST(Pieces, MorePiecesThanOneLaunchTakes) {
  wk::Context ctx;
  for (const int count : {63, 64, 65, 130}) {
    Extents sizes;
    std::int64_t total = 0;
    for (int i = 0; i < count; ++i) total += sizes.emplace_back(1 + i * 7 % 11);
    ASSERT_TRUE(check_packed(ctx, 2, {5, total}, 1, sizes));
  }
}

TEST(Pieces, StridedViews) {
  wk::Context ctx;
  const Placement padded{{3, 6, 40}, {400, 50, 1}, 1};
  for (const int axis : {0, 1, 2}) {
    const Extents sizes{1, padded.lengths[axis] - 1};
    ASSERT_TRUE(check_pieces(ctx, 2, padded, cut(padded.lengths, axis, sizes), axis));
  }
  const Placement channels_last{{2, 9, 30}, {270, 1, 9}};
  ASSERT_TRUE(check_pieces(ctx, 4, channels_last,
                           {{{2, 4, 30}, {120, 1, 4}}, {{2, 5, 30}, {-150, 1, 5}}}, 1));
  ASSERT_TRUE(check_pieces(ctx, 4, channels_last, cut({2, 9, 30}, 1, {4, 5}), 1));
}

TEST(Pieces, EmptyTensors) {
  wk::Context ctx;
  ASSERT_TRUE(check_packed(ctx, 4, {0, 5}, 1, {2, 3}));
  ASSERT_TRUE(check_packed(ctx, 4, {3, 0}, 1, {}));
  ASSERT_TRUE(check_packed(ctx, 4, {3, 1}, 1, {0, 1, 0}));
}

namespace detail = wk::detail;

constexpr detail::TilePlan plan_for_matrix(std::int64_t rows, std::int64_t columns) {
  const wk::Layout y{2, {{columns, rows}}, {{rows, 1}}};
  const wk::Layout x{2, {{columns, rows}}, {{1, columns}}};
  return detail::plan_tiles(detail::make_map_problem({&y, &x}), {2, 2, 8, 8, 0, 0}, {},
                            detail::copy_tuning<wk::CopyPolicy>());
}

TEST(TransposePlan, AlignedTilesAreSquareAndHaveNoEdges) {
  constexpr detail::TilePlan kPlan = plan_for_matrix(16384, 8192);
  EXPECT_EQ(kPlan.source.length.whole, 128);
  EXPECT_EQ(kPlan.sink.length.whole, 128);
  EXPECT_FALSE(kPlan.sink.has_edges);
}

TEST(TransposePlan, UnalignedTilesShareNoSector) {
  const detail::TilePlan plan = plan_for_matrix(8191, 8193);
  EXPECT_EQ(plan.sink.joined_length, 8191);
  EXPECT_EQ(plan.sink.sector, 16);
  EXPECT_LE(plan.shared_bytes, 65536);
}

TEST(TransposePlan, MoreTilesThanAGridHoldsAreLeftToRows) {
  EXPECT_EQ(plan_for_matrix(1 << 20, 1 << 20).threads, 0);
}

}  // namespace
}  // namespace wavekit_test
