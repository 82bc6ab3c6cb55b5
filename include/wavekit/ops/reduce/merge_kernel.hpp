// The second launch of a split reduction: it combines each row's partial results in a fixed order.
#pragma once

#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/ops/reduce/plan.hpp"
#include "wavekit/ops/reduce/reducer.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The partial results that a thread has in flight.
inline constexpr int kMergeBatch = 4;

struct MergePlan {
  long_index_t parts;
  ThreadGrid threads;
  ReduceLaunch launch;
};

constexpr MergePlan plan_merge(long_index_t outputs, long_index_t parts, int partial_bytes,
                               const DeviceProperties& device) {
  constexpr int kUsualBlockSize = 256;
  constexpr int kLeastColumns = 4;  // to read whole sectors
  const long_index_t wanted_lanes = math::integer_divide_ceil(parts, kMergeBatch);
  const auto columns = static_cast<int>(
      math::min(outputs, math::max(kUsualBlockSize / wanted_lanes, kLeastColumns)));
  const auto lanes = static_cast<int>(math::min(wanted_lanes, kMaxBlockSize / columns));
  const ThreadGrid threads{columns, lanes};
  return {parts,
          threads,
          {.grid = math::integer_divide_ceil(outputs, columns),
           .block = math::integer_least_multiple(columns * lanes, device.wave_size),
           .shared_bytes = threads.SharedBytes(partial_bytes)}};
}

// Part p of output i is partials[p * results.output_count + i].
template <Reducer R, class Out>
struct MergeKernel {
  using Partial = R::Partial;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const int columns = plan.threads.columns.Divisor();
    const int lanes = plan.threads.lanes;
    const auto [column, lane] = plan.threads.PlaceOf(get_thread_local_1d_id());
    const long_index_t output = (first_block + get_block_1d_id()) * columns + column;
    const bool active = output < results.output_count && lane < lanes;
    Partial partial = reducer.Close(reducer.template Start<1>(), 0, 0);
    const Offsets<3> addresses = results.rows(output);
    wait_for_previous_kernel();
    allow_next_kernel();

    WAVEKIT_NO_UNROLL
    for (long_index_t first = lane; active && first < plan.parts; first += kMergeBatch * lanes) {
      Registers<Partial, kMergeBatch> batch;
      WAVEKIT_UNROLL
      for (int i = 0; i < kMergeBatch; ++i) {
        const long_index_t part = math::min(first + i * lanes, plan.parts - 1);
        batch(i) = partials[part * results.output_count + output];
      }
      WAVEKIT_UNROLL
      for (int i = 0; i < kMergeBatch; ++i) {
        if (first + i * lanes < plan.parts) reducer(partial, batch[i]);
      }
    }
    partial = shared_reduce(partial, reducer, lane, lanes,
                            shared_memory<Partial>() + get_thread_local_1d_id(), columns);
    if (active && lane == 0) results.finish(output, addresses, partial);
  }

  const Partial* partials;
  R reducer;
  MergePlan plan;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
