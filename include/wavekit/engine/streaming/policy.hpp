// The tuning of reductions.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Derive from it, and hide the fields to change. No choice changes which results are right.
struct ReducePolicy {
  // A problem with no more elements than this for each multiprocessor gets the kernel with the
  // lowest latency.
  static constexpr int kSmallElements = 4096;
  static constexpr int kBlockSize = 256;
  // A row gets fewer lanes, down to a wave, while each has at most this many vectors.
  static constexpr int kVectorsPerLane = 64;
  // Shorter runs go through shared memory, unless their length suits vectors. A run that is a
  // whole row may be four times as long.
  static constexpr int kShortRowBytes = 256;
  // Columns that are shorter, or together narrower, than this go there too.
  static constexpr int kLongColumnLength = 24;
  static constexpr int kWideColumnBytes = 64;
  // A block's shared memory: one tile of whole rows, or two of splits of rows.
  static constexpr int kTileBytes = 56 * 1024;
  // The width of the columns that a block takes.
  static constexpr int kStripBytes = 512;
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
    static_assert(math::min(Policy::kVectorsPerLane, Policy::kStripBytes) > 0,
                  "A policy's kVectorsPerLane and kStripBytes are positive.");
    return {.small_elements = Policy::kSmallElements,
            .block_size = Policy::kBlockSize,
            .vectors_per_lane = Policy::kVectorsPerLane,
            .short_row_bytes = Policy::kShortRowBytes,
            .long_column_length = Policy::kLongColumnLength,
            .wide_column_bytes = Policy::kWideColumnBytes,
            .tile_bytes = Policy::kTileBytes,
            .strip_bytes = Policy::kStripBytes,
            .unsplit_bytes = Policy::kUnsplitBytes};
  }

  int small_elements;
  int block_size;
  int vectors_per_lane;
  int short_row_bytes;
  int long_column_length;
  int wide_column_bytes;
  int tile_bytes;
  int strip_bytes;
  int unsplit_bytes;
};

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
