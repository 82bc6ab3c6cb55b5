#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "ops/topk/check.hpp"
#include "wavekit/ops/topk/planner.hpp"

namespace wavekit_test {
namespace {

std::int64_t between(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

std::int64_t of_any_magnitude(std::int64_t most) {
  return between(1, std::min(std::int64_t{2} << between(0, wk::math::log2_floor(most)), most));
}

RC_GTEST_PROP(TopkProperty, EqualsAStableSortUnderAnyPolicy, ()) {
  const std::int64_t length = of_any_magnitude(30000);
  const std::int64_t rows = between(1, 3);
  const std::int64_t step = between(0, 3) == 0 ? between(-2, 3) : 1;
  TopkCase c{
      .x = {{rows, length}, {3 * length + between(0, 5), step}, static_cast<int>(between(0, 15))},
      .k = of_any_magnitude(length),
      .largest = between(0, 1) == 0,
      .sorted = between(0, 1) == 0,
      .tuning = {.regime = static_cast<wk::TopkRegime>(between(0, 8)),
                 .block_size = 1 << between(0, 8),
                 .run_length = static_cast<int>(of_any_magnitude(2000)) - 1,
                 .list_capacity = static_cast<int>(of_any_magnitude(4000)) - 1,
                 .top_level_keys = static_cast<int>(of_any_magnitude(100)),
                 .sample_margin = static_cast<int>(between(-2, 3))},
      .seed = static_cast<std::uint64_t>(between(0, 999))};
  if (between(0, 2) == 0) c.row_lengths.assign(rows, static_cast<int>(between(0, length)));
  wk::Context ctx;
  const decltype(&check_float) checks[] = {check_float, check_bhalf, check_int8, check_double};
  checks[between(0, 3)](ctx, c);
  RC_ASSERT(!::testing::Test::HasFailure());
}

RC_GTEST_PROP(TopkProperty, PlansFitTheDeviceAndNeedLittleScratchForSmallK, ()) {
  const wk::DeviceProperties device = wk::Context{}.Device();
  for (int trial = 0; trial < 50; ++trial) {
    const int bytes = 1 << between(0, 3);
    const std::int64_t length = 100 + of_any_magnitude(std::int64_t{1} << 34);
    // Two lists of winners, at 8 or 12 bytes each, outweigh narrow elements sooner.
    const int per_winner = std::max(100, (length > INT32_MAX ? 270 : 180) / bytes);
    const wk::detail::TopkShape shape{
        .rows = of_any_magnitude(100000),
        .length = length,
        .k = of_any_magnitude(std::max<std::int64_t>((length - 1) / per_winner, 1)),
        .contiguous = between(0, 3) != 0,
        .sorted = between(0, 1) == 0,
        .element_bytes = bytes,
        .key_bytes = std::max(bytes, 4),
        .key_bits = 8 * bytes};
    const wk::detail::TopkPlan plan = wk::detail::TopkPlanner{shape, device}.Plan();
    RC_ASSERT(plan.block.SharedBytes() <= device.shared_bytes_per_block);
    const std::int64_t input_bytes = shape.rows * length * bytes;
    RC_LOG() << shape.rows << " x " << length << " of " << bytes << ", k " << shape.k << '\n';
    RC_ASSERT(std::cmp_less(plan.scratch.bytes, input_bytes / 10 + 1024));
  }
}

}  // namespace
}  // namespace wavekit_test
