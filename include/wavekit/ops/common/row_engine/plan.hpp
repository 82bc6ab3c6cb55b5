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

// Where the usual kernel is slower than `panels`. Narrow elements take more instructions there.
constexpr bool prefers_panels(const Plan& usual, const PanelPlan& panels, const Geometry& geometry,
                              const Footprint& footprint) {
  const int bytes = footprint.ElementBytes();
  const bool narrow = bytes < 4;
  const bool reads_twice = usual.held.parts > 1;
  if (reads_twice && panels.parts == 1) return true;
  switch (usual.regime) {
    case Regime::kScalars:
      return narrow || reads_twice || !panels.joined;
    case Regime::kRaggedColumns:
      return reads_twice;
    case Regime::kColumns: {
      // Whether its tiles would share sectors, or for wide elements that are read twice, lines.
      const int unit = reads_twice && !narrow ? kLineBytes : kSectorBytes;
      return panels.sector > 0 && geometry.runs.alignment * bytes < unit &&
             (reads_twice || (!narrow && geometry.length > kLineBytes));
    }
    case Regime::kSegments:
      return geometry.SegmentLength() * bytes % kLineBytes != 0 &&
             (reads_twice || (!narrow && usual.held.cluster > kMaxClusterSize / 2));
    case Regime::kStaged:  // whose lanes meet in banks, and whose large slabs leave room for few
                           // blocks
      return narrow && usual.staged.lanes > 2 && panels.cluster == 1 &&
             3 * geometry.slab_rows * geometry.length * footprint.stored_bytes > kMaxStagedBytes;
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
