// Which of a reduction's dimensions a tile in shared memory spans, and how much of each.
//
// From the inside out, they are a short reduced `run`, kept `columns`, reduced `lines` and kept
// `sheets`. Any of the four may be missing.
#pragma once

#include "wavekit/ops/common/row_problem.hpp"
#include "wavekit/ops/reduce/plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The elements that a thread folds at once, and the same in rows of up to kShortRowLength.
inline constexpr int kTileFold = 8;
inline constexpr int kShortTileFold = 4;
inline constexpr int kShortRowLength = 32;
// The short rows that a thread takes at once.
inline constexpr int kShortRowBatch = 4;

struct TileAxis {
  constexpr TileAxis() = default;
  constexpr explicit TileAxis(const Dimension<1>& dimension)
      : length(dimension.length), stride(dimension.strides[0]) {}

  // The span of `count` steps, each of which spans `inner`.
  constexpr long_index_t Reach(long_index_t count, long_index_t inner) const {
    return (count - 1) * stride + inner;
  }

  // How many steps fit in `room`: at least one.
  constexpr long_index_t Fitting(long_index_t room, long_index_t inner) const {
    if (stride <= 0 || room <= inner) return 1;
    return math::min((room - inner) / stride + 1, length);
  }

  long_index_t length = 1;
  long_index_t stride = 0;
};

// How many steps of each dimension a tile takes.
struct TileBox {
  long_index_t sheets;
  long_index_t lines;
  long_index_t columns;
  bool flat;  // one range of memory, and not one for each line
};

class ReduceTileShape {
 public:
  // `outputs` is the problem's `across` in all its tensors.
  constexpr ReduceTileShape(RowProblem<1> problem, const Dimensions<3>& outputs,
                            const ReduceTypes& types, const ReduceTuning& tuning)
      : output_count(problem.RowCount()),
        row_length(problem.RowLength()),
        output_steps(outputs.Innermost().strides),
        outputs_are_even_(AreEven(outputs)),
        slack_(types.reads_gaps ? kSectorBytes / types.StoredBytes() : 0) {
    if (row_length == 0) return;
    if (problem.along.Innermost().strides[0] == 1) {
      run = problem.along.RemoveInnermost().length;
      const long_index_t bytes = run * types.StoredBytes();
      // A thread for each row of whole sectors would have them all read the same banks.
      const bool collides =
          bytes % kSectorBytes == 0 && problem.along.Innermost().length < kManyLines;
      if (bytes >= tuning.short_row_bytes || run > tuning.block_size || collides) return;
    }
    lines = TileAxis{problem.along.RemoveInnermost()};
    const TileAxis kept{problem.across.Innermost()};
    if (IsClose(kept, run) && (lines.stride == 0 || magnitude(lines.stride) >= kept.stride)) {
      columns = TileAxis{problem.across.RemoveInnermost()};
    }
    sheets = TileAxis{problem.across.Innermost()};
    suits = (columns.length > 1 || IsClose(lines, run)) &&
            run * types.value_bytes <= tuning.tile_bytes / 8;
  }

  // Whether a tile could hold all of a row.
  constexpr bool IsOneSegment() const { return lines.length * run == row_length; }

  // With many lines, each element of a run gets a lane of its own.
  constexpr bool SharesRuns() const { return lines.length >= kManyLines; }

  // Whether a thread may take several rows of a tile.
  constexpr bool IsShort() const {
    return IsOneSegment() && row_length <= kShortRowLength && outputs_are_even_;
  }

