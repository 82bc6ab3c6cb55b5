// What topk and softmax_topk share, from their operands to the launch.
#pragma once

#include <cstdint>
#include <utility>

#include "wavekit/ops/topk/dispatch.hpp"
#include "wavekit/ops/topk/planner.hpp"
#include "wavekit/ops/topk/problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// With a static last length, each static axis gets the kernels that its length can reach, and any
// other axis gets the block and radix kernels, which serve every shape.
template <class X>
constexpr TopkKernels topk_kernels_for() {
  TopkKernels kernels;
  if constexpr (static_last_length<X>() > 0) {
    kernels = TopkKernels::For(static_last_length<X>());
    static_for<0, view_t<X>::kRank>{}([&](auto axis) {
      using Length = decltype(std::declval<typename view_t<X>::descriptor_type>().GetLength(axis));
      if constexpr (KnownAtCompileTime<Length>) {
        kernels = kernels | TopkKernels::For(std::remove_cvref_t<Length>::value);
      } else {
        kernels.block = kernels.radix = true;
      }
    });
  }
  return kernels;
}

struct TopkRequest {
  bool largest;
  bool sorted;
  const std::int32_t* row_lengths;
  TopkTuning tuning;
  long_index_t first_position = 0;  // of x, on a longer axis that it is a shard of
};

// Without `has_ids`, `ids` is never read.
template <TopkKernels Kernels, Source S, class Scoring, Sink Values, class Indices, class Ids>
void run_topk(Context& ctx, const TopkProblem& problem, const TopkRequest& request, const S& source,
              const Scoring& scoring, const Values& values, const Indices& indices, const Ids& ids,
              bool has_ids) {
  if (problem.k == 0 || problem.rows.RowCount() == 0) return;
  using Rows = TopkRows<S, Scoring>;
  Rows rows = problem.RowsOf(source, scoring, request.largest, request.row_lengths);
  rows.first_position = request.first_position;
  const TopkWinners<Values, Indices, Ids> winners{values,
                                                  indices,
                                                  ids,
                                                  has_ids,
                                                  request.largest,
                                                  problem.SelectedSteps(),
                                                  problem.Starts<3>(TopkProblem::kValues)};
  const TopkShape shape{
      .rows = rows.count,
      .length = rows.length,
      .k = rows.k,
      .step = rows.step,
      .sorted = request.sorted,
      .element_bytes = sizeof(typename S::stored_type),
      .key_bytes = sizeof(typename Rows::Key),
      .key_bits = Rows::Order::kKeyBits,
      .state_bytes = rows.NormalizesOverRow() ? int{sizeof(typename Rows::State)} : 0};
  const TopkPlan plan = TopkPlanner{shape, ctx.Device(), request.tuning, Kernels}.Plan();
  launch_topk<Kernels>(ctx, plan, request.sorted, rows, winners);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
