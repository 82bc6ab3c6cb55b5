// The plan of the kernel that reduces tiles in shared memory: columns, short rows, or both at once.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/ops/reduce/outputs.hpp"
#include "wavekit/ops/reduce/tile_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// From a position over two dimensions to an offset in a tile.
struct TileOffsets {
  constexpr TileOffsets() = default;

  constexpr TileOffsets(int inner_length, int inner_stride, int outer_stride)
      : inner(inner_length),
        stride(inner_length == 1 ? outer_stride : inner_stride),
        jump(outer_stride - inner_length * stride) {}

  WAVEKIT_HOST_DEVICE constexpr int operator()(int position) const {
    return position * stride + inner.Divide(position) * jump;
  }

  FastDivisor32 inner;
  int stride = 0;
  int jump = 0;  // 0 if the two dimensions are one
};

// How a lane goes through a row of a tile: in stretches, within which its steps are all alike.
// Either the lanes take turns by element along one stretch, or each line is one lane's stretch.
struct RowWalk {
  constexpr RowWalk() = default;

  constexpr RowWalk(const TileOffsets& offsets, int length, int lanes, bool by_line)
      : stretch(by_line ? offsets.inner.Divisor() : length),
        hop(stretch * lanes),
        lane_step(by_line ? stretch : 1),
        spacing(by_line ? 1 : lanes),
        stride(by_line ? 1 : offsets(lanes)) {}

  int stretch = 0;    // in positions, as are the next three
  int hop = 0;        // between one lane's stretches
  int lane_step = 0;  // between the first elements of two lanes
  int spacing = 0;    // between one lane's elements
  int stride = 0;     // the same in shared memory
};

struct ReduceTilesPlan {
  OutputTiles outputs;
  FastDivisor tile_count;
  RowParts parts;
  int step_length;  // of the rows in one tile
  long_index_t step_stride;
  TileOffsets output_offsets;
  TileOffsets element_offsets;
  RowWalk walk;
  ThreadGrid threads;
  PieceLayout pieces;
  bool one_piece;   // or else one for each line
  int buffer_size;  // in elements
  ReduceLaunch launch;
  // For short rows: from one output to the next, and element_offsets as a table.
  Offsets<3> output_steps;
  Array<int, kShortRowLength> short_row;
};

constexpr void lay_out_tile(ReduceTilesPlan& plan, const ReduceTileShape& shape, const TileBox& box,
                            const ReduceTypes& types) {
  const auto narrow = [](long_index_t value) { return static_cast<int>(value); };
  const int run = narrow(shape.run);
  const int lines = narrow(box.lines);
  const long_index_t width = shape.columns.Reach(box.columns, run);
  const int length =
      narrow(box.flat ? shape.sheets.Reach(box.sheets, shape.lines.Reach(lines, width)) : width);
  plan.one_piece = box.flat || lines == 1;
  const int pieces = plan.one_piece ? 1 : lines;
  constexpr int kLeastWorkers = 16;  // memory is slower in shorter bursts
  plan.pieces = {length, plan.one_piece ? 0 : shape.lines.stride, types.vector_width,
                 math::max(plan.launch.block / math::next_power_of_two(pieces), kLeastWorkers)};
  plan.buffer_size =
      math::integer_least_multiple(pieces * plan.pieces.pitch + types.vector_width, kVectorBytes);
  const int line_stride = box.flat ? narrow(shape.lines.stride) : plan.pieces.pitch;
  plan.element_offsets = {run, 1, lines == 1 ? run : line_stride};
  plan.output_offsets = {
      narrow(box.columns), narrow(shape.columns.stride),
      narrow(box.sheets > 1 ? shape.sheets.stride : box.columns * shape.columns.stride)};
  plan.output_steps = shape.output_steps;
  plan.step_length = lines * run;
  plan.step_stride = lines * shape.lines.stride;
  for (int i = 0; i < math::min(plan.step_length, kShortRowLength); ++i) {
    plan.short_row[i] = plan.element_offsets(i);
  }
}

constexpr void assign_threads(ReduceTilesPlan& plan, const ReduceTileShape& shape) {
  const int run = static_cast<int>(shape.run);
  const int columns = math::min(plan.outputs.Size(), plan.launch.block);
  const bool even = plan.element_offsets.jump == 0;
  const bool by_line = !even && !shape.SharesRuns();
  const int together = even || by_line ? 1 : run;
  const int useful = by_line ? plan.step_length / run
                             : math::integer_divide_ceil(plan.step_length, together * kTileFold);
  const int lanes = together * math::min(plan.launch.block / columns / together, useful);
  plan.threads = {columns, lanes, together};
  plan.walk = {plan.element_offsets, plan.step_length, lanes, by_line};
}

constexpr ReduceTilesPlan plan_tiles(const ReduceTileShape& shape, const ReduceTypes& types,
                                     const DeviceProperties& device, ReduceTuning tuning) {
  // Four blocks should fit a multiprocessor, each with the 1 KiB that the system may take.
  tuning.tile_bytes = math::min(
      tuning.tile_bytes, math::max(device.shared_bytes_per_multiprocessor / 4 - 2048, 31 * 1024));
  // A block with just one tile overlaps nothing, so more and smaller blocks take turns.
  if (shape.IsShort() && tuning.block_size >= 2 * kMaxWaveSize) {
    tuning.block_size /= 2;
    tuning.tile_bytes /= 2;
  }
  const TileBox box = shape.ChooseBox(types, device, tuning);
  ReduceTilesPlan plan{};
  plan.launch.block = tuning.block_size;
  plan.outputs = {shape.columns.length * (box.sheets > 1 ? shape.sheets.length : 1),
                  static_cast<int>(box.sheets * box.columns)};
  plan.tile_count = FastDivisor{plan.outputs.CountFor(shape.output_count)};
  lay_out_tile(plan, shape, box, types);
  assign_threads(plan, shape);

  const long_index_t tiles = plan.tile_count.Divisor();
  const long_index_t position_bytes = long_index_t{plan.outputs.Size()} * types.StoredBytes();
  const long_index_t wanted = count_parts(tiles, shape.row_length * position_bytes,
                                          plan.step_length * position_bytes, device, tuning);
  plan.parts = {shape.row_length, shape.lines.length * shape.run, wanted, plan.step_length};
  const long_index_t steps = math::integer_divide_ceil(plan.parts.part_length, plan.step_length);
  // A part that ends a segment in the middle of a tile takes another.
  const int buffers = steps > 1 || !shape.IsOneSegment() ? 2 : 1;
  plan.launch.grid = tiles * plan.parts.count;
  plan.launch.shared_bytes = math::max(buffers * plan.buffer_size * types.value_bytes,
                                       plan.threads.SharedBytes(types.partial_bytes));
  // Blocks that start early crowd the multiprocessors that are free first, and long ones stay.
  plan.launch.early_start = steps <= 4;
  return plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
