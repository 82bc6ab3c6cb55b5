// The tuning of reductions.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Derive from it, and hide the fields to change. No choice changes which results are right.
struct ReducePolicy {
  static constexpr int kBlockSize = 256;
  // A row gets fewer lanes, down to kMinLanes, while each has at most this many vectors.
  static constexpr int kVectorsPerLane = 64;
  static constexpr int kMinLanes = 8;
  // Shorter rows go through shared memory, unless their length suits vectors.
  static constexpr int kShortRowBytes = 256;
  // A block's shared memory: one tile of whole rows, or two of parts of rows.
  static constexpr int kTileBytes = 56 * 1024;
  // The width of a tile of long columns.
  static constexpr int kStripBytes = 1024;
  // Rows are split until the blocks fill the device this well, in up to this many rounds.
  static constexpr int kFullPercent = 80;
  static constexpr int kMostRounds = 4;
  // A block with no more to read than this finishes sooner than a second launch would.
  static constexpr int kUnsplitBytes = 64 * 1024;
};

namespace detail {

// A policy as a value.
struct ReduceTuning {
  template <class Policy>
  static constexpr ReduceTuning Of() {
    static_assert(math::is_power_of_two(Policy::kBlockSize) && Policy::kBlockSize >= kMaxWaveSize &&
                      Policy::kBlockSize <= kMaxBlockSize,
                  "A policy's kBlockSize is a power of two from 64 to 1024.");
    static_assert(Policy::kTileBytes >= 1024 && Policy::kTileBytes <= 56 * 1024,
                  "A policy's kTileBytes is from 1 to 56 KiB.");
    static_assert(math::min(Policy::kVectorsPerLane, Policy::kMinLanes, Policy::kStripBytes,
                            Policy::kFullPercent, Policy::kMostRounds) > 0,
                  "A policy's counts are positive.");
    return {Policy::kBlockSize,     Policy::kVectorsPerLane, Policy::kMinLanes,
            Policy::kShortRowBytes, Policy::kTileBytes,      Policy::kStripBytes,
            Policy::kFullPercent,   Policy::kMostRounds,     Policy::kUnsplitBytes};
  }

  int block_size;
  int vectors_per_lane;
  int min_lanes;
  int short_row_bytes;
  int tile_bytes;
  int strip_bytes;
  int full_percent;
  int most_rounds;
  int unsplit_bytes;
};

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
