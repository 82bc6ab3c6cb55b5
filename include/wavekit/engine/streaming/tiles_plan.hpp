// The plan of the kernel that reduces tiles in shared memory: columns, short rows, or both at once.
#pragma once

#include "wavekit/engine/streaming/tile_box.hpp"
#include "wavekit/engine/streaming/tile_pieces.hpp"
#include "wavekit/engine/tile_ranges.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Each lane may add 16 bytes to the table of places, which must still end within 64 KiB.
inline constexpr int kMaxTileBlock = 256;

struct ReduceTilesPlan {
  constexpr long_index_t Grid(long_index_t rows) const {
    return outputs.CountFor(rows) * splits.count;
  }
  constexpr bool HasShortRows() const { return outputs.Size() > launch.block; }

  // Where further axes keep tiles tiny, a lane for each row does better.
  constexpr bool WastesBlocks(const DeviceProperties& device) const {
    return outputs.Size() * step_length < launch.block && launch.grid > device.multiprocessors;
  }

  TileRanges outputs;
  FastDivisor tile_count;
  RowSplits splits;
  int step_length;  // of the rows in one tile
  long_index_t step_stride;
  IndexMap<1, 2, int> row_offsets;  // in bytes, as is the next
  IndexMap<1, 3, int> element_offsets;
  ThreadMap threads;
  TilePieces pieces;
  int buffer_bytes;
  int lane_pitch;  // between one lane's elements, in bytes, or 0 if they aren't evenly spaced
  int table_at;    // where their places are kept if so
  ReduceLaunch launch;
  // For short rows.
  bool outputs_are_packed;
  Array<int, kShortRowLength> short_row;
};

constexpr void lay_out_tile(ReduceTilesPlan& plan, const ReduceTileShape& shape, const TileBox& box,
                            const StagedBox& staged) {
  const int element_bytes = shape.types.staged_bytes;
  const TileAxis kept = box[kSheets] > 1 ? kSheets : kColumns;
  const TileAxis reduced = box[kLines] == shape.lengths[kLines] ? kLayers : kLines;
  plan.outputs = {shape.output_count,
                  shape.lengths[kColumns] * (kept == kSheets ? shape.lengths[kSheets] : 1),
                  static_cast<int>(count_rows(box))};
  plan.step_length = static_cast<int>(count_positions(box));
  plan.step_stride = box[reduced] * shape.strides[reduced];
  const auto in_bytes = [&](std::initializer_list<TileAxis> axes) {
    Dimensions<1> dimensions;
    for (const TileAxis axis : axes)
      dimensions.Append({box[axis], {staged.pitches[axis] * element_bytes}});
    return dimensions;
  };
  plan.row_offsets = IndexMap<1, 2, int>{in_bytes({kSheets, kColumns})};
  plan.element_offsets = IndexMap<1, 3, int>{in_bytes({kLayers, kLines, kRun})};
  plan.pieces = {shape, box, staged, kept, reduced, plan.launch.block};
  plan.buffer_bytes = static_cast<int>(
      staging_bytes(staged.size, kBankLineBytes / shape.types.StoredBytes(), element_bytes));
  plan.outputs_are_packed = shape.outputs_are_packed;
  for (int i = 0; shape.IsShort() && i < plan.step_length; ++i) {
    plan.short_row[i] = plan.element_offsets(i)[0];
  }
}

// Lanes whose number is a multiple of `period` each have evenly spaced elements.
constexpr void assign_threads(ReduceTilesPlan& plan, const ReduceTileShape& shape, int period) {
  const int columns = math::min(plan.outputs.Size(), plan.launch.block);
  const int room = plan.launch.block / columns;
  const auto lanes_in = [&](int group) {
    return group *
           math::min(room / group, math::integer_divide_ceil(plan.step_length, group * kTileFold));
  };
  const int together = 1 << math::log2_floor(math::min(shape.LanesTogether(1), room));
  if (period > 1 && 3 * lanes_in(period) < 2 * lanes_in(together)) {
    plan.threads = {columns, lanes_in(together), together};
    return;
  }
  const int group = period > 1 ? period : together;
  plan.threads = {columns, lanes_in(group),
                  period > 1 ? static_cast<int>(shape.lengths[kRun]) : together};
  plan.lane_pitch = math::max(plan.threads.Lanes() / period * plan.element_offsets(period)[0], 1);
}

constexpr ReduceTilesPlan plan_tiles(const ReduceTileShape& shape, const DeviceProperties& device,
                                     ReduceTuning tuning) {
  // Four blocks should fit a multiprocessor, each with the 1 KiB that the system may take.
  tuning.tile_bytes = math::min(
      tuning.tile_bytes, math::max(device.shared_bytes_per_multiprocessor / 4 - 2048, 31 * 1024));
  tuning.block_size = math::min(tuning.block_size, kMaxTileBlock);
  // A block with just one tile overlaps nothing, so more and smaller blocks take turns.
  if (shape.IsShort() && tuning.block_size >= 2 * kMaxWaveSize) {
    tuning.block_size /= 2;
    // A batch of rows for each thread, and their padding.
    const long_index_t batch_bytes =
        tuning.block_size * kShortRowBatch * shape.row_length * shape.types.staged_bytes * 9 / 8;
    tuning.tile_bytes = static_cast<int>(
        math::clamp(batch_bytes, tuning.tile_bytes / 3, tuning.tile_bytes * 2 / 3));
  }
  const TileBox box = choose_tile_box(shape, device, tuning);
  ReduceTilesPlan plan{};
  plan.launch.block = tuning.block_size;
  const StagedBox staged = shape.Stage(box);
  lay_out_tile(plan, shape, box, staged);
  plan.tile_count = FastDivisor{plan.outputs.CountFor(shape.output_count)};
  assign_threads(plan, shape, shape.PeriodOf(box, staged));

  const long_index_t tiles = plan.tile_count.Divisor();
  const long_index_t position_bytes = long_index_t{plan.outputs.Size()} * shape.types.StoredBytes();
  const long_index_t wanted =
      count_splits(tiles, shape.row_length * position_bytes, plan.step_length * position_bytes,
                   tuning.unsplit_bytes, Residency{device, tuning.block_size});
  const long_index_t segment = box[kLines] == shape.lengths[kLines]
                                   ? count_positions(shape.lengths)
                                   : shape.lengths[kRun] * shape.lengths[kLines];
  plan.splits = {shape.row_length, segment, wanted, plan.step_length};
  const long_index_t steps = math::integer_divide_ceil(plan.splits.split_length, plan.step_length);
  // A split that ends a segment in the middle of a tile takes another.
  plan.table_at = (steps > 1 || segment < shape.row_length ? 2 : 1) * plan.buffer_bytes;
  const int places = plan.lane_pitch > 0 ? 0
                                         : math::integer_least_multiple(
                                               plan.step_length, plan.threads.Lanes() * kTileFold);
  plan.launch.grid = tiles * plan.splits.count;
  plan.launch.shared_bytes =
      math::max(plan.table_at + places * int{sizeof(TilePlace)},
                plan.threads.Lanes() > 1 ? plan.threads.Size() * shape.types.state_bytes : 0);
  // Blocks that start early crowd the multiprocessors that are free first, and long ones stay.
  plan.launch.early_start = steps <= 4;
  return plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
