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
  long_index_t blocks;
  int block_size;
  int shared_bytes;
};

constexpr MergePlan plan_merge(long_index_t outputs, long_index_t parts, int partial_bytes,
                               const DeviceProperties& device) {
  constexpr int kBlockSize = 256;
  const auto lanes =
      static_cast<int>(math::min(math::integer_divide_ceil(parts, kMergeBatch), kBlockSize));
  const auto columns = static_cast<int>(math::min(outputs, kBlockSize / lanes));
  const ThreadGrid threads{columns, lanes};
  return {parts, threads, math::integer_divide_ceil(outputs, columns), threads.BlockSize(device),
          threads.SharedBytes(partial_bytes)};
}

// Part p of output i is partials[p * results.output_count + i].
template <Reducer R, class Out>
struct MergeKernel {
  using Partial = R::Partial;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const int columns = plan.threads.columns.Divisor();
    const int lanes = plan.threads.lanes;
    const int lane = plan.threads.columns.Divide(get_thread_local_1d_id());
    const long_index_t output =
        (first_block + get_block_1d_id() - lane) * columns + get_thread_local_1d_id();
    const bool active = output < results.output_count && lane < lanes;
    Partial partial = reducer.Close(reducer.template Start<1>(), 0, 0);
    const auto place = results.finish.Locate(output);
    wait_for_previous_kernel();
    allow_next_kernel();

    WAVEKIT_NO_UNROLL
    for (long_index_t first = lane; active && first < plan.parts; first += kMergeBatch * lanes) {
      StaticBuffer<AddressSpaceEnum::Vgpr, Partial, kMergeBatch> batch;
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
    if (active && lane == 0) results.finish.Store(place, partial);
  }

  const Partial* partials;
  R reducer;
  MergePlan plan;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
