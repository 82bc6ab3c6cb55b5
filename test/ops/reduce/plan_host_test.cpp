// Plans are values: which kernel a shape gets on devices that needn't be present.
#include <gtest/gtest.h>

#include <random>

#include "wavekit/engine/streaming/columns_plan.hpp"
#include "wavekit/engine/streaming/problem.hpp"
#include "wavekit/engine/streaming/rows_plan.hpp"
#include "wavekit/engine/streaming/tiles_plan.hpp"

namespace wavekit_test {
namespace {

namespace wk = wavekit;
using namespace wk::detail;

using Problem = ReduceProblem<3>;

constexpr ReduceTuning kTuning = ReduceTuning::Of<wk::ReducePolicy>();
constexpr ReduceTypes kHalves{8, 2, 16, true};
constexpr wk::DeviceProperties kHopper{.multiprocessors = 132,
                                       .shared_bytes_per_block = 227 * 1024,
                                       .shared_bytes_per_multiprocessor = 228 * 1024};
constexpr wk::DeviceProperties kInstinct{.wave_size = 64, .multiprocessors = 304};

constexpr Problem matrix(std::int64_t rows, std::int64_t columns, int axis) {
  const wk::Layout x{2, {rows, columns}, {columns, 1}};
  const wk::Layout y = one_per_row(x, Axis{axis});
  return make_reduce_problem(x, y, y, Axis{axis}, RowOrder::kAny);
}

constexpr ReduceTileShape tile_shape(const Problem& problem) {
  return {problem.rows, problem.HasPackedOutputs(), kHalves, kTuning};
}

constexpr bool takes_columns(const Problem& problem) {
  return ReduceColumnShape{problem.rows, 0, kHalves, kTuning}.suits;
}

TEST(ReducePlan, EachRegimeHasItsKernel) {
  static_assert(takes_columns(matrix(4096, 4096, 0)));
  EXPECT_TRUE(takes_columns(matrix(4096, 4097, 0)));
  for (const Problem& tiled :
       {matrix(1 << 20, 3, 0), matrix(4, 1 << 20, 0), matrix(1 << 20, 49, 1)}) {
    EXPECT_TRUE(!takes_columns(tiled) && tile_shape(tiled).suits);
  }
  for (const Problem& rows : {matrix(1 << 20, 64, 1), matrix(4096, 4097, 1)}) {
    EXPECT_TRUE(!takes_columns(rows) && !tile_shape(rows).suits);
  }
}

TEST(ReducePlan, AShortMiddleAxisGivesEachThreadSeveralRows) {
  const wk::Layout x{3, {4096, 8, 4096}, {32768, 4096, 1}};
  const wk::Layout y = one_per_row(x, Axis{1});
  const ReduceTilesPlan plan = plan_tiles(
      tile_shape(make_reduce_problem(x, y, y, Axis{1}, RowOrder::kAny)), kHopper, kTuning);
  EXPECT_GE(plan.outputs.Size(), kShortRowBatch * plan.launch.block);
}

ReduceTilesPlan tiles_for(const wk::Layout& x, const wk::Axes& axis_list) {
  const AxisSet axes = resolve_axes("", axis_list, x.rank);
  const wk::Layout y = one_per_row(x, axes);
  return plan_tiles(tile_shape(make_reduce_problem(x, y, y, axes, RowOrder::kRowMajor)), kHopper,
                    kTuning);
}

TEST(ReducePlan, AlternatingShortAxesStillGetLargeTiles) {
  for (wk::Layout x : {wk::Layout{4, {16, 100000, 2, 8}}, wk::Layout{4, {6, 27, 2, 200001}},
                       wk::Layout{4, {1000000, 3, 2, 5}}}) {
    x.Pack();
    const ReduceTilesPlan plan = tiles_for(x, {0, 2});
    EXPECT_GE(plan.outputs.Size() * plan.step_length, 4096) << x.lengths[0];
  }
}

TEST(ReducePlan, TinyTilesAreLeftToTheKernelForRows) {
  EXPECT_TRUE(tiles_for({4, {100000, 2, 3, 2}, {101, 43, 13, 1}}, {3}).WastesBlocks(kHopper));
  EXPECT_FALSE(tiles_for({2, {100000, 3}, {3, 1}}, {1}).WastesBlocks(kHopper));
}

TEST(ReducePlan, OnlyRowsThatLeaveTheDeviceIdleAreSplit) {
  const auto splits = [](std::int64_t rows, std::int64_t length) {
    return plan_rows(matrix(rows, length, 1).rows, kHalves, kHopper, kTuning).splits.count;
  };
  static_assert(splits(32768, 4096) == 1);
  EXPECT_EQ(splits(1, 4096), 1);
  EXPECT_EQ(splits(1, 528 << 15), 528);
  EXPECT_EQ(splits(256, 151936), 2);
}

TEST(ReducePlan, PartsFitAnIntHoweverLongTheRow) {
  const RowSplits splits =
      plan_rows(matrix(1 << 20, 1LL << 33, 1).rows, kHalves, kHopper, kTuning).splits;
  EXPECT_EQ(splits.split_length, 1 << 30);
  EXPECT_EQ(splits.count, 8);
}

TEST(ReducePlan, TilesFitTheSharedMemoryOfAnyDevice) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20000; ++round) {
    wk::Layout x{2 + static_cast<int>(random() % 4)};
    std::vector<int> reduced;
    for (std::int64_t axis = x.rank - 1, stride = 1; axis >= 0; --axis) {
      x.lengths[axis] = 1 + static_cast<std::int64_t>(random() % (2 << random() % 11));
      x.strides[axis] = stride += random() % 4 == 0 ? static_cast<std::int64_t>(random() % 40) : 0;
      stride *= x.lengths[axis];
      if (random() % 2 == 0) reduced.push_back(static_cast<int>(axis));
    }
    const AxisSet axes = resolve_axes("", reduced, x.rank);
    const wk::Layout y = one_per_row(x, axes);
    const Problem problem = make_reduce_problem(x, y, y, axes, RowOrder::kAny);
    const int width = 2 << random() % 4;
    const ReduceTypes types{width, random() % 4 == 0 ? 8 : 16 / width, 24, true};
    const ReduceTileShape shape{problem.rows, problem.HasPackedOutputs(), types, kTuning};
    if (!shape.suits) continue;
    for (const wk::DeviceProperties& device : {kHopper, kInstinct}) {
      ASSERT_LE(plan_tiles(shape, device, kTuning).launch.shared_bytes,
                std::min(device.shared_bytes_per_block * 5 / 8, 64 * 1024))
          << "round " << round;
    }
  }
}

}  // namespace
}  // namespace wavekit_test
