// The plan of the kernel that reduces tiles in shared memory: columns, short rows, or both at once.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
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
struct TileWalk {
  constexpr TileWalk() = default;

  constexpr TileWalk(const TileOffsets& offsets, int length, int lanes, bool by_line)
      : stretch(by_line ? offsets.inner.Divisor() : length),
        lane_step(by_line ? stretch : 1),
        spacing(by_line ? 1 : lanes),
        stride(by_line ? 1 : offsets(lanes)),
        line_stride(offsets(stretch)) {}

  int stretch = 0;    // in positions, as are the next two
  int lane_step = 0;  // between the first elements of two lanes
  int spacing = 0;    // between one lane's elements
  int stride = 0;     // the same in shared memory
  int line_stride = 0;
};

struct ReduceTilesPlan {
  Cut outputs;  // a slice is one tile's
  FastDivisor tile_count;
  RowParts parts;  // a step is one tile's
  TileOffsets output_offsets;
  TileOffsets element_offsets;
  TileWalk walk;
  ThreadGrid threads;
  PieceLayout pieces;
  bool one_piece;   // or else one for each line
  int buffer_size;  // in elements
  long_index_t blocks;
  int block_size;
  int shared_bytes;
};

constexpr ReduceTilesPlan plan_tiles(const ReduceTileShape& shape, const ReduceTypes& types,
                                     const DeviceProperties& device, const ReduceTuning& tuning) {
  const TileBox box = shape.ChooseBox(types, device, tuning);
  const auto narrow = [](long_index_t value) { return static_cast<int>(value); };
  const int run = narrow(shape.run);
  const int lines = narrow(box.lines);
  const int outputs = narrow(box.sheets * box.columns);
  ReduceTilesPlan plan{};

  const long_index_t width = shape.columns.Reach(box.columns, run);
  const int length =
      narrow(box.flat ? shape.sheets.Reach(box.sheets, shape.lines.Reach(lines, width)) : width);
  plan.one_piece = box.flat || lines == 1;
  const int pieces = plan.one_piece ? 1 : lines;
  constexpr int kLeastWorkers = 8;  // enough to fill a line of the cache
  plan.pieces = {length, plan.one_piece ? 0 : shape.lines.stride, types.vector_width,
                 math::max(tuning.block_size / math::next_power_of_two(pieces), kLeastWorkers)};
  plan.buffer_size =
      math::integer_least_multiple(pieces * plan.pieces.pitch + types.vector_width, kVectorBytes);
  plan.element_offsets = {run, 1,
                          lines == 1 ? run
                          : box.flat ? narrow(shape.lines.stride)
                                     : plan.pieces.pitch};
  plan.output_offsets = {
      narrow(box.columns), narrow(shape.columns.stride),
      narrow(box.sheets > 1 ? shape.sheets.stride : box.columns * shape.columns.stride)};

  plan.outputs = {shape.output_count,
                  shape.columns.length * (box.sheets > 1 ? shape.sheets.length : 1), outputs};
  plan.tile_count = FastDivisor{plan.outputs.Count()};
  const int step = lines * run;
  const long_index_t column_bytes = long_index_t{outputs} * types.StoredBytes();
  plan.parts = {{shape.row_length, shape.lines.length * run, step},
                step == shape.row_length
                    ? 1
                    : count_parts(plan.outputs.Count(), shape.row_length * column_bytes,
                                  step * column_bytes, device, tuning)};

  const int columns = math::min(outputs, tuning.block_size);
  const bool even = plan.element_offsets.jump == 0;
  const bool by_line = !even && !shape.SharesRuns();
  const int unit = even || by_line ? 1 : run;  // of lanes
  const int useful = by_line ? lines : math::integer_divide_ceil(step, unit * kTileFold);
  plan.threads = {columns, unit * math::min(tuning.block_size / columns / unit, useful)};
  plan.walk = {plan.element_offsets, step, plan.threads.lanes, by_line};

  plan.blocks = plan.outputs.Count() * plan.parts.count;
  plan.block_size = tuning.block_size;
  const int buffers = plan.parts.steps_per_part > 1 ? 2 : 1;
  plan.shared_bytes = math::max(buffers * plan.buffer_size * types.value_bytes,
                                plan.threads.SharedBytes(types.partial_bytes));
  return plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
