// What the plans of the kernels have in common.
#pragma once

#include "wavekit/collective/thread_map.hpp"
#include "wavekit/engine/streaming/policy.hpp"
#include "wavekit/engine/streaming/splits.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// What a plan needs to know of a reduction's types.
struct ReduceTypes {
  constexpr int StoredBytes() const { return kVectorBytes / vector_width; }

  int vector_width;
  int staged_bytes;  // of an element in a tile
  int state_bytes;
  bool reads_gaps;  // whether the source may load anything within its span
};

// The kernels may use 64 registers, which leaves room for half the threads that a GPU can hold.
constexpr long_index_t count_resident_threads(const DeviceProperties& device) {
  return long_index_t{device.multiprocessors} * device.threads_per_multiprocessor / 2;
}

// How many blocks a device runs at once.
struct Residency {
  constexpr Residency(const DeviceProperties& device, int block_size, int enough_percent = 100,
                      int most_percent = 100)
      : enough(Blocks(device, block_size, enough_percent)),
        most(Blocks(device, block_size, most_percent)) {}

  static constexpr long_index_t Blocks(const DeviceProperties& device, int block_size,
                                       int percent) {
    const long_index_t threads = count_resident_threads(device) / device.multiprocessors;
    return math::max(threads * percent / 100 / block_size, 1) * device.multiprocessors;
  }

  // Blocks that start early crowd the multiprocessors that are free first. Long ones that don't
  // fill the device would leave the others idle to the end.
  constexpr bool SuitsEarlyStart(long_index_t blocks, long_index_t block_bytes,
                                 const ReduceTuning& tuning) const {
    return block_bytes <= tuning.unsplit_bytes || 10 * blocks > 9 * most;
  }

  long_index_t enough;  // to keep memory busy
  long_index_t most;
};

// Into how many splits to split each row, if unsplit there are `blocks` blocks of `block_bytes`.
// The blocks fill the device a whole number of times, or nearly. No split is under `least_bytes`.
constexpr long_index_t count_splits(long_index_t blocks, long_index_t block_bytes,
                                    long_index_t least_bytes, long_index_t unsplit_bytes,
                                    const Residency& resident) {
  if (block_bytes <= unsplit_bytes) return 1;
  constexpr int kMostFills = 4;
  constexpr int kFullPercent = 65;
  long_index_t splits = math::max(resident.enough / blocks, 1);
  if (10 * blocks * splits < 7 * resident.enough && blocks * (splits + 1) <= resident.most)
    ++splits;
  for (int fills = 2; fills <= kMostFills; ++fills) {
    const long_index_t slots = blocks * splits <= resident.most
                                   ? resident.enough
                                   : math::integer_least_multiple(blocks * splits, resident.most);
    if (100 * blocks * splits >= kFullPercent * slots) break;
    const long_index_t more = fills * resident.most / blocks;
    if (more > splits && block_bytes / more >= unsplit_bytes) splits = more;
  }
  return math::min(splits, math::integer_divide_ceil(block_bytes, least_bytes));
}

struct ReduceLaunch {
  long_index_t grid = 0;  // for the problem that was planned
  int block = 0;
  int shared_bytes = 0;
  bool early_start = true;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
