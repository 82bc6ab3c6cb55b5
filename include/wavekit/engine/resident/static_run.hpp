// Plans a row operation at compile time, and launches the same kernels with their layouts as
// constants.
//
// Such a call can't know its pointers' alignment, nor perhaps its number of rows. So it compiles up
// to three kernels: one for many rows, one for few, and one that loads single elements and so takes
// any alignment and any options.
#pragma once

#include "wavekit/engine/resident/run.hpp"
#include "wavekit/platform/planning_device.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// The decisions for one static call. Rows is a StaticRows.
template <class Op, class Tensors, class Rows, class Policy>
struct StaticPlan {
  static constexpr int kCount = Tensors::kCount;
  static constexpr Tuning kTuning = Tuning::Of<Policy>();
  static constexpr DeviceProperties kDevice = platform::kPlanningDevice;
  static constexpr long_index_t kSmall =
      long_index_t{kTuning.small_elements} * kDevice.multiprocessors;

  static constexpr RowProblem<kCount> kProblem = Rows::With(kManyElements);
  // For pointers that start a vector.
  static constexpr Analysis kAnalysis =
      analyze_tensors<Tensors>(kProblem, {}, kTraitsOf<Op, Tensors>);
  static constexpr Traits kTraits = [] {
    Traits traits = kTraitsOf<Op, Tensors>;
    traits.staged_bytes = StagedTensors<Op, Tensors>::ElementBytes(false, kAnalysis);
    traits.any_wave_size = true;
    return traits;
  }();
  static constexpr Regime kRegime = best_regime(kAnalysis, kTraits, kTuning);

  static constexpr Plan PlanFor(Regime regime, bool clusters) {
    DeviceProperties device = kDevice;
    if (!clusters) device.max_cluster_size = 1;
    return make_plan(regime, kAnalysis, kTraits, device, kTuning);
  }

  static constexpr bool FitsBlock(Regime regime) {
    const RegisterPlan plan = PlanFor(regime, false).registers;
    return plan.splits == 1 && plan.iterations == 1;
  }

  static constexpr bool kHasSmall = fits_small_kernel(kProblem, kTraits);
  static constexpr bool kHasClusters = PlanFor(kRegime, true).registers.cluster > 1;
  // How the splits and iterations of longer rows are best chosen depends on the device.
  static constexpr bool kExists = FitsBlock(kRegime) &&
                                  PlanFor(kRegime, true).registers.iterations == 1 &&
                                  (kHasSmall || FitsBlock(Regime::kScalars));

  // The kernel for few rows loads vectors if it can. Those take fewer instructions, so it serves
  // more rows.
  static constexpr int kFewWidth = is_contiguous(kRegime) && kAnalysis.aligned_segments &&
                                           fits_small_kernel(kProblem, kTraits, kTraits.width)
                                       ? kTraits.width
                                       : 1;
  static constexpr long_index_t kFew = kFewWidth > 1 ? 2 * kSmall : kSmall / 4;
  static constexpr long_index_t kLeastElements =
      Rows::kIsFixed ? kProblem.RowCount() * kProblem.RowLength() : 0;
  static constexpr bool kHasFew = (kFewWidth > 1 || (kHasSmall && !Rows::kIsFixed)) &&
                                  kLeastElements <= kFew && (Rows::kIsFixed || !kHasClusters);
  static constexpr bool kHasMany =
      !Rows::kIsFixed || !(kHasFew || (kHasSmall && kLeastElements <= kSmall));

  // Providers, for Static.
  // NOLINTBEGIN(readability-identifier-naming)
  template <int Width, long_index_t Elements>
  struct Small {
    static constexpr SmallLayout<kCount> value =
        plan_small<Tensors>(Rows::With(Elements), kTraits, Width, kDevice);
  };

  template <Regime Kind, bool Clusters>
  struct Registers {
    static constexpr RegisterPlan kPlan = PlanFor(Kind, Clusters).registers;
    static constexpr RegisterKernelFor<Kind, Op, Tensors>::Layout value{kProblem, kPlan};
  };

  struct Staged {
    static constexpr StagedLaunch<kCount> kLaunch = lay_out_staged<Op, Tensors>(
        kProblem, kAnalysis, PlanFor(Regime::kStaged, false).staged, false);
    static constexpr StagedLayout<kCount> value = kLaunch.layout;
  };
  // NOLINTEND(readability-identifier-naming)
};

