// Launches each kernel from its layout, which is the same value whether it was worked out at run
// time or at compile time.
#pragma once

#include "wavekit/engine/grid.hpp"
#include "wavekit/engine/resident/plan.hpp"
#include "wavekit/engine/resident/register_kernel.hpp"
#include "wavekit/engine/resident/small_kernel.hpp"
#include "wavekit/engine/resident/staged_kernel.hpp"
#include "wavekit/runtime/kernel_argument.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

template <class Kernel, class Op, class Tensors, class LayoutArgument>
void launch_small(Context& ctx, const Op& op, const Tensors& tensors, long_index_t rows,
                  const LayoutArgument& layout) {
  const ThreadMap& threads = layout->threads;
  launch_blocks(ctx, Kernel{},
                {.grid = math::integer_divide_ceil(rows, threads.Groups()),
                 .block = threads.Size(),
                 .shared_bytes = small_shared_bytes(threads, sizeof(typename Op::State)),
                 .early_start = true},
                op, tensors, rows, layout);
}

// Only Regime::kScalars has the operation's full form.
template <Regime Kind, class Op>
auto form_for(const Op& op) {
  if constexpr (Kind == Regime::kScalars) {
    return op;
  } else {
    return usual_form(op);
  }
}

template <Regime Kind, class Op, class Tensors>
using RegisterKernelFor =
    RegisterRowsKernel<decltype(form_for<Kind>(std::declval<Op>())), Tensors, Kind>;

template <class State>
struct SinglePass {
  static constexpr Pass<State> value{};  // NOLINT(readability-identifier-naming)
};

template <Regime Kind, class Op, class Tensors, int Inputs, class PassArgument,
          class LayoutArgument>
void launch_registers(Context& ctx, const Op& op, const Tensors& tensors, const RegisterPlan& plan,
                      long_index_t blocks, const RowExtent<Inputs>& extent,
                      const PassArgument& pass, const LayoutArgument& layout) {
  using Kernel = RegisterKernelFor<Kind, Op, Tensors>;
  launch_blocks(
      ctx, Kernel{},
      {blocks, plan.block, Kernel::Merger::SharedBytes(plan, Kernel::kTile), plan.cluster, true},
      form_for<Kind>(op), tensors, RowExtent<1>{extent.rows, {extent.valid[0]}}, pass, layout);
}

template <int K>
struct StagedLaunch {
  StagedLayout<K> layout;
  int block;
  int shared_bytes;
};

template <class Op, class Tensors>
constexpr StagedLaunch<Tensors::kCount> lay_out_staged(const RowProblem<Tensors::kCount>& problem,
                                                       const Analysis& analysis,
                                                       const StagedPlan& plan, bool blends) {
  StagedLaunch<Tensors::kCount> launch{
      {problem, Tensors::kFirstInput, analysis, plan}, plan.block, 0};
  launch.shared_bytes = StagedTensors<Op, Tensors>::Place(
      blends, analysis, launch.layout.tile_length, launch.layout.places);
  return launch;
}

template <class Op, class Tensors, int Inputs, class LayoutArgument>
void launch_staged(Context& ctx, const Op& op, const Tensors& tensors, int block, int shared_bytes,
                   RowExtent<Inputs> extent, const LayoutArgument& layout) {
  extent.rows /= layout->unit_rows.Divisor();
  launch_blocks(ctx, StagedRowsKernel<decltype(usual_form(op)), Tensors>{},
                {layout->tiles.CountFor(extent.rows), block, shared_bytes, 1, true}, usual_form(op),
                tensors, extent, layout);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
