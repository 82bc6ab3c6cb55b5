// The row engine's plan: a pure function of the problem, the types, the device and the tuning.
#pragma once

#include "wavekit/ops/common/row_engine/held_plan.hpp"
#include "wavekit/ops/common/row_engine/staged_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

struct Plan {
  Regime regime;
  HeldPlan held = {};      // in the other regimes
  StagedPlan staged = {};  // in Regime::kStaged
};

// There is at least one row.
constexpr Plan make_plan(const Geometry& geometry, const Footprint& footprint,
                         const DeviceProperties& device, const Tuning& tuning) {
  Regime regime = best_regime(geometry, footprint, tuning);
  if (!is_compiled(regime, footprint, tuning)) regime = Regime::kScalars;
  if (regime == Regime::kStaged)
    return {regime, {}, plan_staged(geometry, footprint, device, tuning)};
  return {regime, HeldPlanner{regime, geometry, footprint, device, tuning}.Plan()};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
