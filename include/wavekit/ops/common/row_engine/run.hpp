// Plans an operation on the row engine, and launches its kernels.
#pragma once

#include <cstdint>
#include <utility>

#include "wavekit/ops/common/grid.hpp"
#include "wavekit/ops/common/row_engine/held_kernel.hpp"
#include "wavekit/ops/common/row_engine/merge_kernel.hpp"
#include "wavekit/ops/common/row_engine/plan.hpp"
#include "wavekit/ops/common/row_engine/staged_kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Gathers partial statistics, merges them until they are few, and maps.
template <class Kernel, class Op, class RunPass>
void run_in_parts(Context& ctx, const Op& op, const HeldPlan& plan, bool writes,
                  const RunPass& run_pass) {
  using Statistic = Op::Statistic;
  const long_index_t tile_rows = plan.groups * Kernel::kAcross;
  const long_index_t blocks = plan.tiles * plan.parts;
  // Mapping blocks can merge a few parts themselves, which pays where there aren't many blocks.
  constexpr int kManyBlocks = 2048;
  const long_index_t few =
      blocks >= kManyBlocks ? 1 : math::max(2 * plan.members / Kernel::kAcross, 1);
  const auto bytes_for = [&](long_index_t parts) {
    return plan.tiles * parts * tile_rows * sizeof(Statistic);
  };
  ScratchLayout layout;
  layout.Add(bytes_for(plan.parts));
  const std::size_t second =
      layout.Add(bytes_for(math::integer_divide_ceil(plan.parts, kMergeRun)));
  const Scratch scratch = ctx.ScratchForCall(layout.Bytes());
  Statistic* partials = scratch.At<Statistic>();
  Statistic* spare = scratch.At<Statistic>(second);

  run_pass({Stage::kGather, 0, partials, plan.parts}, blocks);
  long_index_t parts = plan.parts;
  while (parts > few) {
    const long_index_t merged = math::integer_divide_ceil(parts, kMergeRun);
    const MergeStep<Statistic> step{partials,
                                    spare,
                                    plan.tiles * merged * tile_rows,
                                    parts,
                                    FastDivisor{merged},
                                    FastDivisor{tile_rows}};
    constexpr int kBlock = MergeKernel<Op>::kMaxThreads;
    launch_blocks(ctx, MergeKernel<Op>{},
                  {.grid = math::integer_divide_ceil(step.to_count, kBlock),
                   .block = kBlock,
                   .early_start = true},
                  op, step);
    std::swap(partials, spare);
    parts = merged;
  }
  // Each tile's first part is enough to report.
  const long_index_t mapping = writes ? blocks : plan.tiles;
  run_pass({Stage::kMap, mapping - 1, partials, parts}, mapping);
}

template <Regime Kind, class Op, class Tensors, int K>
void run_held(Context& ctx, const Op& op, const Tensors& tensors, const RowProblem<K>& problem,
              const PanelPlan& plan) {
  auto form = [&] {
    if constexpr (Kind == Regime::kScalars) {
      return op;
    } else {
      return usual_form(op);
    }
  }();
  using Kernel = HeldKernel<decltype(form), Tensors, Kind>;
  typename Kernel::Walk walk{problem, plan, Kernel::kHolding};
  int bytes = Kernel::Team::SharedBytes(plan, Kernel::kHolding);
  if constexpr (Kind == Regime::kPanels) Kernel::Share::Place(plan, walk, bytes);
  const auto run_pass = [&](const Pass<typename Op::Statistic>& pass, long_index_t blocks) {
    launch_blocks(ctx, Kernel{}, {blocks, plan.block, bytes, plan.cluster, true}, form, tensors,
                  pass, walk);
  };
  if constexpr (Kernel::kHasParts) {
    if (plan.parts > 1) return run_in_parts<Kernel>(ctx, op, plan, tensors.writes, run_pass);
  }
  run_pass({}, plan.tiles * plan.cluster);
}

template <class Op, class Tensors, int K>
void run_staged(Context& ctx, const Op& op, const Tensors& tensors, const RowProblem<K>& problem,
                const Geometry& geometry, const StagedPlan& plan) {
  using Kernel = StagedKernel<Op, Tensors>;
  typename Kernel::Tile::Walk walk{problem, geometry, plan};
  int bytes = 0;
  walk.places = StagedTensors<Op, Tensors>::Place(tensors, geometry, walk.tile_length, bytes);
  launch_blocks(ctx, Kernel{}, {walk.tiles, plan.block, bytes, 1, true}, op, tensors, walk);
}

// The kernels that a call instantiates. `tuning` must choose no others: any will do without a
// static length.
template <class Policy, long_index_t StaticLength>
struct Kernels {
  template <class Op, class Tensors>
  static constexpr Footprint FootprintFor() {
    Footprint footprint = footprint_of<Op, Tensors>();
    footprint.static_length = StaticLength;
    return footprint;
  }

  template <class Op, class Tensors>
  static constexpr bool Has(Regime regime) {
    return is_compiled(regime, FootprintFor<Op, Tensors>(), kTuningOf<Policy>);
  }
};

template <class Compiled, Operation Op, class Tensors, int K>
void run(Context& ctx, const Op& op, const Tensors& tensors, const RowProblem<K>& problem,
         const Tuning& tuning) {
  constexpr Footprint kFootprint = Compiled::template FootprintFor<Op, Tensors>();
  Array<std::uint32_t, Op::kInputs + 1> origins{};
  static_for<0, Op::kInputs>{}([&](auto i) { origins[i] = tensors.sources[i].Origin(); });
  origins[Op::kInputs] = tensors.sink.Origin();
  const Geometry geometry =
      survey(problem, origins, kFootprint.width, kFootprint.HoldingOf(Regime::kColumns).across);
  Footprint footprint = kFootprint;
  footprint.staged_bytes =
      footprint.input_bytes + StagedTensors<Op, Tensors>::ResultBytes(tensors, geometry);
  footprint.in_place = tensors.MayBeInPlace();
  const auto plan_for = [&](const DeviceProperties& device) {
    if constexpr (requires { op.IsExtreme(); }) {
      if (op.IsExtreme()) return make_scalar_plan(geometry, footprint, device, tuning);
    }
    return make_plan(geometry, footprint, device, tuning);
  };
  Plan plan = plan_for(ctx.Device());
  // The context may come from a library that was compiled for a newer GPU than this one was.
  if (plan.held.cluster > 1 && !platform::code_has_clusters()) {
    DeviceProperties without_clusters = ctx.Device();
    without_clusters.max_cluster_size = 1;
    plan = plan_for(without_clusters);
  }
  static_for<0, static_cast<int>(Regime::kStaged) + 1>{}([&](auto i) {
    constexpr auto kRegime = static_cast<Regime>(decltype(i)::value);
    if constexpr (Compiled::template Has<Op, Tensors>(kRegime)) {
      if (plan.regime != kRegime) return;
      if constexpr (kRegime == Regime::kStaged) {
        run_staged(ctx, usual_form(op), tensors, problem, geometry, plan.staged);
      } else {
        run_held<kRegime>(ctx, op, tensors, problem, plan.held);
      }
    }
  });
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
