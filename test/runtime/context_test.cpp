#include "wavekit/runtime/context.hpp"

#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/tracking_allocator.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/event.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

struct AddOne {
  WAVEKIT_DEVICE void operator()(const int* from, int* to) const { *to = *from + 1; }
};

void add_two_through_scratch(wk::Context& ctx, int* value, std::size_t scratch_bytes) {
  const auto scratch = ctx.BorrowScratch(scratch_bytes);
  wk::launch(ctx, AddOne{}, {.block = 1}, value, scratch.At<int>());
  wk::launch(ctx, AddOne{}, {.block = 1}, scratch.At<int>(), value);
}

TEST(Context, KeepsOneScratchBlockAndReturnsIt) {
  TrackingAllocator allocator;
  {
    wk::Context ctx{nullptr, {.allocator = &allocator}};
    EXPECT_EQ(ctx.ScratchBytes(), 0U);
    for (const std::size_t bytes : {100, 5000, 200}) ctx.ReserveScratch(bytes);
    EXPECT_EQ(ctx.ScratchBytes(), 5000U);
    EXPECT_EQ(allocator.live.size(), 1U);
  }
  EXPECT_TRUE(allocator.live.empty());
}

TEST(Context, StaysUsableAfterItsAllocatorFails) {
  TrackingAllocator allocator;
  wk::Context ctx{nullptr, {.allocator = &allocator}};
  const GuardedTensor<int> value{ctx, {{1}}, {40}};
  allocator.failing_call = 0;
  EXPECT_EQ(error_of([&] { add_two_through_scratch(ctx, value.Data(), 64); }),
            "wavekit: the allocator has no 64 bytes of scratch");
  add_two_through_scratch(ctx, value.Data(), 64);
  EXPECT_EQ(value.Get()[0], 42);
}

TEST(Context, KeepsAGraphsScratchWhenALaterCallNeedsMore) {
  TrackingAllocator allocator;
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get(), {.allocator = &allocator}};
  const GuardedTensor<int> value{ctx, {{1}}, {0}};
  const wk::Graph graph{ctx, [&] { add_two_through_scratch(ctx, value.Data(), 64); }};
  EXPECT_TRUE(value.IsUntouched());
  add_two_through_scratch(ctx, value.Data(), 1 << 20);
  graph.Launch();
  graph.Launch();
  EXPECT_EQ(value.Get()[0], 6);
  EXPECT_EQ(allocator.live.size(), 2U);
}

TEST(Context, ReleasesItsScratchOnRequest) {
  TrackingAllocator allocator;
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get(), {.allocator = &allocator}};
  const GuardedTensor<int> value{ctx, {{1}}, {0}};
  for (int call = 0; call < 2; ++call) {
    add_two_through_scratch(ctx, value.Data(), 64);
    ctx.ReleaseScratch();
    EXPECT_TRUE(allocator.live.empty());
    EXPECT_EQ(ctx.ScratchBytes(), 0U);
  }
  EXPECT_EQ(value.Get()[0], 4);
}

TEST(Context, MayOutliveItsStream) {
  TrackingAllocator allocator;
  {
    wk::OwnedStream stream;
    wk::Context ctx{stream.Get(), {.allocator = &allocator}};
    ctx.ReserveScratch(64);
    stream = wk::OwnedStream{};
  }
  EXPECT_TRUE(allocator.live.empty());
}

TEST(Context, RefusesADeviceThatIsNotThere) {
  EXPECT_THROW((wk::Context{nullptr, {.device = 999}}), wk::Error);
}

// As a framework does, which first meets a stream when it is being captured.
TEST(Context, MayBeMadeDuringACapture) {
  const wk::OwnedStream stream;
  wk::Context outer{stream.Get()};
  const GuardedTensor<int> value{outer, {{1}}, {0}};
  std::optional<wk::Context> ctx;
  const auto first_call = [&] {
    add_two_through_scratch(ctx.emplace(stream.Get()), value.Data(), 64);
  };
  const wk::Graph graph{outer, first_call};
  EXPECT_TRUE(value.IsUntouched());
  graph.Launch();
  EXPECT_EQ(value.Get()[0], 2);
}

TEST(Graph, EndsTheCaptureWhenACallThrows) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const GuardedTensor<int> value{ctx, {{1}}, {0}};
  const auto bad_call = [&] {
    wk::launch(ctx, AddOne{}, {.block = 0}, value.Data(), value.Data());
  };
  EXPECT_THROW((wk::Graph{ctx, bad_call}), wk::Error);
  wk::Event start;
  wk::Event stop;
  start.Record(ctx);
  add_two_through_scratch(ctx, value.Data(), 4);
  stop.Record(ctx);
  EXPECT_GE(stop.MillisecondsSince(start), 0);
  EXPECT_EQ(value.Get()[0], 2);
}

TEST(DeviceTensor, CopiesBothWaysAndMoves) {
  const wk::Context ctx;
  wk::DeviceTensor<int, 2> first{ctx, {2, std::size_t{3}}};
  first.CopyFrom(std::array{1, 2, 3, 4, 5, 6});
  const wk::DeviceTensor<int, 2> second = std::move(first);
  EXPECT_EQ(second.ToVector(), (std::vector{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(second.View().Length(1), 3);

  wk::DeviceTensor<bool, 0> flag{ctx};
  flag.CopyFrom(std::array{true});
  EXPECT_EQ(flag.ToVector(), std::vector{true});
  EXPECT_TRUE((wk::DeviceTensor<float, 2>{ctx, {0, 7}}).ToVector().empty());
}

TEST(DeviceTensor, RefusesBadSizes) {
  const wk::Context ctx;
  wk::DeviceTensor<int, 1> tensor{ctx, {3}};
  EXPECT_EQ(error_of([&] { tensor.CopyFrom(std::vector{1, 2}); }),
            "DeviceTensor: the host range has 2 elements and the tensor 3");
  EXPECT_THROW((wk::DeviceTensor<int, 1>{ctx, {-1}}), wk::Error);
  EXPECT_THROW((wk::DeviceTensor<int, 2>{ctx, {1LL << 40, 1LL << 40}}), wk::Error);
}

}  // namespace
}  // namespace wavekit_test
