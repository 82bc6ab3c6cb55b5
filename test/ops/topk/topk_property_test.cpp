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

void check_plan(const wk::detail::TopkShape& shape, const wk::DeviceProperties& device) {
  const wk::detail::TopkPlan plan = wk::detail::TopkPlanner{shape, device}.Plan();
  ASSERT_LE(plan.block.SharedBytes(), device.shared_bytes_per_block);
  ASSERT_LT(plan.scratch.bytes, shape.rows * shape.length * shape.element_bytes / 10 + 1024U)
      << shape.rows << " x " << shape.length << " of " << shape.element_bytes << ", k " << shape.k;
}

TEST(TopkPlan, FitsTheDeviceAndNeedsLittleScratchForSmallK) {
  for (const int shared_kib : {64, 99, 227}) {
    const wk::DeviceProperties device{.wave_size = shared_kib == 64 ? 64 : 32,
                                      .multiprocessors = shared_kib == 64 ? 304 : 132,
                                      .shared_bytes_per_block = shared_kib << 10,
                                      .shared_bytes_per_multiprocessor = shared_kib << 10};
    for (int variant = 0; variant < 64; ++variant) {
      const int bytes = 1 << variant % 4;
      for (std::int64_t k = 1; k < 100'000'000 && !HasFailure(); k += k / 8 + 1) {
        // Two lists of winners, at 8 or 12 bytes each, outweigh narrow elements sooner.
        const std::int64_t per_winner = std::max(101, 300 / bytes);
        check_plan({.rows = (variant & 4) != 0 ? 1000 : 1,
                    .length = k * per_winner,
                    .k = k,
                    .step = (variant & 8) != 0 ? 1 : 1000,
                    .sorted = (variant & 16) != 0,
                    .element_bytes = bytes,
                    .key_bytes = std::max(bytes, 4),
                    .key_bits = bytes == 2 ? 19 : 8 * bytes,
                    .state_bytes = (variant & 32) != 0 ? 2 * std::max(bytes, 4) : 0},
                   device);
      }
    }
  }
}

}  // namespace
}  // namespace wavekit_test
