// How much of each dimension a tile takes.
#pragma once

#include <cstdint>

#include "wavekit/engine/streaming/tile_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The most elements that a thread folds at once.
inline constexpr int kTileFold = 8;
// The short rows that a thread takes at once.
inline constexpr int kShortRowBatch = 4;
// Those rows are this far apart, a constant, so that their addresses are too.
inline constexpr int kRowSpacing = 32;

// From the start of a row in a tile to one of its elements, in bytes.
using TilePlace = std::uint16_t;

// Grows a box, one axis at a time, while it fits: first to pieces that are long enough to read
// well, then along the rows, and then across more of them.
class TileGrower {
 public:
  constexpr TileGrower(const ReduceTileShape& shape, const ReduceTuning& tuning, int wave_size,
                       int buffers, long_index_t buffer_bytes)
      : shape_(shape),
        wave_size_(wave_size),
        block_size_(tuning.block_size),
        buffers_(buffers),
        buffer_bytes_(buffer_bytes),
        total_bytes_(tuning.tile_bytes),
        most_rows_(shape.IsShort() && buffers == 1
                       ? INT32_MAX
                       : math::max(tuning.block_size / shape.LanesTogether(), 1)),
        box_{shape.lengths[kRun], 1, 1, 1, 1} {
    const long_index_t strip = tuning.strip_bytes / shape.types.staged_bytes;
    // Pieces that are a little long are better than two short ones.
    const long_index_t columns = strip / math::max(shape.strides[kColumns], 1);
    Grow(kColumns, shape.lengths[kColumns] < 2 * columns ? shape.lengths[kColumns] : columns);
    Balance(box_);
    if (!Grow(kLines)) return;
    if (IsFull(kColumns) && shape.IsClose(shape.strides[kSheets], shape.Stage(box_).piece_length)) {
      Grow(kSheets, strip / shape.strides[kSheets]);
    }
    if (Grow(kLayers) && Grow(kColumns)) Grow(kSheets);
  }

  constexpr bool HoldsWholeRows() const { return count_positions(box_) == shape_.row_length; }

  // The box, less what would leave threads idle.
  constexpr TileBox Trimmed() const {
    TileBox box = box_;
    const TileAxis kept = box[kSheets] > 1 ? kSheets : kColumns;
    RoundDown(box, kept, count_rows(box), block_size_ * kShortRowBatch);
    Balance(box);
    const long_index_t room = math::max(block_size_ / count_rows(box), 1);
    const long_index_t lanes = room >= box[kRun] ? room / box[kRun] * box[kRun] : room;
    const long_index_t positions = count_positions(box);
    if (5 * positions < 4 * math::integer_least_multiple(positions, lanes * kTileFold)) {
      RoundDown(box, IsFull(kLines) ? kLayers : kLines, positions, lanes * kTileFold);
    }
    return box;
  }

 private:
  constexpr bool IsFull(TileAxis axis) const { return box_[axis] == shape_.lengths[axis]; }

  // Returns whether the box then has the whole axis.
  constexpr bool Grow(TileAxis axis, long_index_t most = INT32_MAX) {
    if (axis == kColumns || axis == kSheets) {
      most = math::min(most, most_rows_ / (count_rows(box_) / box_[axis]));
    }
    TileBox larger = box_;
    larger[axis] = math::min(shape_.lengths[axis], most, total_bytes_);
    while (larger[axis] > box_[axis]) {
      const StagedBox staged = shape_.Stage(larger);
      if (staged.outer_axes > 2) break;
      const long_index_t positions = count_positions(larger);
      const long_index_t bytes = count_rows(larger) * positions * shape_.types.staged_bytes;
      const long_index_t all = buffers_ * staged.size * shape_.types.staged_bytes +
                               positions * long_index_t{sizeof(TilePlace)};
      if (bytes <= buffer_bytes_ && all <= total_bytes_) {
        box_ = larger;
      } else {
        larger[axis] =
            math::min(larger[axis] * buffer_bytes_ / bytes, larger[axis] * total_bytes_ / all);
      }
    }
    return IsFull(axis);
  }

  // Narrows a box, in whole waves or batches, so that the last tile is about as wide as the others.
  constexpr void Balance(TileBox& box) const {
    const long_index_t length = shape_.lengths[kColumns];
    const long_index_t even =
        math::integer_divide_ceil(length, math::integer_divide_ceil(length, box[kColumns]));
    const long_index_t granule = box[kColumns] > block_size_ ? kShortRowBatch * kRowSpacing
                                                             : math::max(wave_size_ / box[kRun], 1);
    box[kColumns] = math::min(box[kColumns], math::integer_least_multiple(even, granule));
  }

  // Shortens a partial axis, so that the `count` that it is a factor of nearly fills its multiples.
  constexpr void RoundDown(TileBox& box, TileAxis axis, long_index_t count,
                           long_index_t multiple) const {
    if (IsFull(axis) || count < multiple) return;
    box[axis] = math::max(count / multiple * multiple / (count / box[axis]), 1);
  }

  const ReduceTileShape& shape_;
  int wave_size_;
  int block_size_;
  int buffers_;
  long_index_t buffer_bytes_;  // of elements, without padding
  long_index_t total_bytes_;
  long_index_t most_rows_;
  TileBox box_;
};

constexpr TileBox choose_tile_box(const ReduceTileShape& shape, const DeviceProperties& device,
                                  const ReduceTuning& tuning) {
  // A small problem gets small tiles, to reach every multiprocessor.
  const long_index_t share = shape.output_count * shape.row_length / (4 * device.multiprocessors);
  const long_index_t room = math::min(
      math::max(share * shape.types.staged_bytes, tuning.tile_bytes / 4), tuning.tile_bytes);
  if (shape.row_length * shape.types.staged_bytes <= room) {
    const TileGrower single{shape, tuning, device.wave_size, 1, room};
    if (single.HoldsWholeRows()) return single.Trimmed();
  }
  // Rows that take several tiles take two buffers: small ones, as the last overlaps no loads.
  constexpr int kStreamedBytes = 14 * 1024;
  return TileGrower{shape, tuning, device.wave_size, 2, math::min(room, kStreamedBytes)}.Trimmed();
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
