// Which kernel suits a layout, for a problem that isn't small.
#pragma once

#include "wavekit/engine/resident/analysis.hpp"
#include "wavekit/engine/resident/policy.hpp"
#include "wavekit/engine/resident/traits.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// The most that a staged tile may need for the rows of one slab.
inline constexpr int kMaxStagedBytes = 48 * 1024;
inline constexpr int kMaxStagedLength = 2048;

constexpr bool fits_staged(const Traits& traits, long_index_t length, long_index_t rows) {
  return length <= kMaxStagedLength && rows * length * traits.staged_bytes <= kMaxStagedBytes;
}

// Whether a staged tile is whole slabs, and not a part of each run.
constexpr bool stages_slabs(const Analysis& analysis, const Traits& traits) {
  constexpr int kWorthwhileRun = 1024;
  const long_index_t run_rows = analysis.slabs * analysis.slab_rows;
  return analysis.slab_rows > 0 && fits_staged(traits, analysis.length, analysis.slab_rows) &&
         (run_rows == analysis.rows || run_rows * analysis.length >= kWorthwhileRun);
}

// Whether a staged tile can have a part of each run, with enough rows to keep a wave busy.
constexpr bool stages_runs(const Analysis& analysis, const Traits& traits, const Tuning& tuning) {
  const Runs& runs = analysis.runs;
  const long_index_t rows = math::integer_divide_ceil(2 * kMaxWaveSize, runs.lengths[2]);
  const bool suits =
      runs.lengths[2] == 1 ||
      (runs.lengths[0] == 1 && runs.rows * analysis.length * traits.staged_input_bytes >=
                                   kMinWaveSize * tuning.staged_lane_bytes);
  return suits && 2 * runs.rows >= rows && fits_staged(traits, analysis.length, rows);
}

constexpr Regime contiguous_regime(const Analysis& analysis, const Traits& traits,
                                   const Tuning& tuning) {
  const long_index_t bytes = analysis.length * traits.ElementBytes();
  // Wide elements have instructions to spare for shared memory.
  const int most_staged =
      tuning.staged_row_bytes * (traits.is_direct && traits.ElementBytes() >= 4 ? 3 : 1);
  const bool stages = !analysis.same_alignment || bytes * traits.inputs <= most_staged;
  if (stages && !analysis.aligned_segments && stages_slabs(analysis, traits))
    return Regime::kStaged;
  if (!analysis.same_alignment) return Regime::kScalars;
  const int items = traits.TileOf(Regime::kShortRows).items;
  const bool is_short = analysis.length <= kMinWaveSize * items * traits.width &&
                        bytes <= tuning.short_row_bytes * (traits.is_direct ? 1 : 2);
  return is_short ? Regime::kShortRows : Regime::kRows;
}

constexpr bool suits_ragged_columns(const Analysis& analysis, const Traits& traits) {
  constexpr int kFewestNeighbours = 24;  // with fewer, too many vectors overhang
  const RegisterTile columns = traits.TileOf(Regime::kColumns);
  return analysis.ragged_columns && traits.HasRaggedColumns() &&
         analysis.neighbours >= kFewestNeighbours &&
         analysis.length * analysis.neighbours >= kMinWaveSize * columns.items * columns.across;
}

// Whether rows that aren't contiguous are too short for registers to have enough bytes in flight.
constexpr bool is_too_short_to_hold(const Analysis& analysis, const Traits& traits,
                                    const Tuning& tuning) {
  const int bytes = traits.ElementBytes();
  const long_index_t runs = analysis.length / analysis.runs.lengths[2];
  if (analysis.aligned_columns) {
    const int across = traits.TileOf(Regime::kColumns).across;
    return runs * across * traits.inputs * bytes <= tuning.tiny_column_bytes;
  }
  if (suits_ragged_columns(analysis, traits))
    return runs * traits.inputs * bytes <= tuning.staged_column_bytes;
  if (analysis.aligned_segments) return analysis.length * bytes <= tuning.short_row_bytes;
  // What remains for narrow elements is slow unless the rows are long.
  return runs * bytes <= tuning.staged_column_bytes * (bytes < 4 ? 6 : 1);
}

constexpr Regime regime_for_strides(const Analysis& analysis, const Traits& traits,
                                    const Tuning& tuning) {
  if (analysis.contiguous && analysis.rank == 1) return contiguous_regime(analysis, traits, tuning);
  const int bytes = traits.ElementBytes();
  const bool whole_lines = analysis.aligned_columns && analysis.slab_rows * bytes >= kLineBytes;
  if (stages_slabs(analysis, traits) && !whole_lines) return Regime::kStaged;
  if (stages_runs(analysis, traits, tuning) && is_too_short_to_hold(analysis, traits, tuning))
    return Regime::kStaged;
  if (analysis.aligned_segments && analysis.SegmentLength() * bytes >= kLineBytes / 2)
    return Regime::kSegments;
  if (analysis.aligned_columns) return Regime::kColumns;
  return suits_ragged_columns(analysis, traits) ? Regime::kRaggedColumns : Regime::kScalars;
}

constexpr bool is_compiled(Regime regime, const Traits& traits) {
  if (regime == Regime::kSegments) return !traits.has_target;
  return regime != Regime::kRaggedColumns || traits.HasRaggedColumns();
}

constexpr Regime best_regime(const Analysis& analysis, const Traits& traits, const Tuning& tuning) {
  const Regime regime = regime_for_strides(analysis, traits, tuning);
  // Per-column inputs are loaded as vectors beside the others', or in shared memory by position.
  const bool vectors_along_rows = is_contiguous(regime) || regime == Regime::kSegments;
  if (vectors_along_rows && !analysis.contiguous_columns) return Regime::kScalars;
  if (regime == Regime::kStaged && traits.has_columns && analysis.rank > 1) return Regime::kScalars;
  return is_compiled(regime, traits) ? regime : Regime::kScalars;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
