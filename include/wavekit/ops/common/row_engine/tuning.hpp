// The limits between the row engine's regimes, as a policy type and as a value.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Derive from it and replace some fields. Every choice gives right results.
struct SoftmaxPolicy {
  static constexpr int kBlockSize = 256;
  // A row that needs more threads than this is spread over a cluster, where there are any.
  static constexpr int kSoloBlockSize = 512;
  static constexpr int kLargestBlockSize = 1024;
  static constexpr int kLargestClusterSize = 16;
  // How many times over a row may fill its threads before it is split between launches.
  static constexpr int kRounds = 4;
  // Rows up to this long go to a few lanes that hold little each.
  static constexpr int kShortRowBytes = 256;
  // Unaligned rows up to this long go through shared memory, with this much for each lane.
  static constexpr int kStagedRowBytes = 1024;
  static constexpr int kStagedLaneBytes = 128;
  // So do rows of up to this many elements along an axis that isn't innermost.
  static constexpr int kStagedColumnLength = 8;
  // The width of a tile of longer such rows, and what it narrows to if they then fit on chip.
  static constexpr int kColumnBytes = 128;
  static constexpr int kNarrowColumnBytes = 64;
};

namespace detail::row_engine {

struct Tuning {
  int block_size;
  int solo_block_size;
  int largest_block_size;
  int largest_cluster_size;
  int rounds;
  int short_row_bytes;
  int staged_row_bytes;
  int staged_lane_bytes;
  int staged_column_length;
  int column_bytes;
  int narrow_column_bytes;
  bool early = true;  // TUNE
};

template <class Policy>
inline constexpr Tuning kTuningOf = {
    Policy::kBlockSize,          Policy::kSoloBlockSize,    Policy::kLargestBlockSize,
    Policy::kLargestClusterSize, Policy::kRounds,           Policy::kShortRowBytes,
    Policy::kStagedRowBytes,     Policy::kStagedLaneBytes,  Policy::kStagedColumnLength,
    Policy::kColumnBytes,        Policy::kNarrowColumnBytes};

}  // namespace detail::row_engine
}  // namespace wavekit::inline WAVEKIT_ABI
