// The circumstances in which any call must work, each written once for all operations.
#pragma once

#include "stress/stage.hpp"
#include "support/tracking_allocator.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test::stress {

// The capture allocates the scratch, and a later call outgrows it.
inline void in_a_graph(Stage& stage) {
  stage.RunAndCheck();
  wk::Context ctx = stage.worker.NewContext(stage.test);
  stage.Upload();
  const wk::Graph graph{ctx, [&] { stage.test.call(ctx); }};
  stage.RequireNothingWritten("during the capture");
  stage.FillScratch(ctx, 0xFF);
  ctx.ReserveScratch(2 * ctx.ScratchBytes() + 1);
  for (int replay = 0; replay < 2; ++replay) {
    stage.Upload();
    graph.Launch();
    stage.RequireSameResults("in a replay");
  }
}

// Lets the next kernel start at once, where the device can, and then takes its time.
struct SlowCopy {
  WAVEKIT_DEVICE void operator()(const std::uint64_t* from, std::uint64_t* to, std::int64_t count,
                                 int delay) const {
    wk::allow_next_kernel();
    std::uint64_t odd = 1;
    for (int i = 0; i < delay; ++i) odd = odd * odd + 2;
    const int threads = wk::get_grid_size() * wk::get_block_size();
    const int thread = wk::get_block_1d_id() * wk::get_block_size() + wk::get_thread_local_1d_id();
    for (std::int64_t i = thread; i < count && odd != 7; i += threads) to[i] = from[i];
  }
};

// The producer also writes the outputs, so a call that starts too early shows either way.
inline void after_a_slow_producer(Stage& stage) {
  stage.RunAndCheck();
  auto* const words = reinterpret_cast<std::uint64_t*>(stage.Memory());
  const auto count = static_cast<std::int64_t>(stage.Size() / sizeof(*words));
  stage.Upload(stage.Size());
  stage.ctx.FillBytes(words, 0x11, stage.Size());
  wk::launch(stage.ctx, SlowCopy{}, {.grid = 2, .block = 128}, words + count, words, count,
             kOnGpu ? 100000 : 0);
  stage.test.call(stage.ctx);
  stage.RequireSameResults("after a slow producer");
}

// Each allocation fails in turn: by null or by throwing, in a capture or not, and with or without
// a smaller block to give back.
inline void with_a_failing_allocator(Stage& stage) {
  stage.RunAndCheck();
  const bool throws = stage.test.Flag("allocator throws", 2);
  const bool captured = stage.test.Flag("captured", 2);
  const bool has_block = stage.test.Flag("has a block", 2);
  bool failed = true;
  for (int turn = 0; failed; ++turn) {
    TrackingAllocator allocator;
    {
      wk::Context ctx = stage.worker.NewContext(stage.test, &allocator);
      ctx.ReserveScratch(has_block ? 1 : 0);
      allocator.failing_call = allocator.calls + turn;
      allocator.throws = throws;
      const auto call = [&] { stage.test.call(ctx); };
      const auto run = [&] { captured ? wk::Graph{ctx, call}.Launch() : call(); };
      stage.Upload();
      failed = true;
      try {
        run();
        failed = false;
      } catch (const std::bad_alloc&) {
        require(throws, "std::bad_alloc came from elsewhere");
      } catch (const wk::Error& error) {
        require(std::string(error.what()).starts_with("wavekit: the allocator has no"),
                error.what());
      }
      require(failed == (allocator.calls > allocator.failing_call), "a failure went unreported");
      require(failed || turn > 0 || stage.plan.scratch_bytes <= 1, "the allocator wasn't used");
      if (failed) {
        stage.RequireNothingWritten("by a call that found no memory");
        run();
      }
      stage.RequireSameResults("after the allocator failed");
    }
    require(allocator.live.empty(), "scratch memory leaked");
  }
}

// Each output in turn begins at the last element of each other tensor, up to a few pieces.
inline void with_overlapping_tensors(Stage& stage) {
  stage.RunAndCheck();
  stage.Upload();
  std::deque<Operand>& all = stage.test.operands;
  const std::size_t count = std::min<std::size_t>(all.size(), 6);
  for (std::size_t pair = 0; pair < count * count; ++pair) {
    Operand& output = all[pair / count];
    const Operand& other = all[pair % count];
    if (&output == &other || output.role == Role::kInput) continue;
    // A single element might be exactly in place.
    if (output.before->Size() == 0 || other.before->Size() < 2) continue;
    const Placement& at = other.layout.placement;
    auto last = reinterpret_cast<std::uintptr_t>(other.origin);
    for (std::size_t axis = 0; axis < at.lengths.size(); ++axis) {
      last += (at.lengths[axis] - 1) * at.strides[axis] * other.layout.element_bytes;
    }
    unsigned char* const own = output.origin;
    output.origin = reinterpret_cast<unsigned char*>(last - last % output.layout.element_bytes);
    const std::string error = error_of([&] { stage.test.call(stage.ctx); });
    output.origin = own;
    require(error.find("may overlap") != std::string::npos,
            std::string(output.name) + " over " + other.name + " gave: " + error);
  }
  stage.RequireNothingWritten("by a call that was refused");
  stage.test.call(stage.ctx);
  stage.RequireSameResults("after a refusal");
}

// For the sanitizers. Each tensor ends with an allocation of its own, and what lies before it, the
// outputs and the scratch are all undefined. So they see a stray read, which guards can't.
inline void in_exact_allocations(Stage& stage) {
  const auto copy = [&](void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) wk::platform::copy_bytes(stage.ctx.Stream(), to, from, bytes);
  };
  std::deque<wk::DeviceTensor<unsigned char, 1>> memory;
  std::deque<RawBytes> results;
  const auto span_of = [](const Operand& operand) {
    return operand.origin - (operand.layout.origin - operand.layout.span_begin);
  };
  for (Operand& operand : stage.test.operands) {
    const ImageLayout& at = operand.layout;
    memory.push_back({stage.ctx, {at.span_end - ImageLayout::kGuardBytes}});
    operand.origin = memory.back().Data() + (at.origin - ImageLayout::kGuardBytes);
    if (operand.role == Role::kOutput) continue;
    copy(span_of(operand), &operand.before->Contents()[at.span_begin], at.span_end - at.span_begin);
  }
  stage.test.call(stage.ctx);
  for (Operand& operand : stage.test.operands) {
    const ImageLayout& at = operand.layout;
    RawBytes& image = results.emplace_back(operand.before->Contents());
    operand.after = image.data();
    if (operand.role == Role::kInput) continue;
    copy(&image[at.span_begin], span_of(operand), at.span_end - at.span_begin);
  }
  stage.ctx.ReleaseScratch();
  stage.ctx.Synchronize();
  stage.Check();
}

}  // namespace wavekit_test::stress
