// Which of the row engine's kernels suits a layout.
#pragma once

#include "wavekit/ops/common/row_engine/footprint.hpp"
#include "wavekit/ops/common/row_engine/geometry.hpp"
#include "wavekit/ops/common/row_engine/tuning.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The most that a staged tile may need for the rows that can't be parted.
inline constexpr int kMaxStagedBytes = 48 * 1024;
inline constexpr int kMaxStagedLength = 2048;

constexpr bool fits_staged(const Footprint& footprint, long_index_t length, long_index_t rows) {
  return length <= kMaxStagedLength && rows * length * footprint.staged_bytes <= kMaxStagedBytes;
}

// Whether a staged tile is whole slabs, and not a piece of each step along the rows.
constexpr bool stages_slabs(const Geometry& geometry, const Footprint& footprint) {
  constexpr int kWorthwhileRun = 1024;
  const long_index_t run_rows = geometry.slabs * geometry.slab_rows;
  return geometry.slab_rows > 0 && fits_staged(footprint, geometry.length, geometry.slab_rows) &&
         (run_rows == geometry.rows || run_rows * geometry.length >= kWorthwhileRun);
}

// Whether a staged tile can have a piece of each run, with enough rows to keep a wave busy.
constexpr bool stages_runs(const Geometry& geometry, const Footprint& footprint,
                           const Tuning& tuning) {
  const Runs& runs = geometry.runs;
  const long_index_t rows = math::integer_divide_ceil(2 * kMaxWaveSize, runs.lengths[2]);
  const bool suits = runs.lengths[2] == 1 ||
                     (runs.lengths[0] == 1 && runs.rows * geometry.length * footprint.input_bytes >=
                                                  kMinWaveSize * tuning.staged_lane_bytes);
  return suits && 2 * runs.rows >= rows && fits_staged(footprint, geometry.length, rows);
}

constexpr Regime contiguous_regime(const Geometry& geometry, const Footprint& footprint,
                                   const Tuning& tuning) {
  const long_index_t bytes = geometry.length * footprint.ElementBytes();
  // Wide elements have instructions to spare for shared memory.
  const int most_staged =
      tuning.staged_row_bytes * (footprint.is_direct && footprint.ElementBytes() >= 4 ? 3 : 1);
  const bool stages = !geometry.same_phase || bytes * footprint.inputs <= most_staged;
  if (stages && !geometry.aligned_segments && stages_slabs(geometry, footprint))
    return Regime::kStaged;
  if (!geometry.same_phase) return Regime::kScalars;
  const int slots = footprint.HoldingOf(Regime::kShortRows).slots;
  const bool is_short = geometry.length <= kMinWaveSize * slots * footprint.width &&
                        bytes <= tuning.short_row_bytes * (footprint.is_direct ? 1 : 2);
  return is_short ? Regime::kShortRows : Regime::kRows;
}

constexpr bool suits_ragged_columns(const Geometry& geometry, const Footprint& footprint) {
  constexpr int kFewestNeighbours = 24;  // with fewer, too many vectors overhang
  const Holding columns = footprint.HoldingOf(Regime::kColumns);
  return geometry.ragged_columns && footprint.HasRaggedColumns() &&
         geometry.neighbours >= kFewestNeighbours &&
         geometry.length * geometry.neighbours >= kMinWaveSize * columns.slots * columns.across;
}

// Whether rows that aren't contiguous are too short for registers to have enough bytes in flight.
constexpr bool is_too_short_to_hold(const Geometry& geometry, const Footprint& footprint,
                                    const Tuning& tuning) {
  const int bytes = footprint.ElementBytes();
  const long_index_t runs = geometry.length / geometry.runs.lengths[2];
  if (geometry.aligned_columns) {
    const int across = footprint.HoldingOf(Regime::kColumns).across;
    return runs * across * footprint.inputs * bytes <= tuning.tiny_column_bytes;
  }
  if (suits_ragged_columns(geometry, footprint))
    return runs * footprint.inputs * bytes <= tuning.staged_column_bytes;
  if (geometry.aligned_segments) return geometry.length * bytes <= tuning.short_row_bytes;
  // What remains for narrow elements is slow unless the rows are long.
  return runs * bytes <= tuning.staged_column_bytes * (bytes < 4 ? 6 : 1);
}

// Of the kernels other than that for panels, which make_plan weighs against this one's plan.
constexpr Regime best_regime(const Geometry& geometry, const Footprint& footprint,
                             const Tuning& tuning) {
  if (geometry.contiguous && geometry.rank == 1)
    return contiguous_regime(geometry, footprint, tuning);
  const int bytes = footprint.ElementBytes();
  const bool whole_lines = geometry.aligned_columns && geometry.slab_rows * bytes >= kLineBytes;
  if (stages_slabs(geometry, footprint) && !whole_lines) return Regime::kStaged;
  if (stages_runs(geometry, footprint, tuning) && is_too_short_to_hold(geometry, footprint, tuning))
    return Regime::kStaged;
  if (geometry.aligned_segments && geometry.SegmentLength() * bytes >= kLineBytes / 2)
    return Regime::kSegments;
  if (geometry.aligned_columns) return Regime::kColumns;
  return suits_ragged_columns(geometry, footprint) ? Regime::kRaggedColumns : Regime::kScalars;
}

// A static length has the kernel for packed rows of that length, and the one for any strides.
constexpr bool is_compiled(Regime regime, const Footprint& footprint, const Tuning& tuning) {
  const long_index_t length = footprint.static_length;
  if (regime == Regime::kSegments && footprint.has_mark) return false;
  if (regime == Regime::kRaggedColumns && !footprint.HasRaggedColumns()) return false;
  if (regime == Regime::kPanels && !footprint.is_direct) return false;
  if (length == 0 || regime == Regime::kScalars) return true;
  Footprint widest = footprint;
  widest.staged_bytes = footprint.input_bytes + footprint.real_bytes;
  const Geometry packed{.length = length,
                        .contiguous = true,
                        .same_phase = true,
                        .aligned_segments = length % footprint.width == 0,
                        .slab_rows = 1};
  return regime == best_regime(packed, widest, tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
