// Launches what a top-k's plan says.
#pragma once

#include "wavekit/ops/common/grid.hpp"
#include "wavekit/ops/topk/block_kernel.hpp"
#include "wavekit/ops/topk/lanes_kernel.hpp"
#include "wavekit/ops/topk/radix_kernel.hpp"
#include "wavekit/ops/topk/tiny_kernel.hpp"
#include "wavekit/ops/topk/wave_kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Rows, class Winners>
void launch_tiny_topk(Context& ctx, const Rows& rows, const Winners& winners) {
  constexpr int kThreads = TinyTopkKernel::kMaxThreads;
  const int length = static_cast<int>(rows.length);
  const int rows_per_block = kThreads / length;
  const bool along_rows = magnitude(rows.step) < 32;
  launch_blocks(ctx,
                TinyTopkKernel{FastDivisor32{along_rows ? length : rows_per_block}, rows_per_block,
                               along_rows},
                {.grid = math::integer_divide_ceil(rows.count, rows_per_block),
                 .block = kThreads,
                 .shared_bytes = TinyTopkKernel::SharedBytes(sizeof(typename Rows::Key))},
                rows, winners);
}

template <int Kept, class Rows, class Winners>
void launch_lanes_topk(Context& ctx, const TopkPlan& plan, const Rows& rows,
                       const Winners& winners) {
  using Kernel = LanesTopkKernel<Kept>;
  static_assert(kLanesTopkLength < CompactCandidate<typename Rows::Order>::kLengthLimit);
  launch_blocks(
      ctx, Kernel{plan.lane_bits, FastDivisor32{static_cast<int>(rows.k)}},
      {.grid = math::integer_divide_ceil(rows.count, Kernel::kMaxThreads >> plan.lane_bits),
       .block = Kernel::kMaxThreads,
       .shared_bytes = sizeof(typename Kernel::template Shared<Rows>)},
      rows, winners);
}

template <int PerLane, class Rows, class Winners>
void launch_wave_topk(Context& ctx, const TopkPlan& plan, const Rows& rows,
                      const Winners& winners) {
  const int rows_per_block = plan.threads / ctx.Device().wave_size;
  launch_blocks(ctx, WaveTopkKernel<PerLane>{},
                {.grid = math::integer_divide_ceil(rows.count, rows_per_block),
                 .block = plan.threads,
                 .shared_bytes = WaveTopkKernel<PerLane>::SharedBytes(plan.threads)},
                rows, winners);
}

template <class Rows, class RowSummary>
void launch_summary(Context& ctx, const TopkPlan& plan, const Rows& rows,
                    const RowSummary& summary) {
  if (rows.step == 1) {
    launch_blocks(ctx, SummarizeRowsKernel{FastDivisor{plan.summary_blocks_per_row}},
                  {.grid = rows.count * plan.summary_blocks_per_row,
                   .block = plan.summary_threads,
                   .shared_bytes = SummarizeRowsKernel::kSharedBytes},
                  rows, summary);
  } else {
    const long_index_t threads = rows.count * summary.keys_per_row / kSummaryKeyGroup
                                 << plan.lane_bits;
    launch_blocks(ctx, SummarizeColumnsKernel{FastDivisor{rows.count}, plan.lane_bits},
                  {.grid = math::integer_divide_ceil(threads, plan.summary_threads),
                   .block = plan.summary_threads},
                  rows, summary);
  }
}

