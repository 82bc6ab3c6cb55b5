// The errors of views, contexts and launches. test/misuse/ has those of the operations.
#include <gtest/gtest.h>

#include <vector>

#include "support/values.hpp"
#include "wavekit/runtime/any_tensor_view.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

TEST(RuntimeErrors, ViewsWhoseRankIsARunTimeValue) {
  float element = 0;
  EXPECT_EQ(error_of([&] { wk::make_tensor_view(&element, std::vector{1, 1}, std::vector{1}); }),
            "make_tensor_view: 2 lengths but 1 strides");
  for (const int rank : {-1, 33}) {
    EXPECT_EQ(
        error_of([&] { wk::AnyTensorView(&element, wk::DataType::kFloat, wk::Layout{rank}); }),
        "AnyTensorView: rank " + std::to_string(rank) + " is outside the range 0 to 32");
  }
  EXPECT_EQ(error_of([] { wk::element_size(static_cast<wk::DataType>(17)); }),
            "wavekit: 17 is not a DataType");
}

TEST(RuntimeErrors, DeviceTensors) {
  const wk::Context ctx;
  using Matrix = wk::DeviceTensor<int, 2>;
  EXPECT_EQ(error_of([&] { Matrix(ctx, {2, -1}); }),
            "DeviceTensor: length -1 (axis 1) is negative or makes the size overflow");
  EXPECT_EQ(error_of([&] { Matrix(ctx, {1LL << 31, 1LL << 30}); }),
            "DeviceTensor: length 1073741824 (axis 1) is negative or makes the size overflow");

  Matrix matrix{ctx, {1, 2}};
  EXPECT_EQ(matrix.Length(-1), 2);
  matrix.CopyFrom({4, 5});
  std::vector<int> host(3);
  EXPECT_EQ(error_of([&] { matrix.CopyTo(host); }),
            "DeviceTensor: the host range has 3 elements and the tensor 2");
  EXPECT_EQ(error_of([&] { matrix.CopyFrom(host); }),
            "DeviceTensor: the host range has 3 elements and the tensor 2");
  EXPECT_EQ(host, std::vector<int>(3));
  EXPECT_EQ(matrix.ToVector(), (std::vector{4, 5}));
}

TEST(RuntimeErrors, WhatACaptureCannotHold) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  wk::DeviceTensor<int, 0> value{ctx};
  EXPECT_EQ(error_of([&] { wk::Graph(ctx, [&] { value.CopyFrom({1}); }); }),
            "DeviceTensor: a copy from or to the host can't be captured in a graph");
  EXPECT_EQ(error_of([&] { wk::Graph(ctx, [&] { ctx.Synchronize(); }); }),
            "emulator: a stream can't be waited for in a capture");
  EXPECT_EQ(error_of([] { wk::Graph(wk::Context{}, [] {}); }),
            "emulator: the default stream can't be captured");
}

TEST(RuntimeErrors, ClustersThatCannotBeLaunched) {
  const auto error = [](const auto& kernel, const wk::LaunchConfig& config, bool has_clusters) {
    wk::Context ctx;
    const bool had_clusters = std::exchange(wk::emulator::settings().clusters, has_clusters);
    std::string message = error_of([&] { wk::launch(ctx, kernel, config); });
    wk::emulator::settings().clusters = had_clusters;
    return message;
  };
  const auto reach_rank_two = [] { wk::cluster_shared(wk::shared_memory<int>(), 2); };
  EXPECT_EQ(error(reach_rank_two, {}, true), "emulator: rank 2 is outside the cluster (block 0)");
  if (wk::Context{}.Device().max_cluster_size == 1) return;
  EXPECT_EQ(error([] {}, {.grid = 3, .cluster = 2}, true),
            "launch: cluster = 2 doesn't divide grid = 3");
  EXPECT_EQ(error([] {}, {.grid = 2, .cluster = 2}, false),
            "emulator: the launch exceeds the limits of the emulated 32-lane GPU");
}

}  // namespace
}  // namespace wavekit_test
