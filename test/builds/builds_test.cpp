// WaveKit inside libraries that were built with other flags than this program.
#include <gtest/gtest.h>
#include <string_view>

#include <thread>
#include <vector>

#include "builds/libraries.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"

namespace wavekit_test {
namespace {

const bool kOnGpu = std::string_view{wk::kBackendName} != "emulator";

TEST(Builds, TwoSharedLibrariesEachLaunchTheirOwnKernels) {
  wk::Context ctx;
  // On a GPU, long enough for clusters, which the softmax library was compiled without.
  const int columns = kOnGpu ? 1 << 17 : 1 << 10;
  const GuardedTensor<wk::half_t> zeros{
      ctx, {{2, columns}}, std::vector<wk::half_t>(2 * columns, 0)};
  std::vector<std::int16_t> peaked(2 * columns, 1);
  peaked[77] = 5;
  peaked[columns + 900] = 6;
  const GuardedTensor<std::int16_t> x{ctx, {{2, columns}}, peaked};
  for (const bool shares_context : {false, true}) {
    const GuardedTensor<float> y{ctx, {{2, columns}}};
    const GuardedTensor<std::int16_t> values{ctx, {{2}}};
    const GuardedTensor<int> indices{ctx, {{2}}};
    softmax_library(ctx, zeros.Data(), y.Data(), 2, columns);
    if (shares_context) {
      topk_library(ctx, x.Data(), values.Data(), indices.Data(), 2, columns);
    } else {
      topk_library(x.Data(), values.Data(), indices.Data(), 2, columns);
    }
    EXPECT_EQ(y.Get(), std::vector(2 * columns, 1.0F / columns));
    EXPECT_EQ(values.Get(), (std::vector<std::int16_t>{5, 6}));
    EXPECT_EQ(indices.Get(), (std::vector{77, 900}));
  }
}

// Each thread ends with its work still queued, and each sum reads the last one's result.
TEST(Builds, ThreadsShareAContextOnPerThreadDefaultStreams) {
  wk::Context ctx;
  const int n = kOnGpu ? 1 << 25 : 1 << 15;
  const GuardedTensor<int> ones{ctx, {{n}}, std::vector(n, 1)};
  const GuardedTensor<int> sum{ctx, {{1}}, {0}};
  constexpr int kThreads = 6;
  constexpr int kCalls = 10;
  const auto calls = [&] {
    for (int call = 0; call < kCalls; ++call) per_thread::start_sum(ones.Data(), n, sum.Data());
  };
  for (int i = 0; i < kThreads / 2; ++i) std::thread{calls}.join();
  {
    std::vector<std::jthread> together;
    together.reserve(kThreads / 2);
    for (int i = 0; i < kThreads / 2; ++i) together.emplace_back(calls);
  }
  per_thread::wait();
  // A stream that waits for no other shows whether all was done by then.
  const wk::OwnedStream unordered;
  int total = 0;
  wk::platform::copy_bytes(unordered.Get(), &total, sum.Data(), sizeof(total));
  wk::platform::synchronize(unordered.Get());
  EXPECT_EQ(total, kThreads * kCalls * n);
}

TEST(BuildsDeathTest, WithoutExceptionsAnErrorPrintsAndAborts) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  wk::Context ctx;
  const GuardedTensor<int> x{ctx, {{2, 3}}, {1, 2, 3, 4, 5, 6}};
  const GuardedTensor<int> y{ctx, {{3, 2}}};
  EXPECT_DEATH(transpose_without_exceptions(x.Data(), y.Data(), 2, 3, 2),
               "transpose: y has lengths");
  transpose_without_exceptions(x.Data(), y.Data(), 2, 3, 3);
  EXPECT_EQ(y.Get(), (std::vector{1, 4, 2, 5, 3, 6}));
}

TEST(Builds, OtherHeadersMacrosAreHarmlessAndStay) {
  wk::Context ctx;
  const GuardedTensor<std::uint8_t> x{ctx, {{3}}, {200, 100, 7}};
  const GuardedTensor<int> sum{ctx, {{1}}};
  EXPECT_TRUE(sum_after_system_headers(x.Data(), 3, sum.Data()));
  EXPECT_EQ(sum.Get()[0], 307);
}

}  // namespace
}  // namespace wavekit_test