template <class Rows, class Winners, class RowSummary>
void launch_radix_topk(Context& ctx, const TopkPlan& plan, bool sorted, const Scratch& scratch,
                       const Rows& rows, const Winners& winners, const RowSummary& summary) {
  using Key = Rows::Key;
  const auto list_at = [&](int list) {
    return WinnerList<Key>{
        scratch.At<Key>(plan.scratch.list_keys[list]),
        {scratch.At<void>(plan.scratch.list_positions[list]), plan.radix.wide_positions}};
  };
  auto* histograms = scratch.At<std::uint32_t>(plan.scratch.histograms);
  const auto select = [&](RadixRound round, const WinnerList<Key>& list) {
    const RadixItems<Key> items{round, plan.radix.run_bits, summary.keys, summary.keys_per_row,
                                list_at(1).positions};
    for (int step = 0; step <= plan.radix.passes + 1; ++step) {
      launch_blocks(ctx,
                    RadixTopkKernel{plan.radix, step, FastDivisor{plan.radix.tiles_per_row},
                                    histograms, scratch.At<RadixWindow>(plan.scratch.windows),
                                    scratch.At<TileCounts>(plan.scratch.tile_counts)},
                    {.grid = rows.count * plan.radix.tiles_per_row,
                     .block = kRadixThreads,
                     .shared_bytes = sizeof(RadixTopkKernel::Shared),
                     .early_start = step > 0 || round != RadixRound::kAllElements},
                    rows, items, list);
    }
    histograms += rows.count * plan.radix.passes * plan.radix.histogram_parts * kRadixBins;
  };
  if (summary.level_count > 0) select(RadixRound::kRuns, list_at(1));
  select(summary.level_count > 0 ? RadixRound::kElementsOfBestRuns : RadixRound::kAllElements,
         list_at(0));

  const auto tiles_of = [&](long_index_t size) {
    return ListTiles{FastDivisor{math::integer_divide_ceil(rows.k, size)}, size, rows.k};
  };
  int current = 0;
  const ListTiles sort_tiles = tiles_of(SortListKernel::kTile);
  for (long_index_t run = 0; sorted && run < sort_tiles.per_row.Divisor();
       run = math::max(2 * run, 1)) {
    launch_blocks(ctx, SortListKernel{sort_tiles, run},
                  {.grid = rows.count * sort_tiles.per_row.Divisor(),
                   .block = SortListKernel::kMaxThreads,
                   .shared_bytes = sizeof(SortListKernel::Shared<Key>),
                   .early_start = true},
                  list_at(current), list_at(1 - current));
    current = 1 - current;
  }

  // Each block of a softmax sums over its whole row's states or winners, so it takes the whole row.
  const ListTiles tiles = tiles_of(Rows::Scoring::kNormalizes ? rows.k : 1024);
  launch_blocks(ctx, WriteListKernel{tiles},
                {.grid = rows.count * tiles.per_row.Divisor(),
                 .block = WriteListKernel::kMaxThreads,
                 .shared_bytes = WriteListKernel::kSharedBytes,
                 .early_start = true},
                rows, winners, summary, list_at(current));
}

template <TopkKernels Kernels, class Rows, class Winners>
void launch_topk(Context& ctx, const TopkPlan& plan, bool sorted, const Rows& rows,
                 const Winners& winners) {
  if constexpr (Kernels.tiny) {
    if (plan.regime == TopkRegime::kTiny) return launch_tiny_topk(ctx, rows, winners);
  }
  if constexpr (Kernels.lanes) {
    if (plan.regime == TopkRegime::kLanes) {
      if (rows.k <= 2) return launch_lanes_topk<2>(ctx, plan, rows, winners);
      if (rows.k <= 8) return launch_lanes_topk<8>(ctx, plan, rows, winners);
      return launch_lanes_topk<kLanesTopkK>(ctx, plan, rows, winners);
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

  const Scratch scratch = ctx.BorrowScratch(plan.scratch.bytes);
  const Summary<typename Rows::Key, typename Rows::State> summary{
      plan.summary, scratch.At<typename Rows::Key>(plan.scratch.summary_keys),
      scratch.At<typename Rows::State>(plan.scratch.summary_states)};
  if (plan.scratch.histogram_bytes > 0) {
    ctx.FillBytes(scratch.At<void>(plan.scratch.histograms), 0, plan.scratch.histogram_bytes);
  }
  if constexpr (Kernels.summary) {
    if (plan.summary_threads > 0) launch_summary(ctx, plan, rows, summary);
  }
  if constexpr (Kernels.radix) {
    if (plan.regime == TopkRegime::kRadix) {
      return launch_radix_topk(ctx, plan, sorted, scratch, rows, winners, summary);
    }
  }
  if constexpr (Kernels.block) {
    launch_blocks(ctx, BlockTopkKernel{plan.block},
                  {.grid = rows.count,
                   .block = plan.threads,
                   .shared_bytes = plan.block.SharedBytes(),
                   .early_start = plan.summary_threads > 0},
                  rows, winners, summary);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
