#include <gtest/gtest.h>

#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/print.hpp"
#include "wavekit/runtime/launch.hpp"
#include "wavekit/runtime/profile.hpp"

namespace wavekit_test {
namespace {

template <class T>
struct Increment {
  WAVEKIT_DEVICE void operator()(T* counter) const { wk::atomic_add(counter, 1); }
};

TEST(DryRun, RecordsLaunchesAndScratchAndRunsNothing) {
  wk::Context ctx;
  GuardedTensor<int> counter(ctx, {{1}}, {7});
  const wk::CallPlan plan = ctx.DryRun([&] {
    ctx.ReserveScratch(4096);
    ctx.ReserveScratch(512);
    ctx.FillBytes(counter.Data(), 0, sizeof(int));
    wk::launch(ctx, Increment<int>{}, {.grid = 3, .block = 64, .shared_bytes = 16}, counter.Data());
  });
  EXPECT_EQ(wk::to_string(plan),
            "Increment: grid 3, block 64, cluster 1, shared 16 bytes\nscratch 4096 bytes");
  EXPECT_EQ(ctx.ScratchBytes(), 0U);
  EXPECT_TRUE(counter.IsUntouched());
}

TEST(DryRun, EndsWhenACallThrows) {
  wk::Context ctx;
  GuardedTensor<int> counter(ctx, {{1}}, {0});
  const auto increment = [&](int block) {
    wk::launch(ctx, Increment<int>{}, {.block = block}, counter.Data());
  };
  EXPECT_THROW(ctx.DryRun([&] { increment(0); }), wk::Error);
  increment(5);
  EXPECT_EQ(counter.Get(), std::vector{5});
}

TEST(Profile, RunsTheCallsAsOftenAsAsked) {
  wk::Context ctx;
  GuardedTensor<int> counter(ctx, {{1}}, {0});
  const auto increment = [&] { wk::launch(ctx, Increment<int>{}, {.block = 1}, counter.Data()); };
  EXPECT_GT(wk::profile(ctx, {.warmup_iters = 2, .measure_iters = 5}, increment), 0);
  EXPECT_EQ(error_of([&] { wk::profile(ctx, {.measure_iters = 0}, increment); }),
            "profile: measure_iters = 0 is less than 1");
  EXPECT_EQ(error_of([&] { wk::profile(ctx, {.warmup_iters = -1}, increment); }),
            "profile: warmup_iters = -1 is negative");
  EXPECT_EQ(counter.Get(), std::vector{7});
}

struct PrintTensor {
  WAVEKIT_DEVICE void operator()(int value) const {
    auto tensor = wk::make_static_tensor<wk::AddressSpaceEnum::Vgpr, int>(
        wk::make_naive_tensor_descriptor_packed(wk::Sequence<2>{}));
    tensor(wk::Sequence<1>{}) = value;
    wk::print(tensor);
  }
};

TEST(Print, ShowsDescriptorsAndStaticTensors) {
  using wk::make_tuple;
  using wk::Number;
  using wk::Sequence;
  EXPECT_EQ(wk::to_string(wk::make_naive_tensor_descriptor_aligned(make_tuple(2, 3), 4)),
            "lengths {2, 3}, strides {4, 1}, space 7");
  const auto padded = wk::transform_tensor_descriptor(
      wk::make_naive_tensor_descriptor_packed(Sequence<2, 2>{}),
      make_tuple(wk::make_pass_through_transform(Number<2>{}),
                 wk::make_right_pad_transform(Number<2>{}, Number<1>{})),
      make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
  EXPECT_EQ(wk::to_string(padded), "lengths {2, 3}, offsets {{0, 1, _}, {2, 3, _}}, space 4");
  auto tensor = wk::make_static_tensor<wk::AddressSpaceEnum::Vgpr, wk::half_t>(padded);
  tensor(Sequence<1, 0>{}) = -1.5;
  EXPECT_EQ(wk::to_string(tensor), "{{0, 0, _}, {-1.5, 0, _}}");
  auto vectors = wk::make_static_tensor<wk::AddressSpaceEnum::Vgpr, wk::float2_t>(
      wk::make_naive_tensor_descriptor_packed(Sequence<1>{}));
  vectors(Sequence<0>{}) = {1, 2};
  EXPECT_EQ(wk::to_string(vectors), "{(1, 2)}");
  EXPECT_EQ(wk::to_string(wk::StridedLayout<1>{1, {5}, {-2}}), "lengths {5}, strides {-2}");
}

TEST(Print, WorksInAKernel) {
  wk::Context ctx;
  testing::internal::CaptureStdout();
  wk::launch(ctx, PrintTensor{}, {.block = 1}, -9);
  ctx.Synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "{0, -9}\n");
}

}  // namespace
}  // namespace wavekit_test
