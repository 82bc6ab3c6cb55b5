// Launches what a top-k's plan says.
#pragma once

#include "wavekit/engine/grid.hpp"
#include "wavekit/ops/topk/block_kernel.hpp"
#include "wavekit/ops/topk/lanes_kernel.hpp"
#include "wavekit/ops/topk/radix_launch.hpp"
#include "wavekit/ops/topk/tiny_kernel.hpp"
#include "wavekit/ops/topk/wave_kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Rows, class Winners>
void launch_tiny_topk(Context& ctx, const Rows& rows, const Winners& winners) {
  constexpr int kThreads = TinyTopkKernel::kMaxThreads;
  const int length = static_cast<int>(rows.Length());
  const int rows_per_block = kThreads / length;
  const bool along_rows = magnitude(rows.Step()) < 32;
  launch_blocks(ctx,
                TinyTopkKernel{FastDivisor32{along_rows ? length : rows_per_block}, rows_per_block,
                               along_rows},
                {.grid = math::integer_divide_ceil(rows.count, rows_per_block),
                 .block = kThreads,
                 .shared_bytes = TinyTopkKernel::SharedBytes(sizeof(typename Rows::Key)),
                 .early_start = true},
                rows, winners);
}

template <int Kept, class Rows, class Winners>
void launch_lanes_topk(Context& ctx, const TopkPlan& plan, const Rows& rows,
                       const Winners& winners) {
  using Kernel = LanesTopkKernel<Kept>;
  static_assert(kLanesTopkLength < CompactCandidate<typename Rows::Order>::kLengthLimit);
  launch_blocks(
      ctx, Kernel{plan.lane_bits, FastDivisor32{static_cast<int>(rows.K())}},
      {.grid = math::integer_divide_ceil(rows.count, Kernel::kMaxThreads >> plan.lane_bits),
       .block = Kernel::kMaxThreads,
       .shared_bytes = sizeof(typename Kernel::template Shared<Rows>),
       .early_start = true},
      rows, winners);
}

template <int PerLane, class Rows, class Winners>
void launch_wave_topk(Context& ctx, const TopkPlan& plan, const Rows& rows,
                      const Winners& winners) {
  const int rows_per_block = plan.threads / ctx.Device().wave_size;
  launch_blocks(ctx, WaveTopkKernel<PerLane>{},
                {.grid = math::integer_divide_ceil(rows.count, rows_per_block),
                 .block = plan.threads,
                 .shared_bytes = WaveTopkKernel<PerLane>::SharedBytes(plan.threads),
                 .early_start = true},
                rows, winners);
}

template <class Rows>
void launch_summary(Context& ctx, const TopkPlan& plan, const Rows& rows,
                    const SummaryOf<Rows>& summary) {
  if (rows.Step() == 1) {
    launch_blocks(ctx, SummarizeRowsKernel{FastDivisor{plan.summary_blocks_per_row}},
                  {.grid = rows.count * plan.summary_blocks_per_row,
                   .block = plan.summary_threads,
                   .shared_bytes = SummarizeRowsKernel::kSharedBytes,
                   .early_start = true},
                  rows, summary);
  } else {
    const long_index_t threads = rows.count * summary.keys_per_row / kSummaryKeyGroup
                                 << plan.lane_bits;
    launch_blocks(ctx, SummarizeColumnsKernel{FastDivisor{rows.count}, plan.lane_bits},
                  {.grid = math::integer_divide_ceil(threads, plan.summary_threads),
                   .block = plan.summary_threads,
                   .early_start = true},
                  rows, summary);
  }
}

template <class Rows, class Winners, class SummaryArgument>
void launch_block_topk(Context& ctx, const TopkPlan& plan, const Rows& rows, const Winners& winners,
                       const SummaryArgument& summary) {
  launch_blocks(ctx, BlockTopkKernel{plan.block},
                {.grid = rows.count,
                 .block = plan.threads,
                 .shared_bytes = plan.block.SharedBytes(),
                 .early_start = true},
                rows, winners, summary);
}

template <TopkKernels Kernels, class Rows, class Winners>
void launch_topk_with_scratch(Context& ctx, const TopkPlan& plan, [[maybe_unused]] bool sorted,
                              const Rows& rows, const Winners& winners) {
  const Scratch scratch = ctx.ScratchForCall(plan.scratch.bytes);
  const SummaryOf<Rows> summary{plan.summary,
                                scratch.At<typename Rows::Key>(plan.scratch.summary_keys),
                                scratch.At<typename Rows::State>(plan.scratch.summary_states)};
  if (plan.scratch.histogram_bytes > 0) {
    ctx.FillBytes(scratch.At<void>(plan.scratch.histograms), 0, plan.scratch.histogram_bytes);
  }
  if constexpr (Kernels.summary) {
    if (plan.summary_threads > 0) launch_summary(ctx, plan, rows, summary);
  }
  if constexpr (Kernels.radix) {
    if (plan.regime == TopkRegime::kRadix)
      return launch_radix_topk(ctx, plan, sorted, scratch, rows, winners, summary);
  }
  if constexpr (Kernels.block) launch_block_topk(ctx, plan, rows, winners, summary);
}

template <TopkKernels Kernels, class Rows, class Winners>
void launch_topk(Context& ctx, const TopkPlan& plan, [[maybe_unused]] bool sorted, const Rows& rows,
                 const Winners& winners) {
  if constexpr (Kernels.tiny) {
    if (plan.regime == TopkRegime::kTiny) return launch_tiny_topk(ctx, rows, winners);
  }
  if constexpr (Kernels.lanes) {
    if (plan.regime == TopkRegime::kLanes) {
      if constexpr (Kernels.kept > 0) {
        return launch_lanes_topk<Kernels.kept>(ctx, plan, rows, winners);
      } else {
        const int kept = kept_by_each_lane(rows.K());
        if (kept == 2) return launch_lanes_topk<2>(ctx, plan, rows, winners);
        if (kept == 8) return launch_lanes_topk<8>(ctx, plan, rows, winners);
        return launch_lanes_topk<kLanesTopkK>(ctx, plan, rows, winners);
      }
    }
  }
  if constexpr (Kernels.few_keys) {
    if (plan.keys_per_lane == kFewKeysPerLane) {
      return launch_wave_topk<kFewKeysPerLane>(ctx, plan, rows, winners);
    }
  }
  if constexpr (Kernels.many_keys) {
    if (plan.keys_per_lane == kManyKeysPerLane) {
      return launch_wave_topk<kManyKeysPerLane>(ctx, plan, rows, winners);
    }
  }

  if constexpr (Kernels.summary || Kernels.radix) {
    launch_topk_with_scratch<Kernels>(ctx, plan, sorted, rows, winners);
  } else if constexpr (Kernels.block) {
    launch_block_topk(ctx, plan, rows, winners, OwnSummary{plan.summary});
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
