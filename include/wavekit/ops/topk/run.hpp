// What topk and softmax_topk share, from their operands to the launch.
#pragma once

#include <cstdint>
#include <utility>

#include "wavekit/ops/topk/dispatch.hpp"
#include "wavekit/ops/topk/planner.hpp"
#include "wavekit/ops/topk/problem.hpp"
#include "wavekit/ops/topk/static_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TopkRequest {
  bool largest;
  bool sorted;
  const std::int32_t* row_lengths;
  TopkTuning tuning;
  long_index_t first_position = 0;  // of x, on a longer axis that it is a shard of
};

template <Source S>
constexpr TopkShape topk_shape(const TopkProblem& problem, bool sorted, int state_bytes) {
  using Order = KeyOrder<typename S::value_type>;
  return {.rows = problem.rows.RowCount(),
          .length = problem.rows.RowLength(),
          .k = problem.k,
          .step = problem.Step(TopkProblem::kX),
          .sorted = sorted,
          .element_bytes = sizeof(typename S::stored_type),
          .key_bytes = sizeof(typename Order::Key),
          .key_bits = Order::kKeyBits,
          .state_bytes = state_bytes};
}

// Without `has_ids`, `ids` is never read. Shape is a DynamicShape, or as for StaticTopk. The plan
// is made at run time either way, so a static call runs what its run-time twin would.
template <class Shape = DynamicShape, class ByOffset = void, class Policy = TopkPolicy, Source S,
          class Scoring, Sink Values, class Indices, class Ids>
void run_topk(Context& ctx, const TopkProblem& problem, const TopkRequest& request, const S& source,
              const Scoring& scoring, const Values& values, const Indices& indices, const Ids& ids,
              bool has_ids) {
  if (problem.k == 0 || problem.rows.RowCount() == 0) return;
  const auto run = [&]<TopkKernels Kernels, class WinnersLayout>(
                       const auto& rows_layout, const WinnersLayout& winners_layout) {
    const auto rows =
        problem.RowsOf(source, scoring, request.largest, request.row_lengths, rows_layout);
    const TopkWinners<Values, Indices, Ids, WinnersLayout> winners{
        values, indices, ids, has_ids, request.largest, winners_layout};
    const TopkShape shape =
        topk_shape<S>(problem, request.sorted,
                      rows.NormalizesOverRow() ? int{sizeof(typename Scoring::State)} : 0);
    launch_topk<Kernels>(ctx, TopkPlanner{shape, ctx.Device(), request.tuning, Kernels}.Plan(),
                         request.sorted, rows, winners);
  };
  if constexpr (has_static_topk<Shape, ByOffset>()) {
    using Layouts = StaticTopk<Shape, ByOffset>;
    constexpr TopkKernels kKernels = reachable_kernels(topk_shape<S>(Layouts::Problem(), true, 0),
                                                       Shape::kIsFixed, TopkTuning::Of<Policy>());
    run.template operator()<kKernels>(Static<typename Layouts::Rows>{},
                                      Static<typename Layouts::Winners>{});
  } else {
    Dynamic rows_layout{problem.RowsLayout()};
    rows_layout.value.first_position = request.first_position;
    run.template operator()<TopkKernels{}>(rows_layout, Dynamic{problem.WinnersLayout()});
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
