// The emulator reports the mistakes that a GPU would hide or hang on.
#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "support/values.hpp"
#include "wavekit/collective/shuffle.hpp"
#include "wavekit/numeric/vector.hpp"
#include "wavekit/platform/async_copy.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

class Emulator : public ::testing::Test {
 protected:
  void TearDown() override { wk::emulator::settings() = before_; }

  template <class Kernel>
  static std::string FaultOf(const Kernel& kernel) {
    wk::Context ctx;
    return error_of([&] { wk::launch(ctx, kernel, {.block = 128, .shared_bytes = 16}); });
  }

 private:
  wk::emulator::Settings before_ = wk::emulator::settings();
};

TEST_F(Emulator, ReportsABarrierThatSomeThreadsSkip) {
  const std::string fault = FaultOf([] {
    if (wk::get_thread_local_1d_id() < 100) wk::block_sync_lds();
  });
  EXPECT_TRUE(fault.starts_with("emulator: divergent barrier: only 100 of 128 threads reach "))
      << fault;
  EXPECT_NE(fault.find("emulator_test.cpp:"), std::string::npos) << fault;
  EXPECT_EQ(FaultOf([] { wk::block_sync_lds(); }), "no error");
}

TEST_F(Emulator, ReportsBarriersOnTwoBranches) {
  const std::string fault = FaultOf([] {
    if (wk::get_thread_local_1d_id() < 64) {  // NOLINT(bugprone-branch-clone)
      wk::block_sync_lds();
    } else {
      wk::block_sync_lds();
    }
  });
  EXPECT_TRUE(fault.starts_with("emulator: divergent barrier: threads wait at both ")) << fault;
}

TEST_F(Emulator, ReportsAShuffleThatSomeLanesSkip) {
  const std::string fault = FaultOf([] {
    if (wk::get_lane_id() < 5) wk::wave_shuffle(1, 0);
  });
  EXPECT_TRUE(fault.starts_with("emulator: divergent barrier: only 5 of ")) << fault;
}

TEST_F(Emulator, ReportsAWritePastSharedMemory) {
  EXPECT_EQ(FaultOf([] { wk::shared_memory<int>()[4] = 0; }),
            "emulator: a write past the end of shared memory (block 0)");
}

TEST_F(Emulator, PoisonsSharedMemoryForEachBlock) {
  wk::Context ctx;
  float seen[2] = {};
  const auto read_then_write = [](float* out) {
    out[wk::get_block_1d_id()] = std::exchange(*wk::shared_memory<float>(), 1.0F);
  };
  wk::launch(ctx, read_then_write, {.grid = 2, .block = 1, .shared_bytes = 4}, seen);
  EXPECT_TRUE(std::isnan(seen[0]));
  EXPECT_TRUE(std::isnan(seen[1]));
}

TEST_F(Emulator, ShufflesThreadsAndBlocksRepeatablyBySeed) {
  const auto order_for = [](std::uint64_t seed) {
    wk::emulator::settings().shuffle_seed = seed;
    wk::Context ctx;
    std::vector<int> order;
    const auto sign_in = [](std::vector<int>* list) {
      list->push_back(wk::get_block_1d_id() * 100 + wk::get_thread_local_1d_id());
    };
    wk::launch(ctx, sign_in, {.grid = 9, .block = 100}, &order);
    return order;
  };
  const std::vector<int> shuffled = order_for(1);
  EXPECT_TRUE(std::ranges::is_sorted(order_for(0)));
  EXPECT_EQ(shuffled, order_for(1));
  EXPECT_NE(shuffled, order_for(2));
  EXPECT_FALSE(std::ranges::is_sorted(shuffled, {}, [](int id) { return id / 100; }));
  EXPECT_FALSE(std::is_sorted(shuffled.begin(), shuffled.begin() + 100));
  EXPECT_EQ(std::set<int>(shuffled.begin(), shuffled.end()).size(), 900U);
}

TEST_F(Emulator, LetsAnyWaveLeaveABarrierBeforeTheOthers) {
  wk::emulator::settings().shuffle_seed = 1;
  wk::Context ctx;
  constexpr int kBlocks = 100;
  constexpr int kThreads = 4 * wk::kWaveSize;
  std::vector<int> waves;
  const auto sign_out = [&] {
    wk::block_sync_lds();
    wk::block_sync_lds();
    waves.push_back(wk::get_warp_local_1d_id());
  };
  wk::launch(ctx, sign_out, {.grid = kBlocks, .block = kThreads});
  // The last thread to arrive doesn't stop, so the second to leave is the first that was woken.
  int leads[4] = {};
  for (int block = 0; block < kBlocks; ++block) ++leads[waves[block * kThreads + 1]];
  for (const int count : leads) EXPECT_GT(count, kBlocks / 10);
}

TEST_F(Emulator, DeliversACopyOnlyWhenItIsWaitedFor) {
  if (!wk::platform::kHasAsyncCopy) GTEST_SKIP() << "the GPU that it imitates copies at once";
  using Four = wk::Vector<int, 4>;
  const Four from[] = {Four::Filled(1), Four::Filled(2), Four::Filled(3)};
  std::vector<int> seen;
  const auto copy_in_groups = [&] {
    Four* const to = wk::shared_memory<Four>();
    const auto look = [&] { seen.insert(seen.end(), {to[0][0], to[1][0], to[2][0]}); };
    for (int i = 0; i < 3; ++i) {
      to[i] = Four::Filled(0);
      wk::platform::start_copy_to_shared(to + i, from + i);
      if (i < 2) wk::platform::end_group_of_copies();
    }
    look();
    wk::platform::wait_for_earlier_copies();
    look();
    wk::platform::wait_for_copies();
    look();
  };
  wk::Context ctx;
  wk::launch(ctx, copy_in_groups, {.block = 1, .shared_bytes = sizeof(from)});
  EXPECT_EQ(seen, (std::vector{-1, -1, -1, 1, -1, -1, 1, 2, 3}));
}

TEST_F(Emulator, HasTheLimitsOfTheGpuItImitates) {
  wk::emulator::settings().clusters = true;
  const wk::DeviceProperties with_clusters = wk::Context{}.Device();
  wk::emulator::settings().clusters = false;
  EXPECT_EQ(wk::Context{}.Device().max_cluster_size, 1);
  EXPECT_EQ(with_clusters.wave_size, WAVEKIT_EMULATE);
  const bool amd = with_clusters.wave_size == 64;
  EXPECT_EQ(with_clusters.max_cluster_size, amd ? 1 : 16);
  EXPECT_EQ(with_clusters.shared_bytes_per_block, (amd ? 64 : 227) * 1024);
  EXPECT_EQ(with_clusters.MaxGrid(1024), amd ? (1 << 22) - 1 : INT32_MAX);
}

}  // namespace
}  // namespace wavekit_test
