// The plan of the kernel that reduces tiles in shared memory: columns, short rows, and both at
// once.
//
// From the inside out, a tile is a short reduced `run`, kept `columns`, reduced `lines` and kept
// `sheets`. Any of the four may be missing.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/ops/common/row_problem.hpp"
#include "wavekit/ops/reduce/plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The elements that a thread folds at once.
inline constexpr int kTileVector = 4;
inline constexpr int kSectorBytes = 32;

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

struct TilesPlan {
  Cut outputs;  // a slice is one tile's
  FastDivisor tile_count;
  RowParts parts;  // a step is one tile's
  TileOffsets output_offsets;
  TileOffsets element_offsets;
  bool one_piece;  // or else one for each line
  PieceLayout pieces;
  ThreadGrid threads;
  int tile_offset;  // in bytes: shared_reduce's memory comes first
  long_index_t blocks;
  int block_size;
  int shared_bytes;
};

// Whether rows of this many contiguous bytes are better staged than given to groups of lanes.
// Whole sectors would collide in the banks of shared memory.
constexpr bool is_short_row(long_index_t bytes, const ReduceTuning& tuning) {
  return bytes < tuning.short_row_bytes && bytes % kSectorBytes != 0;
}

class TileShape {
 public:
  constexpr TileShape(RowProblem<1> problem, const ReduceTypes& types, const ReduceTuning& tuning)
      : slack_(types.reads_gaps ? kSectorBytes * types.vector_width / kVectorBytes : 0),
        output_count_(problem.RowCount()),
        row_length_(problem.RowLength()) {
    if (row_length_ == 0) return;
    if (problem.along.Innermost().strides[0] == 1) {
      run_ = problem.along.RemoveInnermost().length;
      const long_index_t bytes = run_ * (kVectorBytes / types.vector_width);
      // Few outputs would leave groups of lanes with too many partial results.
      const bool few_outputs = bytes < tuning.short_row_bytes && output_count_ < tuning.block_size;
      if (!is_short_row(bytes, tuning) && !few_outputs) return;
      if (run_ * types.value_bytes > tuning.tile_bytes / 4) return;
    }
    lines_ = Extent{problem.along.RemoveInnermost()};
    const Extent kept{problem.across.Innermost()};
    if (IsClose(kept, run_) && (lines_.stride == 0 || magnitude(lines_.stride) >= kept.stride)) {
      columns_ = Extent{problem.across.RemoveInnermost()};
    }
    sheets_ = Extent{problem.across.Innermost()};
    suits_ = columns_.length > 1 || IsClose(lines_, run_);
    suits_ = suits_ && Reach(2, columns_, run_) * types.value_bytes <= tuning.tile_bytes;
  }

  constexpr bool Suits() const { return suits_; }

  constexpr TilesPlan Plan(const ReduceTypes& types, const DeviceProperties& device,
                           const ReduceTuning& tuning) const {
    const Box box = ChooseBox(types, device, tuning);
    const int width = static_cast<int>(Reach(box.columns, columns_, run_));
    const int run = static_cast<int>(run_);
    TilesPlan plan{};
    plan.one_piece = box.flat || box.lines == 1;
    const auto length = static_cast<int>(
        box.flat ? Reach(box.sheets, sheets_, Reach(box.lines, lines_, width)) : width);
    plan.pieces = {length, plan.one_piece ? 0 : lines_.stride, types.vector_width,
                   CountWorkers(plan.one_piece ? 1 : box.lines, tuning.block_size)};
    plan.element_offsets = {run, 1,
                            box.lines == 1 ? run
                            : box.flat     ? static_cast<int>(lines_.stride)
                                           : plan.pieces.pitch};
    const int column_stride = static_cast<int>(columns_.stride);
    plan.output_offsets = {
        box.columns, column_stride,
        box.sheets > 1 ? static_cast<int>(sheets_.stride) : box.columns * column_stride};

    const int outputs = box.sheets * box.columns;
    plan.outputs = {output_count_, columns_.length * (box.sheets > 1 ? sheets_.length : 1),
                    outputs};
    plan.tile_count = FastDivisor{plan.outputs.Count()};
    const int element_bytes = kVectorBytes / types.vector_width;
    const int step = box.lines * run;
    plan.parts = {{row_length_, lines_.length * run, step},
                  count_parts(plan.outputs.Count(), row_length_ * outputs * element_bytes,
                              long_index_t{step} * outputs * element_bytes, tuning.tile_blocks,
                              device, tuning)};

    const int columns = math::min(outputs, tuning.block_size);
    plan.threads = {columns, math::min(tuning.block_size / columns,
                                       math::integer_divide_ceil(step, 2 * kTileVector))};
    plan.blocks = plan.outputs.Count() * plan.parts.count;
    plan.block_size = tuning.block_size;
    plan.tile_offset =
        math::integer_least_multiple(plan.threads.SharedBytes(types.partial_bytes), kVectorBytes);
    const int staged = plan.one_piece ? length : box.lines * plan.pieces.pitch;
    plan.shared_bytes =
        plan.tile_offset + static_cast<int>(staging_bytes(staged + types.vector_width,
                                                          types.vector_width, types.value_bytes));
    return plan;
  }

