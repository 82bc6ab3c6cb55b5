// What the plans of the kernels have in common.
#pragma once

#include "wavekit/ops/reduce/parts.hpp"
#include "wavekit/ops/reduce/policy.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// What a plan needs to know of a reduction's types.
struct ReduceTypes {
  constexpr int StoredBytes() const { return kVectorBytes / vector_width; }

  int vector_width;
  int value_bytes;  // of an element once it is decoded
  int partial_bytes;
  bool reads_gaps;  // whether the source may load anything within its span
};

// The kernels may use 64 registers, which leaves room for half the threads that a GPU can hold.
constexpr long_index_t count_resident_threads(const DeviceProperties& device) {
  return long_index_t{device.multiprocessors} * device.threads_per_multiprocessor / 2;
}

// Into how many parts to split each row, if unsplit there are `blocks` blocks of `block_bytes`.
// The blocks fill the device a whole number of times, or nearly. No part is under `least_bytes`.
constexpr long_index_t count_parts(long_index_t blocks, long_index_t block_bytes,
                                   long_index_t least_bytes, const DeviceProperties& device,
                                   const ReduceTuning& tuning) {
  if (block_bytes <= tuning.unsplit_bytes) return 1;
  const long_index_t resident = math::max(count_resident_threads(device) / tuning.block_size, 1);
  constexpr int kMostRounds = 4;
  constexpr int kFullPercent = 65;
  long_index_t parts = math::max(resident / blocks, 1);
  for (int rounds = 2; rounds <= kMostRounds; ++rounds) {
    const long_index_t slots = math::integer_least_multiple(blocks * parts, resident);
    if (100 * blocks * parts >= kFullPercent * slots) break;
    const long_index_t more = rounds * resident / blocks;
    if (more > parts && block_bytes / more >= tuning.unsplit_bytes) parts = more;
  }
  return math::min(parts, math::integer_divide_ceil(block_bytes, least_bytes));
}

struct ReduceLaunch {
  long_index_t grid = 0;
  int block = 0;
  int shared_bytes = 0;
  bool early_start = true;
};

// The threads of a block as `lanes` for each of `columns` outputs. Neighbouring threads are the
// `together` lanes of one column, and then those of the next column.
struct ThreadGrid {
  struct Place {
    int column;
    int lane;  // out of range for a thread that is left over
  };

  constexpr ThreadGrid() = default;
  constexpr ThreadGrid(int column_count, int lane_count, int lanes_together = 1)
      : columns(column_count), together(lanes_together), lanes(lane_count) {}

  WAVEKIT_DEVICE Place PlaceOf(int thread) const {
    const int group = together.Divide(thread);
    const int round = columns.Divide(group);
    return {group - round * columns.Divisor(), thread + (round - group) * together.Divisor()};
  }

  // For shared_reduce.
  constexpr int SharedBytes(int partial_bytes) const {
    return lanes > 1 ? columns.Divisor() * lanes * partial_bytes : 0;
  }

  FastDivisor32 columns;
  FastDivisor32 together;
  int lanes = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
