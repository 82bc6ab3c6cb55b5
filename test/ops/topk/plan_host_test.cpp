#include <gtest/gtest.h>

#include <algorithm>

#include "wavekit/ops/topk/planner.hpp"

namespace wavekit_test {
namespace {

namespace wk = wavekit;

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
