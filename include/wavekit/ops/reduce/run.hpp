// Plans a reduction and launches its one or two kernels.
#pragma once

#include <cstddef>

#include "wavekit/ops/common/grid.hpp"
#include "wavekit/ops/reduce/merge_kernel.hpp"
#include "wavekit/ops/reduce/problem.hpp"
#include "wavekit/ops/reduce/results.hpp"
#include "wavekit/ops/reduce/rows_kernel.hpp"
#include "wavekit/ops/reduce/tiles_kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, Reducer R>
inline constexpr ReduceTypes kReduceTypes{kVectorWidth<S>, sizeof(typename S::value_type),
                                          sizeof(typename R::Partial), kReadsNeighbours<S>};

template <class Kernel>
void launch_planned(Context& ctx, const Kernel& kernel) {
  const ReduceLaunch& launch = kernel.plan.launch;
  launch_blocks(ctx, kernel,
                {.grid = launch.grid,
                 .block = launch.block,
                 .shared_bytes = launch.shared_bytes,
                 .early_start = launch.early_start});
}

template <template <class, class, class> class Kernel, Source S, Reducer R, class Plan, class Out>
void launch_stages(Context& ctx, const ReduceProblem& problem, const S& source, const R& reducer,
                   const Plan& plan, const Out& results, typename R::Partial* partials) {
  const OffsetMap<1> along{problem.rows.RowLength() > 0 ? problem.rows.along : Dimensions<1>{}};
  Kernel<S, R, Out> first_stage{source, reducer, problem.span, plan, results, along};
  if (plan.parts.count == 1) return launch_planned(ctx, first_stage);
  first_stage.results.partials = partials;
  launch_planned(ctx, first_stage);
  launch_planned(ctx, MergeKernel<R, Out>{partials, reducer,
                                          plan_merge(results.output_count, plan.parts.count,
                                                     sizeof(*partials), ctx.Device()),
                                          results});
}

// A reduction of at least one row, once it is planned. Without MayTile it has one kernel fewer.
template <Source S, Reducer R, bool MayTile>
class Reduction {
  using Partial = R::Partial;

 public:
  Reduction(const ReduceProblem& problem, const DeviceProperties& device,
            const ReduceTuning& tuning)
      : problem_(problem) {
    const ReduceTileShape shape{problem.rows, kReduceTypes<S, R>, tuning};
    tiled_ = MayTile && shape.suits;
    if (tiled_) {
      tiles_ = plan_tiles(shape, kReduceTypes<S, R>, device, tuning);
    } else {
      rows_ = plan_rows(problem.rows, kReduceTypes<S, R>, device, tuning);
    }
  }

  std::size_t ScratchBytes() const {
    const long_index_t parts = (tiled_ ? tiles_.parts : rows_.parts).count;
    return parts > 1 ? parts * problem_.rows.RowCount() * sizeof(Partial) : 0;
  }

  template <class Finisher>
  void Run(Context& ctx, const S& source, const R& reducer, const Finisher& finish,
           Partial* scratch) const {
    const Results<Partial, Finisher> results{nullptr, problem_.rows.RowCount(), finish,
                                             OffsetMap<3>{problem_.outputs}};
    if constexpr (MayTile) {
      if (tiled_) {
        return launch_stages<ReduceTilesKernel>(ctx, problem_, source, reducer, tiles_, results,
                                                scratch);
      }
    }
    launch_stages<ReduceRowsKernel>(ctx, problem_, source, reducer, rows_, results, scratch);
  }

 private:
  const ReduceProblem& problem_;
  bool tiled_;
  ReduceTilesPlan tiles_{};
  ReduceRowsPlan rows_{};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
