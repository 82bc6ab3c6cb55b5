// From a block of a StagedPlan to its tile, in memory and in shared memory.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/collective/thread_map.hpp"
#include "wavekit/engine/resident/staged_plan.hpp"
#include "wavekit/engine/tile_ranges.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// The inputs and outputs have the same strides within a tile.
template <int K>
struct StagedLayout {
  // `input` is the number of any input.
  constexpr StagedLayout(const RowProblem<K>& problem, int input, const Analysis& analysis,
                         const StagedPlan& plan)
      : row_length(static_cast<int>(analysis.length)),
        length(row_length),
        log_lanes(math::log2_floor(plan.lanes)),
        log_spacing(math::log2_floor(plan.spacing)),
        rotation_bytes(plan.rotation_bytes),
        copy_threads(plan.block / plan.copy_lanes, plan.copy_lanes, plan.copy_lanes),
        in_place(plan.in_place),
        steps(problem.along.Innermost().strides) {
    Dimensions<K> outer = problem.across;
    if (plan.slabs) {
      step = static_cast<int>(analysis.slab_rows);
      unit_rows = FastDivisor32{step};
      unit_length = length * step;
      tile_length = plan.units * unit_length;
      if (step > 1) next_row = outer.RemoveInnermost().strides;
    } else {
      LayOutRuns(analysis.runs, plan);
    }
    for (int i = 0; i < kTinyLength; ++i) {
      const int position = math::min(i, row_length - 1);
      tiny_places[i] = position % length * step + position / length * line_step;
    }
    const long_index_t units = outer.Count();
    const Dimension<K> run = (plan.slabs ? analysis.slabs : analysis.runs.rows) > 1
                                 ? outer.RemoveInnermost()
                                 : Dimension<K>{};
    tiles = {units, run.length, plan.units};
    next_unit = run.strides;
    run_map = IndexMap<K>{outer};
    const AddressRange row = plan.slabs ? AddressRange{0, 1} : problem.along.Range(input);
    read_from = row.begin - kVectorBytes;
    read_length = row.end - read_from + plan.units * unit_length + kVectorBytes;
  }

  // A row in shared memory is `lines` of `length` elements, which are `step` apart.
  int row_length;
  int length;
  int step = 1;
  int lines = 1;
  int line_step = 0;
  Array<int, kTinyLength> tiny_places = {};  // of its first elements, repeating the last
  int log_lanes;
  int log_spacing;
  int rotation_bytes;

  // A tile is copied as `range_count` contiguous ranges, each by one group of `copy_threads`.
  int unit_length = 1;  // in each range
  int tile_length = 0;  // in shared memory
  int range_count = 1;
  FastDivisor32 layer_ranges;  // for each step of the first dimension of runs
  Array<int, 2> pitches = {};
  Array<long_index_t, 2> range_strides = {};
  ThreadMap copy_threads;
  // The addresses, around a tile's first, that whole vectors may touch.
  long_index_t read_from = 0;
  long_index_t read_length = 0;
  bool in_place;

  FastDivisor32 unit_rows;
  TileRanges tiles;
  Array<int, K> places = {};  // of the inputs and outputs in shared memory, in bytes
  Offsets<K> steps;           // along a row of one dimension
  Offsets<K> next_row = {};
  Offsets<K> next_unit = {};
  IndexMap<K> run_map;

 private:
  constexpr void LayOutRuns(const Runs& runs, const StagedPlan& plan) {
    unit_length = static_cast<int>(runs.lengths[2]);
    tile_length = plan.units * unit_length;
    range_strides = runs.strides;
    for (const int i : {1, 0}) {
      // Ranges share no vector, and each is as misaligned here as in memory.
      pitches[i] =
          static_cast<int>(pitch_for(tile_length + plan.widest - 1, runs.strides[i], plan.widest));
      tile_length += static_cast<int>(runs.lengths[i] - 1) * pitches[i];
    }
    range_count = static_cast<int>(runs.lengths[0] * runs.lengths[1]);
    layer_ranges = FastDivisor32{static_cast<int>(runs.lengths[1])};
    length = plan.along_segments ? unit_length : layer_ranges.Divisor();
    step = plan.along_segments ? 1 : pitches[1];
    lines = range_count * unit_length / length;
    line_step = plan.along_segments ? pitches[1] : unit_length > 1 ? 1 : pitches[0];
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