  constexpr TileBox ChooseBox(const ReduceTypes& types, const DeviceProperties& device,
                              const ReduceTuning& tuning) const {
    // A small problem gets small tiles, to reach every multiprocessor.
    const long_index_t most = tuning.tile_bytes / types.value_bytes;
    const long_index_t room = math::min(
        most, math::max(output_count * row_length / (4 * device.multiprocessors), most / 4));
    const long_index_t width = columns.Reach(columns.length, run);
    const bool flat = lines.length == 1 || IsClose(lines, width);
    const long_index_t sheet = lines.Reach(lines.length, width);
    const long_index_t most_rows =
        IsShort() ? INT32_MAX : tuning.block_size / (SharesRuns() ? run : 1);
    const int rows_at_once = tuning.block_size * kShortRowBatch;
    // Rows that take several tiles take two buffers: small ones, as the last overlaps no loads.
    const long_index_t part_room = math::min(room, most / 2, kStreamedBytes / types.StoredBytes());
    const long_index_t whole_room = IsOneSegment() ? room : part_room;

    if (flat && sheet <= whole_room && columns.length <= most_rows) {
      const long_index_t count = IsClose(sheets, sheet) ? sheets.Fitting(whole_room, sheet) : 1;
      const long_index_t rows =
          math::min(RoundDown(count * columns.length, rows_at_once), most_rows);
      return {math::max(rows / columns.length, 1), lines.length, columns.length, true};
    }

    const int padding = 2 * types.vector_width;
    const long_index_t strip =
        math::min(tuning.strip_bytes / types.value_bytes, part_room - padding);
    long_index_t count = math::min(columns.Fitting(strip, run), most_rows, tuning.block_size);
    const long_index_t line_room = whole_room / lines.length - padding;
    const long_index_t whole = math::min(columns.Fitting(line_room, run), most_rows);
    if (line_room >= run && whole >= count) {
      count = RoundDown(RoundDown(whole, device.wave_size), rows_at_once);
      return {1, lines.length, Balance(count, device), lines.length == 1};
    }
    const long_index_t row_threads = math::min(most_rows, tuning.block_size);
    if (columns.length <= row_threads && width <= part_room / 4) count = columns.length;
    count = Balance(count, device);

    const bool whole_lines = flat && count == columns.length;
    long_index_t line_count = whole_lines ? lines.Fitting(part_room, width)
                                          : part_room / (columns.Reach(count, run) + padding);
    if (line_count < lines.length) {
      line_count = RoundDown(line_count, kTileFold * (row_threads / count));
    }
    return {1, math::max(math::min(line_count, lines.length), 1), count, whole_lines};
  }

  long_index_t output_count;
  long_index_t row_length;
  Offsets<3> output_steps;
  long_index_t run = 1;
  TileAxis columns;
  TileAxis lines;
  TileAxis sheets;
  bool suits = false;  // whether tiles beat groups of lanes

 private:
  static constexpr int kSectorBytes = 32;
  static constexpr int kManyLines = 32;
  static constexpr int kStreamedBytes = 14 * 1024;

  // Whether the outputs are one dimension, whatever they are in x.
  static constexpr bool AreEven(const Dimensions<3>& outputs) {
    Dimensions<2> written;
    for (int i = 0; i < outputs.Rank(); ++i) {
      written.Append({outputs[i].length, {outputs[i].strides[1], outputs[i].strides[2]}});
    }
    written.Merge();
    return written.Rank() <= 1;
  }

  static constexpr long_index_t RoundDown(long_index_t count, long_index_t multiple) {
    return count > multiple ? count / multiple * multiple : count;
  }

  // Narrows the tiles, in whole waves, so that the last is about as wide as the others.
  constexpr long_index_t Balance(long_index_t count, const DeviceProperties& device) const {
    const long_index_t even =
        math::integer_divide_ceil(columns.length, math::integer_divide_ceil(columns.length, count));
    return math::min(count, math::integer_least_multiple(even, device.wave_size));
  }

  // Whether it costs little to read all that lies between the steps of a dimension.
  constexpr bool IsClose(const TileAxis& axis, long_index_t inner) const {
    return axis.stride > 0 && axis.stride <= inner + slack_;
  }

  bool outputs_are_even_;
  long_index_t slack_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
