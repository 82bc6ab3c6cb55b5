// What a top-k with a static shape knows at compile time: its layouts, and the kernels that it can
// reach.
#pragma once

#include "wavekit/ops/topk/planner.hpp"
#include "wavekit/ops/topk/problem.hpp"
#include "wavekit/platform/planning_device.hpp"
#include "wavekit/problem/row_roles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The planner's choices for this number of rows, or unless that is fixed, for any.
constexpr TopkKernels reachable_kernels(TopkShape shape, bool has_fixed_rows,
                                        const TopkTuning& tuning) {
  TopkKernels kernels{false, false, kept_by_each_lane(shape.k), false, false, false, false, false};
  const long_index_t most_rows = has_fixed_rows ? shape.rows : long_index_t{1} << 20;
  DeviceProperties device = platform::kPlanningDevice;
  for (shape.rows = has_fixed_rows ? shape.rows : 1; shape.rows <= most_rows; shape.rows *= 16) {
    for (device.wave_size = kMinWaveSize; device.wave_size <= platform::kPlanningDevice.wave_size;
         device.wave_size *= 2) {
      const TopkPlan plan = TopkPlanner{shape, device, tuning}.Plan();
      kernels.tiny |= plan.regime == TopkRegime::kTiny;
      kernels.lanes |= plan.regime == TopkRegime::kLanes;
      kernels.few_keys |= plan.keys_per_lane == kFewKeysPerLane;
      kernels.many_keys |= plan.keys_per_lane == kManyKeysPerLane;
      kernels.block |= plan.block.capacity > 0;
      kernels.summary |= plan.summary_threads > 0;
      kernels.radix |= plan.regime == TopkRegime::kRadix;
    }
  }
  // A device with more shared memory can hold more winners in a block.
  kernels.block |= kernels.radix;
  return kernels;
}

// Shape has x, the values, the indices, and the ids or x again.
template <class Shape, class ByOffset>
struct StaticTopk {
  static constexpr Axis kAxis{Shape::AxisAt(0)};
  static constexpr Array<Layout, 4> kLayouts = Shape::Layouts(kManyElements, ByOffset{});

  // False if the rows' length isn't static, or the shapes don't match: the call then throws.
  static constexpr bool Exists() {
    const auto& [x, values, indices, like_x] = kLayouts.elements;
    return (Shape::kIsFixed || kAxis.index > 0) && same_shape_but_for(kAxis, values, x) &&
           same_shape(indices, values) && same_shape(like_x, x) && 0 < length_on(values, kAxis) &&
           length_on(values, kAxis) <= length_on(x, kAxis);
  }

  static constexpr TopkProblem Problem() {
    return {kAxis,       kLayouts[0], one_per_row(kLayouts[0], kAxis),
            kLayouts[1], kLayouts[2], kLayouts[3]};
  }

  // Providers, for Static.
  // NOLINTBEGIN(readability-identifier-naming)
  struct Rows {
    static constexpr TopkRowsLayout value = Problem().RowsLayout();
  };

  struct Winners {
    static constexpr TopkWinnersLayout value = Problem().WinnersLayout();
  };
  // NOLINTEND(readability-identifier-naming)
};

template <class Shape, class ByOffset>
constexpr bool has_static_topk() {
  if constexpr (Shape::kIsStatic) return StaticTopk<Shape, ByOffset>::Exists();
  return false;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
