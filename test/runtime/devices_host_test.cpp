// On a machine with several GPUs, everything follows the stream and not the current device.
#include <gtest/gtest.h>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/event.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"
#include "wavekit/runtime/profile.hpp"

namespace wavekit_test {
namespace {

class TwoDevices : public ::testing::Test {
 protected:
  TwoDevices() {
    wk::emulator::settings().devices = 2;
    const wk::detail::OnDevice on_device{1};
    stream_ = wk::OwnedStream{};
  }

  ~TwoDevices() override {
    EXPECT_EQ(wk::platform::current_device(), 0);
    wk::emulator::settings().devices = 1;
  }

  wk::OwnedStream stream_;  // on device 1
};

void add_one(wk::Context& ctx, int* value) {
  const auto scratch = ctx.BorrowScratch(64);
  wk::launch(ctx, [](int* counter) { ++*counter; }, {.block = 1}, value);
}

TEST_F(TwoDevices, AContextIsOnItsStreamsDevice) {
  wk::Context ctx{stream_.Get()};
  EXPECT_EQ(ctx.DeviceOrdinal(), 1);
  const GuardedTensor<int> value{ctx, {{1}}, {0}};
  add_one(ctx, value.Data());
  EXPECT_EQ(value.Get()[0], 1);
  EXPECT_EQ((wk::Context{stream_.Get(), {.device = 1}}.DeviceOrdinal()), 1);
}

TEST_F(TwoDevices, TheDefaultStreamIsOnTheGivenDeviceOrTheCurrentOne) {
  EXPECT_EQ(wk::Context{}.DeviceOrdinal(), 0);
  EXPECT_EQ((wk::Context{nullptr, {.device = 1}}.DeviceOrdinal()), 1);
}

TEST_F(TwoDevices, AnotherDeviceThanTheStreamsIsRefused) {
  const auto error = [&](std::int64_t device) {
    return error_of([&] { const wk::Context ctx{stream_.Get(), {.device = device}}; });
  };
  EXPECT_EQ(error(0), "Context: device = 0, but the stream is on device 1");
  EXPECT_EQ(error(2), "wavekit: device 2 can't be selected");
  EXPECT_EQ(error(0x100000001), "wavekit: device 2147483647 can't be selected");
}

TEST_F(TwoDevices, GraphsAndEventsFollowTheContext) {
  wk::Context ctx{stream_.Get()};
  const GuardedTensor<int> value{ctx, {{1}}, {0}};
  const wk::Graph graph{ctx, [&] { add_one(ctx, value.Data()); }};
  wk::Event start;
  wk::Event stop;
  start.Record(ctx);
  graph.Launch();
  stop.Record(ctx);
  EXPECT_GE(stop.MillisecondsSince(start), 0);
  wk::profile(ctx, {.warmup_iters = 1, .measure_iters = 2}, [&] { graph.Launch(); });
  EXPECT_EQ(value.Get()[0], 4);
}

TEST_F(TwoDevices, EventsAreComparedOnlyOnceRecordedOnOneDevice) {
  const std::string refusal =
      "Event: MillisecondsSince needs two events that were recorded on one device";
  wk::Event start;
  wk::Event stop;
  stop.Record(wk::Context{});
  EXPECT_EQ(error_of([&] { stop.MillisecondsSince(start); }), refusal);
  EXPECT_EQ(error_of([&] { start.MillisecondsSince(stop); }), refusal);
  start.Record(wk::Context{stream_.Get()});
  EXPECT_EQ(error_of([&] { stop.MillisecondsSince(start); }), refusal);
}

}  // namespace
}  // namespace wavekit_test
