// Who owns scratch memory, and for how long.
#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <thread>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/tracking_allocator.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

struct AddOne {
  WAVEKIT_DEVICE void operator()(const int* from, int* to) const { *to = *from + 1; }
};

// Returns the scratch memory that it used.
const int* add_two(wk::Context& ctx, int* value, std::size_t scratch_bytes = 64) {
  const auto scratch = ctx.BorrowScratch(scratch_bytes);
  wk::launch(ctx, AddOne{}, {.block = 1}, value, scratch.At<int>());
  wk::launch(ctx, AddOne{}, {.block = 1}, scratch.At<int>(), value);
  return scratch.At<int>();
}

// A graph from the runtime's own calls, of which the context is told nothing.
using RuntimeGraph = wk::detail::Owner<wk::platform::GraphHandle, wk::platform::destroy_graph>;

template <class Calls>
RuntimeGraph capture(wk::StreamHandle stream, const Calls& calls) {
  wk::platform::begin_capture(stream);
  calls();
  return RuntimeGraph{wk::platform::end_capture(stream)};
}

// A GPU's runtime reports a graph's end a moment later, from another thread.
template <class Condition>
bool eventually(const Condition& holds) {
  for (int i = 0; i < 2000 && !holds(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  return holds();
}

class Scratch : public testing::Test {
 protected:
  TrackingAllocator allocator_;
  wk::OwnedStream stream_;
  wk::Context ctx_{stream_.Get(), {.allocator = &allocator_}};
  GuardedTensor<int> value_{ctx_, {{1}}, {0}};
};

TEST_F(Scratch, LoansMayNest) {
  for (int round = 0; round < 2; ++round) {
    const auto outer = ctx_.BorrowScratch(4);
    wk::launch(ctx_, AddOne{}, {.block = 1}, value_.Data(), outer.At<int>());
    for (const std::size_t bytes : {4, 100000}) {
      EXPECT_NE(add_two(ctx_, value_.Data(), bytes), outer.At<int>());
    }
    ctx_.ReleaseScratch();
    EXPECT_TRUE(allocator_.live.contains(outer.At<int>()));
    wk::launch(ctx_, AddOne{}, {.block = 1}, outer.At<int>(), value_.Data());
  }
  EXPECT_EQ(value_.Get()[0], 4);
  EXPECT_TRUE(allocator_.live.empty());
}

TEST_F(Scratch, ALoanAndAGraphNeverShareMemory) {
  const auto calls = [&] { add_two(ctx_, value_.Data()); };
  const wk::Graph graph{ctx_, calls};
  const auto loan = ctx_.BorrowScratch(4);
  EXPECT_EQ(error_of([&] { graph.Launch(); }),
            "Graph: the graph's scratch memory is borrowed: end that loan first");
  EXPECT_EQ(error_of([&] { wk::Graph(ctx_, calls); }),
            "wavekit: scratch memory that was borrowed before a capture is still out during it");
  EXPECT_TRUE(value_.IsUntouched());
}

TEST_F(Scratch, ADryRunCountsNestedLoansTogether) {
  const auto calls = [&] {
    const auto outer = ctx_.BorrowScratch(1000);
    add_two(ctx_, value_.Data(), 500);
  };
  const std::size_t bytes = ctx_.DryRun(calls).scratch_bytes;
  EXPECT_EQ(bytes, 1024U + 500);
  ctx_.ReserveScratch(bytes);
  calls();
  EXPECT_EQ(allocator_.calls, 1);
}

TEST_F(Scratch, AGraphKeepsItsMemoryAfterItsContext) {
  std::optional<wk::Context> ctx{std::in_place, stream_.Get(),
                                 wk::ContextOptions{.allocator = &allocator_}};
  std::optional<wk::Graph> graph{std::in_place, *ctx, [&] {
                                   add_two(*ctx, value_.Data());
                                   ctx->ReleaseScratch();
                                 }};
  graph->Launch();
  ctx.reset();
  EXPECT_EQ(allocator_.live.size(), 1U);
  graph->Launch();
  graph.reset();
  EXPECT_TRUE(allocator_.live.empty());
  EXPECT_EQ(value_.Get()[0], 4);
}

TEST_F(Scratch, AGraphKeepsTheMemoryOfAContextThatEndsInItsCapture) {
  std::optional<wk::Graph> graph{std::in_place, ctx_, [&] {
                                   wk::Context inner{stream_.Get(), {.allocator = &allocator_}};
                                   add_two(inner, value_.Data());
                                 }};
  ctx_.ReleaseScratch();
  EXPECT_EQ(allocator_.live.size(), 1U);
  graph->Launch();
  EXPECT_EQ(value_.Get()[0], 2);
  graph.reset();
  EXPECT_TRUE(eventually([&] {
    ctx_.ReleaseScratch();
    return allocator_.live.empty();
  }));
}

TEST_F(Scratch, GraphsOfTheRuntimeShareNoMemory) {
  const int* const eager = add_two(ctx_, value_.Data());
  const int* used[3] = {};
  const RuntimeGraph first = capture(stream_.Get(), [&] {
    used[0] = add_two(ctx_, value_.Data());
    used[1] = add_two(ctx_, value_.Data());
  });
  const RuntimeGraph second =
      capture(stream_.Get(), [&] { used[2] = add_two(ctx_, value_.Data()); });
  EXPECT_EQ(used[0], used[1]);
  EXPECT_TRUE(used[0] != eager && used[2] != eager && used[0] != used[2]);
  EXPECT_EQ(ctx_.ScratchBytes(), 3 * 64U);
  for (const auto* graph : {&first, &second})
    wk::platform::launch_graph(graph->get(), stream_.Get());
  EXPECT_EQ(value_.Get()[0], 8);
}

TEST_F(Scratch, MemoryIsFreedWithTheGraphs) {
  constexpr std::size_t kStep = 1 << 16;
  constexpr std::size_t kGraphs = 40;
  wk::Context plain{stream_.Get()};
  for (wk::Context* ctx : {&ctx_, &plain}) {
    for (std::size_t i = 1; i <= kGraphs; ++i) {
      const auto calls = [&] { add_two(*ctx, value_.Data(), i * kStep); };
      wk::Graph{*ctx, calls}.Launch();
      wk::platform::launch_graph(capture(stream_.Get(), calls).get(), stream_.Get());
    }
    ctx->Synchronize();
    EXPECT_GE(ctx->ScratchBytes(), kGraphs * kStep);
    EXPECT_TRUE(eventually([&] { return ctx->ScratchBytes() <= 3 * kGraphs * kStep; }));
  }
  EXPECT_EQ(value_.Get()[0], static_cast<int>(8 * kGraphs));
  EXPECT_TRUE(eventually([&] {
    ctx_.ReleaseScratch();
    return allocator_.live.empty();
  }));
}

TEST_F(Scratch, AnAllocatorMayEndFirst) {
  std::optional<TrackingAllocator> allocator{std::in_place};
  wk::Context ctx{stream_.Get(), {.allocator = &*allocator}};
  add_two(ctx, value_.Data());
  const wk::Graph graph{ctx, [&] { add_two(ctx, value_.Data()); }};
  void* const memory = allocator->live.begin()->first;
  allocator.reset();
  wk::platform::deallocate_on(stream_.Get(), memory);
  EXPECT_EQ(error_of([&] { add_two(ctx, value_.Data()); }),
            "wavekit: the context's allocator has been destroyed");
  EXPECT_EQ(error_of([&] { graph.Launch(); }),
            "wavekit: the context's allocator has been destroyed");
  EXPECT_EQ(value_.Get()[0], 2);
}

TEST_F(Scratch, ADeviceWithoutMemoryPoolsHasItToo) {
  const auto pool = std::make_shared<wk::detail::ScratchPool>(ctx_.Queue(), nullptr, false);
  for (const std::size_t bytes : {1000, 1001}) {
    const wk::detail::Scratch scratch{pool, bytes, wk::detail::Borrower::kUser};
    wk::launch(ctx_, AddOne{}, {.block = 1}, value_.Data(), scratch.At<int>());
    wk::launch(ctx_, AddOne{}, {.block = 1}, scratch.At<int>(), value_.Data());
  }
  // Freeing the first block would have waited for the device.
  EXPECT_EQ(pool->Bytes(), 1000U + 1500);
  EXPECT_EQ(value_.Get()[0], 4);
}

TEST_F(Scratch, ThreadsMayShareAContextAndItsGraphs) {
  constexpr int kCalls = 200;
  const wk::Graph graph{ctx_, [&] { add_two(ctx_, value_.Data()); }};
  const auto repeatedly = [](auto call) {
    return std::jthread{[call] {
      for (int i = 0; i < kCalls; ++i) call(i);
    }};
  };
  {
    const auto growing = repeatedly([&](int i) { add_two(ctx_, value_.Data(), 64 + i); });
    const auto replaying = repeatedly([&](int) { graph.Launch(); });
    const auto planning =
        repeatedly([&](int) { ctx_.DryRun([&] { add_two(ctx_, value_.Data()); }); });
  }
  EXPECT_EQ(value_.Get()[0], 4 * kCalls);
}

struct SumOfTable {
  WAVEKIT_DEVICE void operator()(const wk::Array<int, 3000>& table, int* sum) const {
    *sum = 0;
    for (int i = 0; i < 3000; ++i) *sum += table[i] * (i % 7);
  }
};

TEST_F(Scratch, ArgumentsPastFourKibibytesGoThroughIt) {
  wk::Array<int, 3000> table{};
  int expected = 0;
  for (int i = 0; i < 3000; ++i) expected += (table[i] = i) * (i % 7);
  const wk::Graph graph{
      ctx_, [&] { wk::launch(ctx_, SumOfTable{}, {.block = 1}, table, value_.Data()); }};
  table = {};
  graph.Launch();
  EXPECT_EQ(value_.Get()[0], expected);
  EXPECT_GE(ctx_.ScratchBytes(), sizeof(table));
}

}  // namespace
}  // namespace wavekit_test
