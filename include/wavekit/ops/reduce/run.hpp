// Plans a reduction and launches its one or two kernels.
#pragma once

#include <cstddef>

#include "wavekit/ops/common/grid.hpp"
#include "wavekit/ops/reduce/columns_kernel.hpp"
#include "wavekit/ops/reduce/merge_kernel.hpp"
#include "wavekit/ops/reduce/problem.hpp"
#include "wavekit/ops/reduce/results.hpp"
#include "wavekit/ops/reduce/rows_kernel.hpp"
#include "wavekit/ops/reduce/short_rows_kernel.hpp"
#include "wavekit/ops/reduce/tiles_kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Kernel>
void launch_planned(Context& ctx, const Kernel& kernel) {
  const ReduceLaunch& launch = kernel.plan.launch;
  launch_blocks(ctx, kernel,
                {.grid = launch.grid,
                 .block = launch.block,
                 .shared_bytes = launch.shared_bytes,
                 .early_start = launch.early_start});
}

// The first stages that a call compiles. The one for rows takes any problem.
enum class ReduceKernels { kRows, kRowsAndTiles, kAll };

// A reduction of at least one row, once it is planned.
template <Source S, Reducer R, ReduceKernels Kernels>
class Reduction {
  using Partial = R::Partial;
  static constexpr bool kHasTiles = Kernels != ReduceKernels::kRows;
  static constexpr bool kHasColumns = Kernels == ReduceKernels::kAll;
  enum class Kernel { kRows, kColumns, kTiles };

 public:
  Reduction(const ReduceProblem& problem, const S& source, const DeviceProperties& device,
            const ReduceTuning& tuning)
      : problem_(problem), source_(source) {
    const ReduceTypes types{kVectorWidth<S>, sizeof(staging_t<S>), sizeof(Partial), ReadsGaps()};
    const ReduceColumnShape columns{problem.rows, source.Origin(), types, tuning};
    const ReduceTileShape tiles{problem.rows, problem.outputs, types, tuning};
    if (kHasColumns && columns.suits) {
      kernel_ = Kernel::kColumns;
      columns_ = columns.Plan(types, device, tuning);
      parts_ = columns_.parts.count;
      return;
    }
    if (kHasTiles && tiles.suits) {
      tiles_ = plan_tiles(tiles, device, tuning);
      if (!tiles_.WastesBlocks(device)) {
        kernel_ = Kernel::kTiles;
        parts_ = tiles_.parts.count;
        return;
      }
    }
    rows_ = plan_rows(problem.rows, types, device, tuning);
    parts_ = rows_.parts.count;
  }

  std::size_t ScratchBytes() const {
    return parts_ > 1 ? parts_ * problem_.rows.RowCount() * sizeof(Partial) : 0;
  }

  template <class Finisher>
  void Run(Context& ctx, const R& reducer, const Finisher& finish, Partial* scratch) const {
    using Out = Results<Partial, Finisher>;
    const long_index_t outputs = problem_.rows.RowCount();
    const Out results{parts_ > 1 ? scratch : nullptr, outputs, finish,
                      OffsetMap<3>{problem_.outputs}};
    const AddressRange span = ReadsGaps() ? problem_.span : AddressRange{};
    const OffsetMap<1> along{problem_.rows.RowLength() > 0 ? problem_.rows.along : Dimensions<1>{}};
    if (kernel_ == Kernel::kRows) {
      launch_planned(ctx,
                     ReduceRowsKernel<S, R, Out>{source_, reducer, span, rows_, results, along});
    }
    if constexpr (kHasColumns) {
      if (kernel_ == Kernel::kColumns) {
        launch_planned(ctx, ReduceColumnsKernel<S, R, Out>{source_, reducer, problem_.span,
                                                           columns_, results});
      }
    }
    if constexpr (kHasTiles) {
      if (kernel_ == Kernel::kTiles) {
        const AddressRange inside{span.begin + tiles_.pieces.reach_back + kVectorWidth<S>,
                                  span.end - tiles_.pieces.reach_on - kVectorWidth<S>};
        if (tiles_.HasShortRows()) {
          launch_planned(
              ctx, ReduceShortRowsKernel<S, R, Out>{source_, reducer, inside, tiles_, results});
        } else {
          launch_planned(
              ctx, ReduceTilesKernel<S, R, Out>{source_, reducer, inside, tiles_, results, along});
        }
      }
    }
    if (parts_ == 1) return;
    const MergePlan plan = plan_merge(outputs, parts_, sizeof(Partial), ctx.Device());
    launch_planned(ctx, MergeKernel<R, Out>{scratch, reducer, plan, results});
  }

 private:
  // A transform must see only the tensor's own elements.
  bool ReadsGaps() const { return !S::kIsTransformed || problem_.dense; }

  const ReduceProblem& problem_;
  const S& source_;
  Kernel kernel_ = Kernel::kRows;
  long_index_t parts_;
  ReduceRowsPlan rows_{};
  ReduceColumnsPlan columns_{};
  ReduceTilesPlan tiles_{};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
