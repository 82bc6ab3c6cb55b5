// From a block of a StagedPlan to its tile, in memory and in shared memory.
#pragma once

#include <initializer_list>

#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/ops/common/row_engine/staged_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The first Tensors of the K tensors have an element at each position of a row, and they have the
// same strides within a tile.
template <int Tensors, int K>
struct StagedWalk {
  StagedWalk(const RowProblem<K>& problem, const Geometry& geometry, const StagedPlan& plan)
      : row_length(static_cast<int>(geometry.length)),
        length(row_length),
        units(plan.units),
        log_lanes(math::log2_floor(plan.lanes)),
        log_spacing(math::log2_floor(plan.spacing)),
        rotation_bytes(plan.rotation_bytes),
        ranges_at_once(plan.block / plan.workers),
        range_workers(plan.workers),
        in_place(plan.in_place) {
    Dimensions<K> outer = problem.across;
    if (plan.slabs) {
      step = static_cast<int>(geometry.slab_rows);
      unit_rows = FastDivisor32{step};
      unit_length = length * step;
      tile_length = units * unit_length;
      if (step > 1) next_row = outer.RemoveInnermost().strides;
    } else {
      LayOutRuns(geometry.runs, plan);
    }
    for (int i = 0; i < kTinyLength; ++i) {
      const int position = math::min(i, row_length - 1);
      tiny_places[i] = position % length * step + position / length * line_step;
    }
    const Dimension<K> run = (plan.slabs ? geometry.slabs : geometry.runs.rows) > 1
                                 ? outer.RemoveInnermost()
                                 : Dimension<K>{};
    run_length = run.length;
    next_unit = run.strides;
    tiles_per_run = FastDivisor{math::integer_divide_ceil(run_length, units)};
    tiles = outer.Count() * tiles_per_run.Divisor();
    run_map = OffsetMap<K>{outer};
    for (int tensor = 0; tensor < Tensors; ++tensor) {
      const OffsetBounds bounds =
          plan.slabs ? reach_of(problem, tensor) : problem.across.Bounds(tensor);
      inner_starts[tensor] = {
          {bounds.lowest + kVectorBytes, bounds.highest - units * unit_length - kVectorBytes}};
    }
  }

  // A row in shared memory is `lines` of `length` elements.
  int row_length;
  int length;
  int step = 1;
  int lines = 1;
  int line_step = 0;
  Array<int, kTinyLength> tiny_places = {};  // of its first elements, repeating the last

  int units;
  int log_lanes;
  int log_spacing;
  int rotation_bytes;
  int unit_length = 1;  // in each range
  int tile_length = 0;  // in shared memory
  int range_count = 1;
  FastDivisor32 layer_ranges;  // for each step of the first dimension of runs
  Array<int, 2> pitches = {};
  Array<long_index_t, 2> range_strides = {};
  int ranges_at_once;
  FastDivisor32 range_workers;
  FastDivisor32 unit_rows;
  long_index_t run_length = 1;
  long_index_t tiles = 1;
  FastDivisor tiles_per_run;
  Array<int, Tensors> places = {};  // in shared memory
  // Of the tiles for which whole vectors stay within each tensor.
  Array<Reach, Tensors> inner_starts = {};
  bool in_place;
  Offsets<K> next_row = {};
  Offsets<K> next_unit = {};
  OffsetMap<K> run_map;

 private:
  void LayOutRuns(const Runs& runs, const StagedPlan& plan) {
    unit_length = static_cast<int>(runs.lengths[2]);
    tile_length = units * unit_length;
    range_strides = runs.strides;
    for (const int i : {1, 0}) {
      // Ranges share no vector, and each is as misaligned here as in memory.
      const int least = tile_length + plan.widest - 1;
      pitches[i] = least + static_cast<int>((runs.strides[i] - least) & (plan.widest - 1));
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

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
