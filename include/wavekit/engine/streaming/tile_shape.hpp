// Which of a reduction's dimensions a tile in shared memory spans, and where their steps lie there.
//
// From the inside out, they are a short reduced run, kept columns, reduced lines, kept sheets and
// reduced layers. Any of the five may be missing.
#pragma once

#include <initializer_list>

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/engine/memory_units.hpp"
#include "wavekit/engine/streaming/plan.hpp"
#include "wavekit/problem/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A thread takes several rows at once if they are no longer than this.
inline constexpr int kShortRowLength = 32;

enum TileAxis { kRun, kColumns, kLines, kSheets, kLayers, kTileAxes };

// How many steps of each dimension a tile takes.
using TileBox = Array<long_index_t, kTileAxes>;

constexpr long_index_t count_rows(const TileBox& box) { return box[kColumns] * box[kSheets]; }
constexpr long_index_t count_positions(const TileBox& box) {
  return box[kRun] * box[kLines] * box[kLayers];
}

// A box in shared memory. Its inner axes make up a piece, which is one range of the tensor, and up
// to two outer ones make a grid of such pieces.
struct StagedBox {
  TileBox pitches{};
  int first_outer_axis = kTileAxes;
  int outer_axes = 0;
  long_index_t piece_length = 1;
  long_index_t size = 1;
};

// Whether lanes that read whole vectors are the better way through a row of contiguous runs.
constexpr bool suits_lanes(long_index_t run_bytes, long_index_t runs, int short_row_bytes) {
  constexpr int kManyRuns = 32;
  if (run_bytes % kSectorBytes == 0 && runs < kManyRuns) return true;
  return run_bytes >= (runs == 1 ? 4 : 1) * long_index_t{short_row_bytes};
}

class ReduceTileShape {
 public:
  constexpr ReduceTileShape(RowProblem<1> problem, bool has_packed_outputs,
                            const ReduceTypes& element_types, const ReduceTuning& tuning)
      : types(element_types),
        output_count(problem.RowCount()),
        row_length(problem.RowLength()),
        outputs_are_packed(has_packed_outputs),
        slack_(types.reads_gaps ? kSectorBytes / types.StoredBytes() : 0) {
    if (row_length == 0) return;
    if (problem.along.Innermost().strides[0] == 1) Set(kRun, problem.along.RemoveInnermost());
    const long_index_t run = lengths[kRun];
    if (suits_lanes(run * types.StoredBytes(), row_length / run, tuning.short_row_bytes)) return;

    Set(kLines, problem.along.RemoveInnermost());
    Set(kLayers, problem.along.RemoveInnermost());
    const long_index_t kept_stride = problem.across.Innermost().strides[0];
    if (IsClose(kept_stride, run) &&
        (strides[kLines] == 0 || magnitude(strides[kLines]) >= kept_stride)) {
      Set(kColumns, problem.across.RemoveInnermost());
    }
    Set(kSheets, problem.across.Innermost());
    suits = (lengths[kColumns] > 1 || IsClose(strides[kLines], run)) &&
            run * types.staged_bytes <= tuning.tile_bytes / 8;
  }

  // Whether a thread may take several rows of a tile that holds all of each.
  constexpr bool IsShort() const {
    return count_positions(lengths) == row_length && row_length <= kShortRowLength;
  }

  // How many lanes of one row must be neighbours in a wave, for no more than `ways` threads at a
  // time to read the same bank of shared memory.
  constexpr int LanesTogether(int ways = 4) const {
    const long_index_t period = math::gcd(lengths[kRun] * types.staged_bytes, kBankLineBytes);
    return static_cast<int>(math::min(math::max(period / kBankBytes / ways, 1), lengths[kRun]));
  }

  constexpr StagedBox Stage(const TileBox& box) const {
    StagedBox staged;
    for (int axis = 0; axis < kTileAxes; ++axis) {
      if (box[axis] == 1) continue;
      if (staged.outer_axes == 0 && IsClose(strides[axis], staged.size) &&
          !(axis == kSheets && SheetsCollide())) {
        staged.pitches[axis] = strides[axis];
        staged.piece_length = staged.size += (box[axis] - 1) * strides[axis];
        continue;
      }
      if (staged.outer_axes++ == 0) {
        staged.first_outer_axis = axis;
        staged.size += types.vector_width - 1;
      }
      staged.pitches[axis] =
          pitch_for(staged.size, strides[axis], AlignmentOf(axis, staged.piece_length));
      staged.size = box[axis] * staged.pitches[axis];
    }
    return staged;
  }

  // After how many positions the pattern of a row's places in a tile repeats.
  static constexpr int PeriodOf(const TileBox& box, const StagedBox& staged) {
    long_index_t period = 1;
    long_index_t positions = 1;
    long_index_t next_pitch = 0;
    for (const TileAxis axis : {kRun, kLines, kLayers}) {
      if (box[axis] == 1) continue;
      if (staged.pitches[axis] != next_pitch) period = positions;
      positions *= box[axis];
      next_pitch = box[axis] * staged.pitches[axis];
    }
    return static_cast<int>(period);
  }

  // Whether it costs little to read all that lies between steps that each span `inner`.
  constexpr bool IsClose(long_index_t stride, long_index_t inner) const {
    return stride > 0 && stride <= inner + slack_;
  }

  ReduceTypes types;
  long_index_t output_count;
  long_index_t row_length;
  bool outputs_are_packed;  // so that an output's number is its address
  TileBox lengths{1, 1, 1, 1, 1};
  TileBox strides{};

  bool suits = false;  // whether tiles beat groups of lanes

 private:
  constexpr void Set(TileAxis axis, const Dimension<1>& dimension) {
    lengths[axis] = dimension.length;
    strides[axis] = dimension.strides[0];
  }

  // In elements. Short pieces can't afford the padding for whole lines.
  constexpr int AlignmentOf(int axis, long_index_t piece_length) const {
    if (axis == kSheets && SheetsCollide()) return types.vector_width;
    const bool is_long = piece_length * types.StoredBytes() >= 2 * kBankLineBytes;
    return (is_long ? kBankLineBytes : kSectorBytes) / types.StoredBytes();
  }

  // Whether the sheets of one wave would crowd a few banks. As pieces, they get a pitch that won't.
  constexpr bool SheetsCollide() const {
    const long_index_t period = math::gcd(strides[kSheets] * types.staged_bytes, kBankLineBytes);
    const long_index_t sheets = kBankCount / (lengths[kColumns] * LanesTogether());
    return period >= kSectorBytes && sheets * period > 2 * kBankLineBytes;
  }

  long_index_t slack_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
