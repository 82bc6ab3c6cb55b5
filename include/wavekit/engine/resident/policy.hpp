// The limits between the kernels that keep a row on chip, as a policy type and as a value.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Derive from it and replace some fields. Every choice gives right results.
struct SoftmaxPolicy {
  // A problem with no more elements than this for each multiprocessor gets the kernel with the
  // lowest latency.
  static constexpr int kSmallElements = 4096;
  // For contiguous rows. Other layouts take twice as many threads.
  static constexpr int kBlockSize = 128;
  // A row that needs more threads than this goes on in a cluster, and then in shared memory.
  static constexpr int kSoloBlockSize = 256;
  // Halved in a cluster.
  static constexpr int kLargestBlockSize = 1024;
  static constexpr int kLargestClusterSize = 16;
  // How many times over a row may fill its threads before it is split between launches.
  static constexpr int kRounds = 4;
  // Rows up to this long go to a few lanes that hold little each.
  static constexpr int kShortRowBytes = 256;
  // Unaligned rows up to this long, or three times that for elements of 32 bits or more, go through
  // shared memory, where a tile has about this much for each thread.
  static constexpr int kStagedRowBytes = 208;
  static constexpr int kStagedLaneBytes = 128;
  // So do unaligned rows along an axis that isn't innermost, and aligned ones of which a thread
  // would hold no more than kTinyColumnBytes.
  static constexpr int kStagedColumnBytes = 64;
  static constexpr int kTinyColumnBytes = 32;
  // The width of a tile of longer such rows. It is doubled where they don't start on cache lines.
  static constexpr int kColumnBytes = 128;
};

// For reduce_rows and transform_rows, which run on the same kernels.
using RowPolicy = SoftmaxPolicy;

namespace detail::resident {

struct Tuning {
  template <class Policy>
  static constexpr Tuning Of() {
    return {Policy::kSmallElements,     Policy::kBlockSize,          Policy::kSoloBlockSize,
            Policy::kLargestBlockSize,  Policy::kLargestClusterSize, Policy::kRounds,
            Policy::kShortRowBytes,     Policy::kStagedRowBytes,     Policy::kStagedLaneBytes,
            Policy::kStagedColumnBytes, Policy::kTinyColumnBytes,    Policy::kColumnBytes};
  }

  int small_elements;
  int block_size;
  int solo_block_size;
  int largest_block_size;
  int largest_cluster_size;
  int iterations;
  int short_row_bytes;
  int staged_row_bytes;
  int staged_lane_bytes;
  int staged_column_bytes;
  int tiny_column_bytes;
  int column_bytes;
};

}  // namespace detail::resident

}  // namespace wavekit::inline WAVEKIT_ABI