 private:
  struct Extent {
    constexpr Extent() = default;
    constexpr explicit Extent(const Dimension<1>& dimension)
        : length(dimension.length), stride(dimension.strides[0]) {}

    long_index_t length = 1;
    long_index_t stride = 0;
  };

  // How many of each dimension a tile takes. A flat tile is one range of memory.
  struct Box {
    int sheets;
    int lines;
    int columns;
    bool flat;
  };

  // The span of `count` steps of a dimension, each of which spans `inner`.
  static constexpr long_index_t Reach(long_index_t count, const Extent& extent,
                                      long_index_t inner) {
    return (count - 1) * extent.stride + inner;
  }

  // How many steps of a dimension fit in `room`: at least one.
  static constexpr long_index_t Fitting(long_index_t room, const Extent& extent,
                                        long_index_t inner) {
    if (extent.stride <= 0 || room <= inner) return 1;
    return math::min((room - inner) / extent.stride + 1, extent.length);
  }

  static constexpr long_index_t RoundDown(long_index_t count, long_index_t multiple) {
    return count > multiple ? count / multiple * multiple : count;
  }

  // The threads that stage one piece. Eight fill a line of the cache.
  static constexpr int CountWorkers(int pieces, int block_size) {
    return math::max(block_size / math::next_power_of_two(pieces), 8);
  }

  // Whether it costs little to read all that lies between the steps of a dimension.
  constexpr bool IsClose(const Extent& extent, long_index_t inner) const {
    return extent.stride > 0 && extent.stride <= inner + slack_;
  }

  constexpr Box ChooseBox(const ReduceTypes& types, const DeviceProperties& device,
                          const ReduceTuning& tuning) const {
    // A small problem gets small tiles, to reach every multiprocessor.
    const long_index_t most = tuning.tile_bytes / types.value_bytes;
    const long_index_t room = math::min(
        most, math::max(output_count_ * row_length_ / (4 * device.multiprocessors), most / 4));
    const bool one_step = lines_.length * run_ == row_length_;
    const long_index_t width = Reach(columns_.length, columns_, run_);
    const bool flat = lines_.length == 1 || IsClose(lines_, width);
    const auto box = [](long_index_t sheets, long_index_t lines, long_index_t columns,
                        bool is_flat) {
      return Box{static_cast<int>(sheets), static_cast<int>(lines), static_cast<int>(columns),
                 is_flat};
    };

    const long_index_t sheet = Reach(lines_.length, lines_, width);
    if (one_step && flat && sheet <= room) {
      return box(IsClose(sheets_, sheet) ? Fitting(room, sheets_, sheet) : 1, lines_.length,
                 columns_.length, true);
    }

    const int padding = 2 * types.vector_width;
    long_index_t columns =
        Fitting(math::min(tuning.strip_bytes / types.value_bytes, room), columns_, run_);
    columns = math::min(columns, tuning.block_size);
    // Only a tile that holds whole rows may have more columns than threads.
    const long_index_t whole = Fitting(room / lines_.length - padding, columns_, run_);
    if (one_step && whole > columns) {
      columns = RoundDown(RoundDown(whole, device.wave_size), tuning.block_size);
    } else if (columns_.length <= tuning.block_size && width <= room / 4) {
      columns = columns_.length;
    }
    const long_index_t even = math::integer_divide_ceil(
        columns_.length, math::integer_divide_ceil(columns_.length, columns));
    columns = math::min(columns, math::integer_least_multiple(even, device.wave_size));

    const bool whole_lines = flat && columns == columns_.length;
    long_index_t lines = whole_lines ? Fitting(room, lines_, width)
                                     : room / (Reach(columns, columns_, run_) + padding);
    if (lines < lines_.length && run_ == 1) {
      lines = RoundDown(lines, kTileVector * math::max(tuning.block_size / columns, 1));
    }
    return box(1, math::max(math::min(lines, lines_.length), 1), columns, whole_lines);
  }

  long_index_t slack_;
  long_index_t output_count_;
  long_index_t row_length_;
  long_index_t run_ = 1;
  Extent columns_;
  Extent lines_;
  Extent sheets_;
  bool suits_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
