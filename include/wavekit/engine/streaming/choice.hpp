// Chooses among the kernels for a reduction that isn't small.
#pragma once

#include "wavekit/engine/streaming/columns_plan.hpp"
#include "wavekit/engine/streaming/problem.hpp"
#include "wavekit/engine/streaming/rows_plan.hpp"
#include "wavekit/engine/streaming/tiles_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The one for rows takes any problem.
enum class ReduceKernel { kRows, kColumns, kTiles, kShortRows, kSmall };

// A bit for each ReduceKernel that a call compiles.
using ReduceKernels = unsigned;
inline constexpr ReduceKernels kAllReduceKernels = ~0U;

constexpr ReduceKernels bit_of(ReduceKernel kernel) { return 1U << static_cast<int>(kernel); }

// Only the plan of `kernel` is filled in.
struct ReduceChoice {
  constexpr long_index_t Splits() const {
    if (kernel == ReduceKernel::kRows) return rows.splits.count;
    return kernel == ReduceKernel::kColumns ? columns.splits.count : tiles.splits.count;
  }

  template <ReduceKernel Kernel>
  constexpr const auto& PlanOf() const {
    if constexpr (Kernel == ReduceKernel::kRows) {
      return rows;
    } else if constexpr (Kernel == ReduceKernel::kColumns) {
      return columns;
    } else {
      return tiles;
    }
  }

  ReduceKernel kernel = ReduceKernel::kRows;
  ReduceRowsPlan rows{};
  ReduceColumnsPlan columns{};
  ReduceTilesPlan tiles{};
};

// There is at least one row. `origin` is the source's Origin().
template <ReduceKernels Kernels = kAllReduceKernels>
constexpr ReduceChoice choose_reduction(const RowProblem<1>& problem, bool has_packed_outputs,
                                        std::uint32_t origin, const ReduceTypes& types,
                                        const DeviceProperties& device,
                                        const ReduceTuning& tuning) {
  ReduceChoice choice;
  if constexpr ((Kernels & bit_of(ReduceKernel::kColumns)) != 0) {
    if (const ReduceColumnShape columns{problem, origin, types, tuning}; columns.suits) {
      choice.kernel = ReduceKernel::kColumns;
      choice.columns = columns.Plan(types, device, tuning);
      return choice;
    }
  }
  if constexpr ((Kernels & (bit_of(ReduceKernel::kTiles) | bit_of(ReduceKernel::kShortRows))) !=
                0) {
    if (const ReduceTileShape tiles{problem, has_packed_outputs, types, tuning}; tiles.suits) {
      choice.tiles = plan_tiles(tiles, device, tuning);
      choice.kernel = choice.tiles.HasShortRows() ? ReduceKernel::kShortRows : ReduceKernel::kTiles;
      if ((Kernels & bit_of(choice.kernel)) != 0 && !choice.tiles.WastesBlocks(device))
        return choice;
    }
  }
  choice.kernel = ReduceKernel::kRows;
  choice.rows = plan_rows(problem, types, device, tuning);
  return choice;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
