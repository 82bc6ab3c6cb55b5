// Plans a reduction when it is called, and launches its one or two kernels.
#pragma once

#include <type_traits>

#include "wavekit/engine/merge_kernel.hpp"
#include "wavekit/engine/streaming/choice.hpp"
#include "wavekit/engine/streaming/columns_kernel.hpp"
#include "wavekit/engine/streaming/rows_kernel.hpp"
#include "wavekit/engine/streaming/short_rows_kernel.hpp"
#include "wavekit/engine/streaming/small_kernel.hpp"
#include "wavekit/engine/streaming/tiles_kernel.hpp"
#include "wavekit/runtime/kernel_argument.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A transform must see only the tensor's own elements.
template <Source S, class Op>
constexpr ReduceTypes reduce_types(bool dense) {
  return {kVectorWidth<S>, sizeof(staging_t<S>), sizeof(typename Op::State),
          !S::kIsTransformed || dense};
}

template <ReduceKernel Kernel, int K>
constexpr auto lay_out_reduction(const ReduceChoice& choice, const ReduceProblem<K>& problem,
                                 void* partials = nullptr) {
  const IndexMap<1> along{problem.rows.RowLength() > 0 ? problem.rows.along : Dimensions<1>{}};
  return StreamingLayout<std::remove_cvref_t<decltype(choice.PlanOf<Kernel>())>, K>{
      choice.PlanOf<Kernel>(), IndexMap<K>{problem.outputs}, along, partials};
}

template <ReduceKernel Kernel, Source S, class Op, class Reporter, int K, class LayoutArgument>
void launch_reduction(Context& ctx, const ReduceProblem<K>& problem, const S& source, const Op& op,
                      const Reporter& reporter, const LayoutArgument& layout) {
  using enum ReduceKernel;
  using Out = Results<typename Op::State, Reporter, LayoutArgument>;
  using Chosen = std::conditional_t<
      Kernel == kRows, ReduceRowsKernel<S, Op, Out>,
      std::conditional_t<Kernel == kColumns, ReduceColumnsKernel<S, Op, Out>,
                         std::conditional_t<Kernel == kTiles, ReduceTilesKernel<S, Op, Out>,
                                            ReduceShortRowsKernel<S, Op, Out>>>>;
  // Where the source has gaps that it can't read, the kernel for columns has only whole vectors.
  const bool over_reads = Kernel == kColumns || reduce_types<S, Op>(problem.dense).reads_gaps;
  const RowExtent<1> extent{problem.rows.RowCount(),
                            {over_reads ? problem.rows.Range(0) : AddressRange{}}};
  const ReduceLaunch& launch = layout->plan.launch;
  launch_blocks(ctx, Chosen{source, op, {reporter, extent, layout}},
                {.grid = layout->plan.Grid(extent.rows),
                 .block = launch.block,
                 .shared_bytes = launch.shared_bytes,
                 .early_start = launch.early_start});
}

template <int Width, int Batches, Source S, class Op, class Reporter, class LayoutArgument>
void launch_small_reduction(Context& ctx, long_index_t rows, const S& source, const Op& op,
                            const Reporter& reporter, const LayoutArgument& layout) {
  const ThreadMap& threads = layout->threads;
  launch_blocks(ctx, SmallReduceKernel<S, Op, Reporter, Width, Batches>{source, op, reporter},
                {.grid = math::integer_divide_ceil(rows, threads.Groups()),
                 .block = threads.Size(),
                 .shared_bytes = small_shared_bytes(threads, sizeof(typename Op::State)),
                 .early_start = true},
                rows, layout);
}

template <Source S, class Op, int K>
constexpr SmallReduceLayout<K> plan_small_reduction(const ReduceProblem<K>& problem,
                                                    const DeviceProperties& device) {
  return plan_small_reduction(problem, sizeof(typename S::stored_type),
                              small_reduce_threads(sizeof(typename Op::State)), device);
}

// Whether SmallReduceKernel is quicker than the others. It loads single elements and keeps a row in
// one block, so it loses on long rows, and on those that are just a few whole vectors.
constexpr bool prefers_small_reduction(const RowProblem<1>& problem, int element_bytes,
                                       const DeviceProperties& device, const ReduceTuning& tuning) {
  const long_index_t length = problem.RowLength();
  const long_index_t row_bytes = length * element_bytes;
  const bool is_few_vectors = problem.along.Innermost().strides[0] == 1 &&
                              row_bytes % kVectorBytes == 0 &&
                              row_bytes <= 4 * long_index_t{kVectorBytes};
  const long_index_t most =
      long_index_t{tuning.small_elements} * device.multiprocessors / (is_few_vectors ? 16 : 1);
  return problem.RowCount() * length <= most &&
         math::max(row_bytes, 2 * length) <= long_index_t{tuning.small_elements} * 5 / 8;
}

// There is at least one row.
template <ReduceKernels Kernels = kAllReduceKernels, Source S, StreamingOperation Op,
          class Reporter, int K>
void stream_rows(Context& ctx, const ReduceProblem<K>& problem, const S& source, const Op& op,
                 const Reporter& reporter, const ReduceTuning& tuning) {
  const DeviceProperties& device = ctx.Device();
  const long_index_t rows = problem.rows.RowCount();
  if constexpr ((Kernels & bit_of(ReduceKernel::kSmall)) != 0) {
    if (prefers_small_reduction(problem.rows, sizeof(typename S::stored_type), device, tuning) &&
        fits_small_reduction(problem)) {
      return launch_small_reduction<kSmallReduceWidth, kSmallReduceItems / kSmallReduceWidth>(
          ctx, rows, source, op, reporter, Dynamic{plan_small_reduction<S, Op>(problem, device)});
    }
  }
  const ReduceChoice choice =
      choose_reduction<Kernels>(problem.rows, problem.HasPackedOutputs(), source.Origin(),
                                reduce_types<S, Op>(problem.dense), device, tuning);
  const long_index_t splits = choice.Splits();
  const Scratch scratch =
      ctx.ScratchForCall(splits > 1 ? splits * rows * sizeof(typename Op::State) : 0);
  auto* const partials = scratch.At<typename Op::State>();
  static_for<0, static_cast<int>(ReduceKernel::kSmall)>{}([&]<index_t I>(Number<I>) {
    constexpr auto kKernel = static_cast<ReduceKernel>(I);
    if constexpr (kKernel == ReduceKernel::kRows || (Kernels & bit_of(kKernel)) != 0) {
      if (choice.kernel == kKernel)
        launch_reduction<kKernel>(ctx, problem, source, op, reporter,
                                  Dynamic{lay_out_reduction<kKernel>(choice, problem, partials)});
    }
  });
  if (splits > 1)
    merge_splits(ctx, op, partials, rows, splits,
                 LocatingReporter<Reporter, K>{reporter, IndexMap<K>{problem.outputs}});
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
