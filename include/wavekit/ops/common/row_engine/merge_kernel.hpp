// Merges runs of partial statistics, where there are too many for each mapping block to read.
#pragma once

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

inline constexpr int kMergeRun = 16;

// Both arrays are by tile, part and row.
template <class Statistic>
struct MergeStep {
  const Statistic* from;
  Statistic* to;
  long_index_t to_count;
  long_index_t from_parts;
  FastDivisor to_parts;
  FastDivisor tile_rows;
};

template <Operation Op>
struct MergeKernel {
  static constexpr int kMaxThreads = 128;

  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op,
                                 const MergeStep<typename Op::Statistic>& step) const {
    allow_next_kernel();
    wait_for_previous_kernel();
    const long_index_t at =
        (first_block + get_block_1d_id()) * kMaxThreads + get_thread_local_1d_id();
    if (at >= step.to_count) return;
    const long_index_t line = step.tile_rows.Divide(at);
    const long_index_t tile = step.to_parts.Divide(line);
    const long_index_t first = (line - tile * step.to_parts.Divisor()) * kMergeRun;
    const long_index_t rows = step.tile_rows.Divisor();
    const auto* from = step.from + (tile * step.from_parts + first - line) * rows + at;
    const auto partial = [&](int i) {
      return first + i < step.from_parts ? from[i * rows] : Op::Empty();
    };
    step.to[at] = pairwise_sum<kMergeRun>(partial, merger(op));
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
