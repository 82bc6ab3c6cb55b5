// The tuning of transpose, split, concat and cast. It never changes a result.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Derive from this and hide the fields to change. Policies share their kernels.
struct CopyPolicy {
  // With about this many elements for each multiprocessor or fewer, threads move single elements
  // and skip shared memory. The limit is lower where a wave's loads touch many cache lines.
  static constexpr int kSmallElements = 4096;
  // Rows that are contiguous on both sides skip shared memory from this many bytes on.
  static constexpr int kAlignedRowBytes = 128;
  static constexpr int kUnalignedRowBytes = 1024;
  // The size of a tile's elements, up to 32 KiB. With 0, nothing passes through shared memory.
  static constexpr int kTileBytes = 32768;
  static constexpr int kTileThreads = 256;  // from 64 to 256
  // The length of a tile's contiguous runs in the output, in percent of those in the input.
  static constexpr int kOutputRunPercent = 100;
};

namespace detail {

inline constexpr int kMaxTileBytes = 32768;
inline constexpr int kMaxTileThreads = 256;

struct CopyTuning {
  int small_elements;
  int aligned_row_bytes;
  int unaligned_row_bytes;
  int tile_bytes;
  int tile_threads;
  int output_run_percent;

  constexpr bool IsShortRow(long_index_t bytes, bool aligned) const {
    return bytes < (aligned ? aligned_row_bytes : unaligned_row_bytes);
  }

  // Small tensors get small tiles, so that every multiprocessor has some.
  constexpr int TileBytesFor(long_index_t total_bytes, const DeviceProperties& device) const {
    const long_index_t share = total_bytes / (4 * device.multiprocessors);
    return static_cast<int>(math::min(tile_bytes, math::max(share, tile_threads * kVectorBytes)));
  }
};

template <class Policy>
constexpr CopyTuning copy_tuning() {
  return {Policy::kSmallElements,
          Policy::kAlignedRowBytes,
          Policy::kUnalignedRowBytes,
          math::clamp(Policy::kTileBytes, 0, kMaxTileBytes),
          math::clamp(Policy::kTileThreads, kMaxWaveSize, kMaxTileThreads),
          math::clamp(Policy::kOutputRunPercent, 1, 10000)};
}

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
