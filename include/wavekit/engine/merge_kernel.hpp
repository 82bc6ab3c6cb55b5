// The launch after one that split its rows: it merges each row's partial states, in a fixed order.
#pragma once

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/collective/thread_map.hpp"
#include "wavekit/engine/grid.hpp"
#include "wavekit/engine/row_operation.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The state of split s of row r is `partials[s * rows + r]`. A group of lanes merges one row's, and
// then gives it to the reporter.
template <RowOperation Op, class Reporter>
struct MergeKernel {
  using State = Op::State;
  static constexpr int kBatch =
      sizeof(State) <= 32 ? 4 : 1;  // the states that a thread has in flight
  static constexpr int kMaxThreads = sizeof(State) <= 32 ? kMaxBlockSize : kMaxWaveSize;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const auto [group, lane] = threads.CoordinateOf(get_thread_local_1d_id());
    const long_index_t row = (first_block + get_block_1d_id()) * threads.Groups() + group;
    const bool active = row < rows && lane < threads.Lanes();
    const auto destination = reporter.Locate(row);
    wait_for_previous_kernel();
    allow_next_kernel();

    // In two levels, since one long chain of merges would lose accuracy.
    constexpr int kBatchesPerRun = 16;
    const int step = kBatch * threads.Lanes();
    State total = op.Empty();
    WAVEKIT_NO_UNROLL
    for (long_index_t first = lane; active && first < splits;) {
      State run = MergeBatch(row, first);
      first += step;
      WAVEKIT_NO_UNROLL
      for (int i = 1; i < kBatchesPerRun && first < splits; ++i, first += step)
        op.Merge(run, MergeBatch(row, first));
      if (first > lane + kBatchesPerRun * step) op.Merge(run, total);
      total = run;
    }
    total = shared_reduce(total, merge_operator(op), lane, threads.Lanes(),
                          shared_memory<State>() + get_thread_local_1d_id(), threads.Groups());
    if (active && lane == 0) reporter(row, destination, total);
  }

  WAVEKIT_DEVICE State MergeBatch(long_index_t row, long_index_t first) const {
    Registers<State, kBatch> batch;
    WAVEKIT_UNROLL
    for (int i = 0; i < kBatch; ++i)
      batch(i) = partials[math::min(first + i * threads.Lanes(), splits - 1) * rows + row];
    State merged = batch[0];
    WAVEKIT_UNROLL
    for (int i = 1; i < kBatch; ++i) {
      if (first + i * threads.Lanes() < splits) op.Merge(merged, batch[i]);
    }
    return merged;
  }

  const State* partials;
  long_index_t rows;
  long_index_t splits;
  ThreadMap threads;
  Op op;
  Reporter reporter;
};

// `reporter.Locate(row)` finds a row's addresses while the kernel may still be waiting to start,
// and `reporter(row, addresses, state)` gets them back.
template <RowOperation Op, class Reporter>
void merge_splits(Context& ctx, const Op& op, const typename Op::State* partials, long_index_t rows,
                  long_index_t splits, const Reporter& reporter) {
  using Kernel = MergeKernel<Op, Reporter>;
  constexpr int kUsualBlockSize = math::min(256, Kernel::kMaxThreads);
  constexpr int kLeastGroups = 4;  // to read whole sectors
  const long_index_t wanted_lanes = math::integer_divide_ceil(splits, Kernel::kBatch);
  const auto groups =
      static_cast<int>(math::min(rows, math::max(kUsualBlockSize / wanted_lanes, kLeastGroups)));
  const ThreadMap threads{groups,
                          static_cast<int>(math::min(wanted_lanes, Kernel::kMaxThreads / groups))};
  launch_blocks(
      ctx, Kernel{partials, rows, splits, threads, op, reporter},
      {.grid = math::integer_divide_ceil(rows, groups),
       .block = math::integer_least_multiple(threads.Size(), ctx.Device().wave_size),
       .shared_bytes = threads.Lanes() > 1 ? threads.Size() * sizeof(typename Op::State) : 0,
       .early_start = true});
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