template <class Plan, int Width, long_index_t Elements, class Op, class Tensors>
void launch_static_small(Context& ctx, const Op& op, const Tensors& tensors, long_index_t rows) {
  using Provider = Plan::template Small<Width, Elements>;
  constexpr int kLeast = Provider::value.least_items;
  constexpr int kItems = kLeast + (Provider::value.longer_lanes > 0 ? 1 : 0);
  launch_small<SmallRowsKernel<Op, Tensors, Width, kItems, kLeast, Provider::value.threads.Size()>>(
      ctx, op, tensors, rows, Static<Provider>{});
}

template <class Plan, Regime Kind, bool Clusters, class Op, class Tensors, int Inputs>
void launch_static_registers(Context& ctx, const Op& op, const Tensors& tensors,
                             const RowExtent<Inputs>& extent) {
  using Provider = Plan::template Registers<Kind, Clusters>;
  launch_registers<Kind>(ctx, op, tensors, Provider::kPlan,
                         Provider::value.TileCount(extent.rows) * Provider::kPlan.cluster, extent,
                         Static<SinglePass<typename Op::State>>{}, Static<Provider>{});
}

// Whether the pointers are as aligned as the plan assumed. A plan for rows of an odd length expects
// any alignment, if it is the same in all tensors.
template <class Plan, class Tensors>
bool suits_pointers(const Tensors& tensors) {
  if constexpr (Plan::kRegime == Regime::kScalars) return true;
  constexpr bool kAnyOrigin = !Plan::kAnalysis.aligned_segments &&
                              (is_contiguous(Plan::kRegime) || Plan::kRegime == Regime::kStaged);
  constexpr int kWidth = Plan::kTraits.width;
  const Origins<Tensors> origins = origins_of(tensors);
  bool suits = true;
  for (const std::uint32_t origin : origins)
    suits &= (origin - (kAnyOrigin ? origins[0] : 0)) % kWidth == 0;
  return suits;
}

// There is at least one row, and `problem` is one of Rows.
template <class Rows, class Policy, class Op, class Tensors>
void run_static(Context& ctx, const Op& op, const Tensors& tensors,
                const RowProblem<Tensors::kCount>& problem, const Tuning& tuning) {
  using Plan = StaticPlan<Op, Tensors, Rows, Policy>;
  constexpr Regime kRegime = Plan::kRegime;
  if constexpr (!Plan::kExists) {
    constexpr KernelSet kKernels =
        kernel_of(kRegime) | kernel_of(Regime::kScalars) | (Plan::kHasSmall ? kSmallKernel : 0);
    run<kKernels>(ctx, op, tensors, problem, tuning);
  } else {
    const auto extent = extent_of<Tensors>(problem);
    const long_index_t elements = extent.rows * problem.RowLength();
    const bool is_usual = !is_extreme(op) && suits_pointers<Plan>(tensors);
    if constexpr (Plan::kHasFew) {
      if (is_usual && elements <= Plan::kFew)
        return launch_static_small<Plan, Plan::kFewWidth, Plan::kSmall / 8>(ctx, usual_form(op),
                                                                            tensors, extent.rows);
    }
    if constexpr (Plan::kHasMany) {
      const bool is_large = !Plan::kHasSmall || elements > Plan::kSmall;
      if constexpr (kRegime == Regime::kStaged) {
        using Staged = Plan::Staged;
        if (is_usual && is_large && !tensors.Blends())
          return launch_staged(ctx, op, tensors, Staged::kLaunch.block,
                               Staged::kLaunch.shared_bytes, extent, Static<Staged>{});
      } else if (is_usual && is_large) {
        if constexpr (Plan::kHasClusters) {
          constexpr int kCluster = Plan::template Registers<kRegime, true>::kPlan.cluster;
          if (ctx.Device().max_cluster_size >= kCluster && platform::code_has_clusters())
            return launch_static_registers<Plan, kRegime, true>(ctx, op, tensors, extent);
        }
        return launch_static_registers<Plan, kRegime, false>(ctx, op, tensors, extent);
      }
    }
    if constexpr (Plan::kHasSmall) {
      launch_static_small<Plan, 1, Plan::kSmall>(ctx, op, tensors, extent.rows);
    } else {
      launch_static_registers<Plan, Regime::kScalars, false>(ctx, op, tensors, extent);
    }
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
