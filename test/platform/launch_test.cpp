#include "wavekit/runtime/launch.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit_test {
namespace {

struct ReverseEachBlock {
  WAVEKIT_DEVICE void operator()(int* out, int byte_offset) const {
    int* staged = wk::shared_memory<int>(byte_offset);
    const int thread = wk::get_thread_local_1d_id();
    const int first = wk::get_block_1d_id() * wk::get_block_size();
    staged[thread] = first + thread;
    wk::block_sync_lds();
    out[first + thread] = staged[wk::get_block_size() - 1 - thread];
  }
};

TEST(Launch, GivesABlockAllOfItsSharedMemory) {
  wk::Context ctx;
  const int bytes = ctx.Device().shared_bytes_per_block;
  const GuardedTensor<int> out{ctx, {{3, 100}}};
  wk::launch(ctx, ReverseEachBlock{}, {.grid = 3U, .block = 100L, .shared_bytes = bytes},
             out.Data(), bytes - 400);
  std::vector<int> expected(300);
  for (int i = 0; i < 300; ++i) expected[i] = i / 100 * 100 + 99 - i % 100;
  EXPECT_EQ(out.Get(), expected);
}

struct ReportWave {
  static constexpr int kMaxThreads = 128;

  WAVEKIT_DEVICE void operator()(std::int64_t* out) const {
    const wk::LaneMask every_third = wk::wave_ballot(wk::get_lane_id() % 3 == 0);
    if (wk::get_thread_local_1d_id() != 127) return;
    out[0] = wk::get_warp_size();
    out[1] = wk::platform::popcount(every_third);
    out[2] = wk::platform::bit_width(every_third);
    out[3] = wk::get_warp_local_1d_id();
    out[4] = wk::platform::permute_bytes<0x7250>(0x33221100, 0x77665544);
  }
};

TEST(Launch, HostAndDeviceAgreeOnTheWave) {
  wk::Context ctx;
  const GuardedTensor<std::int64_t> out{ctx, {{5}}};
  wk::launch(ctx, ReportWave{}, {.block = 128}, out.Data());
  const std::int64_t lanes = ctx.Device().wave_size;
  EXPECT_EQ(out.Get(), (Extents{lanes, (lanes + 2) / 3, (lanes - 1) / 3 * 3 + 1, 128 / lanes - 1,
                                0x77225500}));
}

TEST(Launch, RefusesWhatTheDeviceOrTheKernelCannotRun) {
  wk::Context ctx{nullptr, {.limits = {.shared_bytes_per_block = 65536, .max_cluster_size = 1}}};
  const GuardedTensor<std::int64_t> out{ctx, {{5}}};
  const auto refusal = [&](const wk::LaunchConfig& config) {
    return error_of([&] { wk::launch(ctx, ReportWave{}, config, out.Data()); });
  };
  EXPECT_EQ(refusal({.block = 129}), "launch: block = 129 is outside the range 1 to 128");
  EXPECT_EQ(refusal({.block = 128, .shared_bytes = 65537}),
            "launch: shared_bytes = 65537 is outside the range 0 to 65536");
  EXPECT_EQ(refusal({.grid = 2, .block = 128, .cluster = 2}),
            "launch: cluster = 2 is outside the range 1 to 1");
  EXPECT_TRUE(refusal({.grid = 1LL << 31, .block = 128}).starts_with("launch: grid = 2147483648"));
  EXPECT_EQ(refusal({.grid = 0, .block = 128}), "no error");
  EXPECT_TRUE(out.IsUntouched());
}

struct ReadNeighbour {
  WAVEKIT_DEVICE void operator()(int* out) const {
    int* mine = wk::shared_memory<int>();
    const bool leader = wk::get_thread_local_1d_id() == 0;
    if (leader) *mine = wk::get_block_1d_id();
    wk::cluster_arrive();
    wk::cluster_wait();
    const int next = (wk::get_cluster_rank() + 1) % wk::get_cluster_size();
    if (leader) out[wk::get_block_1d_id()] = *wk::cluster_shared(mine, next);
    wk::cluster_arrive();
    wk::cluster_wait();
  }
};

TEST(Launch, BlocksOfTheLargestClusterShareMemory) {
  wk::Context ctx;
  const int size = ctx.Device().max_cluster_size;
  const GuardedTensor<int> out{ctx, {{2, size}}};
  wk::launch(ctx, ReadNeighbour{},
             {.grid = 2 * size, .block = 64, .shared_bytes = 4, .cluster = size}, out.Data());
  std::vector<int> expected(out.Size());
  for (int block = 0; block < 2 * size; ++block) {
    expected[block] = block / size * size + (block + 1) % size;
  }
  EXPECT_EQ(out.Get(), expected);
}

struct CountAndBound {
  WAVEKIT_DEVICE void operator()(std::uint64_t* out) const {
    const std::uint64_t id = wk::get_block_1d_id() * 64 + wk::get_thread_local_1d_id();
    wk::atomic_add(out, std::uint64_t{1} << 32);
    wk::atomic_max(out + 1, id << 33);
    wk::atomic_min(out + 2, id + 7);
  }
};

TEST(Launch, AtomicsSpanBlocks) {
  wk::Context ctx;
  const GuardedTensor<std::uint64_t> out{ctx, {{3}}, {0, 0, 1000}};
  wk::launch(ctx, CountAndBound{}, {.grid = 5, .block = 64}, out.Data());
  EXPECT_EQ(out.Get(), (std::vector<std::uint64_t>{320ULL << 32, 319ULL << 33, 7}));
}

}  // namespace
}  // namespace wavekit_test
