// What the plans of the kernels have in common.
#pragma once

#include "wavekit/ops/reduce/cut.hpp"
#include "wavekit/ops/reduce/policy.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// What a plan needs to know of a reduction's types.
struct ReduceTypes {
  int vector_width;
  int value_bytes;  // of an element once it is decoded
  int partial_bytes;
  bool reads_gaps;  // whether the source may load what lies between its elements
};

// Into how many parts to split each row, if unsplit there are `blocks` blocks of `block_bytes`.
// Parts are as small as `least_bytes` only while multiprocessors would otherwise be idle.
constexpr long_index_t count_parts(long_index_t blocks, long_index_t block_bytes,
                                   long_index_t least_bytes, int blocks_per_multiprocessor,
                                   const DeviceProperties& device, const ReduceTuning& tuning) {
  if (block_bytes <= tuning.unsplit_bytes) return 1;
  constexpr int kBlocksToBeBusy = 4;
  const auto parts_for = [&](int per_multiprocessor, long_index_t part_bytes) {
    return math::min(long_index_t{device.multiprocessors} * per_multiprocessor / blocks,
                     math::integer_divide_ceil(block_bytes, part_bytes));
  };
  return math::max(
      parts_for(blocks_per_multiprocessor, math::max(tuning.unsplit_bytes, least_bytes)),
      parts_for(math::min(kBlocksToBeBusy, blocks_per_multiprocessor), least_bytes), 1);
}

// The threads of a block as `lanes` for each of `columns` outputs. Neighbours differ in column.
struct ThreadGrid {
  constexpr ThreadGrid() = default;
  constexpr ThreadGrid(int column_count, int lane_count)
      : columns(column_count), lanes(lane_count) {}

  constexpr int BlockSize(const DeviceProperties& device) const {
    return math::integer_least_multiple(columns.Divisor() * lanes, device.wave_size);
  }

  // For shared_reduce.
  constexpr int SharedBytes(int partial_bytes) const {
    return lanes > 1 ? columns.Divisor() * lanes * partial_bytes : 0;
  }

  FastDivisor32 columns;
  int lanes = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
