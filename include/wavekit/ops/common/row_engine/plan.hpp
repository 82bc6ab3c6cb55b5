// The row engine's plan: a pure function of the problem, the types, the device and the tuning.
#pragma once

#include "wavekit/ops/common/row_engine/held_plan.hpp"
#include "wavekit/ops/common/row_engine/panel_planner.hpp"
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
  const long_index_t segment_bytes = geometry.SegmentLength() * bytes;
  switch (usual.regime) {
    case Regime::kScalars:
      // Single floats keep up where a wave's are whole lines, or two inputs have loads in flight.
      return narrow || reads_twice ||
             (footprint.inputs == 1 && panels.steps >= 8 &&
              (!panels.joined || panels.runs.lengths[2] > 1));
    case Regime::kRaggedColumns:
      return reads_twice || (panels.joined && usual.held.cluster > kMaxClusterSize / 4);
    case Regime::kColumns:
      // Its narrow tiles would share sectors or lines.
      return panels.sector > 0 &&
             geometry.runs.alignment * bytes < (narrow ? kSectorBytes : kLineBytes) &&
             (reads_twice || (!narrow && panels.steps >= 8 && geometry.length > 64));
    case Regime::kSegments:
      return segment_bytes % kLineBytes != 0 && segment_bytes < 4 * kLineBytes &&
             (reads_twice || (!narrow && usual.held.cluster > kMaxClusterSize / 2));
    case Regime::kStaged: {
      // A row's lanes meet in banks, and large slabs leave room for few blocks.
      const long_index_t slab_bytes = geometry.slab_rows * geometry.length * footprint.stored_bytes;
      return narrow && panels.cluster == 1 &&
             (usual.staged.slabs ? usual.staged.lanes > 2 && 3 * slab_bytes > kMaxStagedBytes
                                 : usual.staged.lanes > 4);
    }
    default:
      return false;
  }
}

constexpr Plan make_scalar_plan(const Geometry& geometry, const Footprint& footprint,
                                const DeviceProperties& device, const Tuning& tuning) {
  return {Regime::kScalars,
          {HeldPlanner{Regime::kScalars, geometry, footprint, device, tuning}.Plan()}};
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
