// The row engine's plan: a pure function of the problem, the types, the device and the tuning.
#pragma once

#include "wavekit/ops/common/row_engine/held_plan.hpp"
#include "wavekit/ops/common/row_engine/panel_plan.hpp"
#include "wavekit/ops/common/row_engine/staged_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

struct Plan {
  Regime regime;
  PanelPlan held = {};     // in the other regimes, of which only Regime::kPanels needs it all
  StagedPlan staged = {};  // in Regime::kStaged
};

// Where the usual kernel is slower than panels, whose plan is `panels`.
constexpr bool prefers_panels(const Plan& usual, const PanelPlan& panels, const Geometry& geometry,
                              const Footprint& footprint) {
  const int bytes = footprint.ElementBytes();
  const int alignment = geometry.runs.alignment * bytes;
  if (usual.held.parts > 1 && (panels.parts == 1 || alignment < kLineBytes / 2)) return true;
  switch (usual.regime) {
    case Regime::kScalars:
      return true;
    case Regime::kStaged:
      return bytes < 4 && usual.staged.lanes > 2 && panels.cluster == 1 &&
             4 * geometry.slab_rows * geometry.length * footprint.stored_bytes > kMaxStagedBytes;
    case Regime::kColumns:
      return bytes >= 4 && panels.sector > 0 && alignment < kSectorBytes && panels.steps > 8;
    case Regime::kSegments:
      return bytes >= 4 && geometry.SegmentLength() * bytes % kLineBytes != 0 &&
             usual.held.cluster > kMaxClusterSize / 2;
    default:
      return false;
  }
}

// There is at least one row.
constexpr Plan make_plan(const Geometry& geometry, const Footprint& footprint,
                         const DeviceProperties& device, const Tuning& tuning) {
  Plan plan{best_regime(geometry, footprint, tuning)};
  if (!is_compiled(plan.regime, footprint, tuning)) plan.regime = Regime::kScalars;
  if (plan.regime == Regime::kStaged) {
    plan.staged = plan_staged(geometry, footprint, device, tuning);
  } else {
    plan.held = {HeldPlanner{plan.regime, geometry, footprint, device, tuning}.Plan()};
  }
  if (is_contiguous(plan.regime) || !is_compiled(Regime::kPanels, footprint, tuning)) return plan;
  const PanelPlanner planner{geometry, footprint, device, tuning};
  if (!planner.Suits()) return plan;
  const PanelPlan panels = planner.Plan();
  return prefers_panels(plan, panels, geometry, footprint) ? Plan{Regime::kPanels, panels} : plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
