// From a block of a StagedPlan to its tile, in memory and in shared memory.
#pragma once

#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/ops/common/row_engine/staged_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The first Tensors of the K tensors have an element at each position of a row, and they have the
// same strides within a tile.
template <int Tensors, int K>
struct StagedWalk {
  StagedWalk(const RowProblem<K>& problem, const Geometry& geometry, const StagedPlan& plan)
      : length(static_cast<int>(geometry.length)),
        units(plan.units),
        log_lanes(math::log2_floor(plan.lanes)),
        log_spacing(math::log2_floor(plan.spacing)),
        rotations(plan.rotations) {
    Dimensions<K> outer = problem.across;
    if (plan.slabs) {
      step = static_cast<int>(geometry.slab_rows);
      unit_rows = FastDivisor32{step};
      unit_length = length * step;
      if (step > 1) next_row = outer.RemoveInnermost().strides;
    } else {
      // Congruent to the stride, so that every range is as misaligned here as in memory.
      ranges = length;
      range_stride = problem.along.Innermost().strides[0];
      step = math::integer_least_multiple(units, kVectorBytes) +
             static_cast<int>(range_stride % kVectorBytes);
    }
    const Dimension<K> run =
        !plan.slabs || geometry.slabs > 1 ? outer.RemoveInnermost() : Dimension<K>{};
    run_length = run.length;
    next_unit = run.strides;
    tiles_per_run = FastDivisor{math::integer_divide_ceil(run_length, units)};
    tiles = outer.Count() * tiles_per_run.Divisor();
    run_map = OffsetMap<K>{outer};
    range_workers = FastDivisor32{math::max(plan.block / ranges / kMinWaveSize, 1) * kMinWaveSize};
    ranges_at_once = plan.block / range_workers.Divisor();
  }

  constexpr int TileLength() const { return (ranges - 1) * step + units * unit_length; }

  int length;
  int units;
  int log_lanes;
  int log_spacing;
  int rotations;
  int unit_length = 1;  // in each range
  int step = 1;         // along a row, in shared memory
  int ranges = 1;
  int ranges_at_once = 1;
  FastDivisor32 range_workers;
  FastDivisor32 unit_rows;
  long_index_t range_stride = 0;
  long_index_t run_length = 1;
  long_index_t tiles = 1;
  FastDivisor tiles_per_run;
  Array<int, Tensors> shared_offsets = {};  // in bytes
  Offsets<K> next_row = {};
  Offsets<K> next_unit = {};
  OffsetMap<K> run_map;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
