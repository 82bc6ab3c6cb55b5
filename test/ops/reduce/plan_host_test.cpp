// Plans are values: which kernel a shape gets on devices that needn't be present.
#include <gtest/gtest.h>

#include "wavekit/ops/reduce/columns_plan.hpp"
#include "wavekit/ops/reduce/problem.hpp"
#include "wavekit/ops/reduce/rows_plan.hpp"
#include "wavekit/ops/reduce/tiles_plan.hpp"

namespace wavekit_test {
namespace {

namespace wk = wavekit;
using namespace wk::detail;

constexpr ReduceTuning kTuning = ReduceTuning::Of<wk::ReducePolicy>();
constexpr ReduceTypes kHalves{8, 2, 16, true};
constexpr wk::DeviceProperties kHopper{.multiprocessors = 132,
                                       .shared_bytes_per_block = 227 * 1024,
                                       .shared_bytes_per_multiprocessor = 228 * 1024};
constexpr wk::DeviceProperties kInstinct{.wave_size = 64, .multiprocessors = 304};

constexpr ReduceProblem matrix(std::int64_t rows, std::int64_t columns, int axis) {
  const wk::Layout x{2, {rows, columns}, {columns, 1}};
  const wk::Layout y = reduced_layout(x, Axis{axis});
  return ReduceProblem{x, y, y, Axis{axis}, RowOrder::kAny};
}

constexpr ReduceTileShape tile_shape(const ReduceProblem& problem) {
  return {problem.rows, problem.outputs, kHalves, kTuning};
}

constexpr bool takes_columns(const ReduceProblem& problem) {
  return ReduceColumnShape{problem.rows, 0, kHalves, kTuning}.suits;
}

TEST(ReducePlan, EachRegimeHasItsKernel) {
  static_assert(takes_columns(matrix(4096, 4096, 0)));
  EXPECT_TRUE(takes_columns(matrix(4096, 4097, 0)));
  for (const ReduceProblem& tiled :
       {matrix(1 << 20, 3, 0), matrix(4, 1 << 20, 0), matrix(1 << 20, 49, 1)}) {
    EXPECT_TRUE(!takes_columns(tiled) && tile_shape(tiled).suits);
  }
  for (const ReduceProblem& rows : {matrix(1 << 20, 64, 1), matrix(4096, 4097, 1)}) {
    EXPECT_TRUE(!takes_columns(rows) && !tile_shape(rows).suits);
  }
}

TEST(ReducePlan, AShortMiddleAxisGivesEachThreadSeveralRows) {
  const wk::Layout x{3, {4096, 8, 4096}, {32768, 4096, 1}};
  const wk::Layout y = reduced_layout(x, Axis{1});
  const ReduceTilesPlan plan =
      plan_tiles(tile_shape({x, y, y, Axis{1}, RowOrder::kAny}), kHalves, kHopper, kTuning);
  EXPECT_GE(plan.outputs.Size(), kShortRowBatch * plan.launch.block);
}

TEST(ReducePlan, OnlyRowsThatLeaveTheDeviceIdleAreSplit) {
  const auto parts = [](std::int64_t rows, std::int64_t length) {
    return plan_rows(matrix(rows, length, 1).rows, kHalves, kHopper, kTuning).parts.count;
  };
  static_assert(parts(32768, 4096) == 1);
  EXPECT_EQ(parts(1, 4096), 1);
  EXPECT_EQ(parts(1, 528 << 15), 528);
  EXPECT_EQ(parts(256, 151936), 2);
}

TEST(ReducePlan, PartsFitAnIntHoweverLongTheRow) {
  const RowParts parts =
      plan_rows(matrix(1 << 20, 1LL << 33, 1).rows, kHalves, kHopper, kTuning).parts;
  EXPECT_EQ(parts.part_length, 1 << 30);
  EXPECT_EQ(parts.count, 8);
}

TEST(ReducePlan, TilesFitTheSharedMemoryOfAnyDevice) {
  for (const wk::DeviceProperties& device : {kHopper, kInstinct}) {
    for (std::int64_t width = 2; width < 1 << 20; width += 1 + width / 8) {
      for (const int axis : {0, 1}) {
        const ReduceTileShape shape = tile_shape(matrix((1 << 28) / width, width, axis));
        if (!shape.suits) continue;
        EXPECT_LE(plan_tiles(shape, kHalves, device, kTuning).launch.shared_bytes,
                  device.shared_bytes_per_multiprocessor / 2)
            << width << " wide, axis " << axis;
      }
    }
  }
}

}  // namespace
}  // namespace wavekit_test
