// The plan of the kernel that reduces tiles in shared memory: columns, short rows, or both at once.
#pragma once

#include "wavekit/ops/reduce/near_offsets.hpp"
#include "wavekit/ops/reduce/outputs.hpp"
#include "wavekit/ops/reduce/tile_box.hpp"
#include "wavekit/ops/reduce/tile_pieces.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Each lane may add 16 bytes to the table of places, which must still end within 64 KiB.
inline constexpr int kMaxTileBlock = 256;

struct ReduceTilesPlan {
  constexpr bool HasShortRows() const { return outputs.Size() > launch.block; }

  // Where further axes keep tiles tiny, a lane for each row does better.
  constexpr bool WastesBlocks(const DeviceProperties& device) const {
    return outputs.Size() * step_length < launch.block && launch.grid > device.multiprocessors;
  }

  OutputTiles outputs;
  FastDivisor tile_count;
  RowParts parts;
  int step_length;  // of the rows in one tile
  long_index_t step_stride;
  NearOffsets<2> row_offsets;  // in bytes, as is the next
  NearOffsets<3> element_offsets;
  ThreadGrid threads;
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
  plan.outputs = {shape.lengths[kColumns] * (kept == kSheets ? shape.lengths[kSheets] : 1),
                  static_cast<int>(count_rows(box))};
  plan.step_length = static_cast<int>(count_positions(box));
  plan.step_stride = box[reduced] * shape.strides[reduced];
  TileBox bytes = staged.pitches;
  for (long_index_t& pitch : bytes) pitch *= element_bytes;
  plan.row_offsets = {{box[kColumns], box[kSheets]}, {bytes[kColumns], bytes[kSheets]}};
  plan.element_offsets = {{box[kRun], box[kLines], box[kLayers]},
                          {bytes[kRun], bytes[kLines], bytes[kLayers]}};
  plan.pieces = {shape, box, staged, kept, reduced, plan.launch.block};
  plan.buffer_bytes = static_cast<int>(
      staging_bytes(staged.size, kBankLineBytes / shape.types.StoredBytes(), element_bytes));
  plan.outputs_are_packed = shape.outputs_are_packed;
  for (int i = 0; shape.IsShort() && i < plan.step_length; ++i) {
    plan.short_row[i] = plan.element_offsets(i);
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
  plan.lane_pitch = math::max(plan.threads.lanes / period * plan.element_offsets(period), 1);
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
      count_parts(tiles, shape.row_length * position_bytes, plan.step_length * position_bytes,
                  tuning.unsplit_bytes, Residency{device, tuning.block_size});
  const long_index_t segment = box[kLines] == shape.lengths[kLines]
                                   ? count_positions(shape.lengths)
                                   : shape.lengths[kRun] * shape.lengths[kLines];
  plan.parts = {shape.row_length, segment, wanted, plan.step_length};
  const long_index_t steps = math::integer_divide_ceil(plan.parts.part_length, plan.step_length);
  // A part that ends a segment in the middle of a tile takes another.
  plan.table_at = (steps > 1 || segment < shape.row_length ? 2 : 1) * plan.buffer_bytes;
  const int places = plan.lane_pitch > 0 ? 0
                                         : math::integer_least_multiple(
                                               plan.step_length, plan.threads.lanes * kTileFold);
  plan.launch.grid = tiles * plan.parts.count;
  plan.launch.shared_bytes = math::max(plan.table_at + places * int{sizeof(TilePlace)},
                                       plan.threads.SharedBytes(shape.types.partial_bytes));
  // Blocks that start early crowd the multiprocessors that are free first, and long ones stay.
  plan.launch.early_start = steps <= 4;
  return plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
