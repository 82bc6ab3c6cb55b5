// Plans a row operation when it is called, and launches its kernels.
#pragma once

#include "wavekit/engine/merge_kernel.hpp"
#include "wavekit/engine/resident/launch.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// The reporter of MergeKernel that keeps each row's state for the mapping launch.
template <class State>
struct KeepState {
  WAVEKIT_DEVICE State* Locate(long_index_t row) const { return states + row; }
  WAVEKIT_DEVICE void operator()(long_index_t /*row*/, State* place, const State& state) const {
    *place = state;
  }

  State* states;
};

template <Regime Kind, class Op, class Tensors, int Inputs>
void run_in_registers(Context& ctx, const Op& op, const Tensors& tensors,
                      const RowProblem<Tensors::kCount>& problem, const RowExtent<Inputs>& extent,
                      const RegisterPlan& plan) {
  using Kernel = RegisterKernelFor<Kind, Op, Tensors>;
  using State = Op::State;
  const Dynamic<typename Kernel::Layout> layout{{problem, plan}};
  const long_index_t tiles = layout->TileCount(extent.rows);
  const long_index_t blocks = tiles * plan.BlocksPerTile();
  const auto run_pass = [&](const Pass<State>& pass, long_index_t grid) {
    launch_registers<Kind>(ctx, op, tensors, plan, grid, extent, Dynamic{pass}, layout);
  };
  if (plan.splits == 1) return run_pass({}, blocks);

  const long_index_t split_size = tiles * layout->TileRows();
  const Scratch scratch = ctx.ScratchForCall((plan.splits + 1) * split_size * sizeof(State));
  Pass<State> pass{Stage::kReduce, 0, scratch.At<State>(), split_size, plan.splits};
  run_pass(pass, blocks);
  // Mapping blocks can merge a few splits themselves, which pays where there aren't many blocks.
  constexpr int kManyBlocks = 2048;
  if (blocks >= kManyBlocks || plan.splits > 2 * plan.lanes / Kernel::kAcross) {
    State* const totals = pass.partials + plan.splits * split_size;
    merge_splits(ctx, op, pass.partials, split_size, plan.splits, KeepState<State>{totals});
    pass.partials = totals;
    pass.splits = 1;
  }
  // Each tile's first split is enough to report.
  const long_index_t mapping = Tensors::Outputs::Size() > 0 ? blocks : tiles;
  pass.stage = Stage::kMap;
  pass.last_block = mapping - 1;
  run_pass(pass, mapping);
}

template <class Tensors>
RowExtent<Tensors::Inputs::Size()> extent_of(const RowProblem<Tensors::kCount>& problem) {
  RowExtent<Tensors::Inputs::Size()> extent{problem.RowCount(), {}};
  for (int i = 0; i < Tensors::Inputs::Size(); ++i)
    extent.valid[i] = problem.Range(Tensors::Inputs::At(i));
  return extent;
}

// A bit for each Regime that a call compiles, and one for the kernel for small problems.
using KernelSet = unsigned;
inline constexpr KernelSet kAllKernels = ~0U;
inline constexpr KernelSet kSmallKernel = 1U << 31;

constexpr KernelSet kernel_of(Regime regime) { return 1U << static_cast<int>(regime); }

// Whether the kernel for small problems is quicker than that of `regime`. It loads single elements,
// so it loses on long contiguous rows, and on short ones of which a vector holds many elements.
constexpr bool prefers_small_kernel(const Analysis& analysis, Regime regime, const Traits& traits,
                                    const DeviceProperties& device, const Tuning& tuning) {
  long_index_t most = long_index_t{tuning.small_elements} * device.multiprocessors;
  if (regime == Regime::kShortRows && traits.ElementBytes() < 4) most /= 128;
  return analysis.rows * math::max(analysis.length, 1) <= most &&
         (regime != Regime::kRows || analysis.length <= tuning.small_elements);
}

// There is at least one row. Kernels has that of Regime::kScalars, which takes any problem.
template <KernelSet Kernels = kAllKernels, class Op, class Tensors>
void run(Context& ctx, const Op& op, const Tensors& tensors,
         const RowProblem<Tensors::kCount>& problem, const Tuning& tuning) {
  constexpr Traits kTraits = kTraitsOf<Op, Tensors>;
  const Analysis analysis = analyze_tensors<Tensors>(problem, origins_of(tensors), kTraits);
  Traits traits = kTraits;
  traits.staged_bytes = StagedTensors<Op, Tensors>::ElementBytes(tensors.Blends(), analysis);
  traits.in_place = tensors.MayBeInPlace();
  Regime regime = best_regime(analysis, traits, tuning);
  if (is_extreme(op) || (Kernels & kernel_of(regime)) == 0) regime = Regime::kScalars;
  if constexpr ((Kernels & kSmallKernel) != 0) {
    if (prefers_small_kernel(analysis, regime, kTraits, ctx.Device(), tuning) &&
        fits_small_kernel(problem, kTraits)) {
      using Kernel =
          SmallRowsKernel<Op, Tensors, 1, small_items(kTraits, 1), 0, kTraits.MaxThreads(1)>;
      return launch_small<Kernel>(ctx, op, tensors, problem.RowCount(),
                                  Dynamic{plan_small<Tensors>(problem, kTraits, 1, ctx.Device())});
    }
  }

  Plan plan = make_plan(regime, analysis, traits, ctx.Device(), tuning);
  // The context may come from a library that was compiled for a newer GPU than this one was.
  if (plan.registers.cluster > 1 && !platform::code_has_clusters()) {
    DeviceProperties without_clusters = ctx.Device();
    without_clusters.max_cluster_size = 1;
    plan = make_plan(regime, analysis, traits, without_clusters, tuning);
  }

  const auto extent = extent_of<Tensors>(problem);
  static_for<0, static_cast<int>(Regime::kStaged) + 1>{}([&]<index_t I>(Number<I>) {
    constexpr auto kRegime = static_cast<Regime>(I);
    if constexpr ((Kernels & kernel_of(kRegime)) != 0 &&
                  is_compiled(kRegime, kTraitsOf<Op, Tensors>)) {
      if (regime != kRegime) return;
      if constexpr (kRegime == Regime::kStaged) {
        const auto staged =
            lay_out_staged<Op, Tensors>(problem, analysis, plan.staged, tensors.Blends());
        launch_staged(ctx, op, tensors, staged.block, staged.shared_bytes, extent,
                      Dynamic{staged.layout});
      } else {
        run_in_registers<kRegime>(ctx, op, tensors, problem, extent, plan.registers);
      }
    }
  });
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
