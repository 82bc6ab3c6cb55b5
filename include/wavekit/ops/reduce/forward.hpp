// reduce_tensor, from checked operands to kernels.
#pragma once

#include <type_traits>

#include "wavekit/ops/common/operand.hpp"
#include "wavekit/ops/reduce/custom_reducer.hpp"
#include "wavekit/ops/reduce/finish.hpp"
#include "wavekit/ops/reduce/options.hpp"
#include "wavekit/ops/reduce/run.hpp"
#include "wavekit/ops/reduce/stages.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr const char* kReduceTensor = "reduce_tensor";

// What the static last lengths of x and y call for. An axis that is kept is also the last of y.
template <class Policy, class X, class Y>
constexpr ReduceKernels kernels_for() {
  constexpr long_index_t kLength = static_last_length<X>();
  constexpr long_index_t kKept = view_t<Y>::kRank == 0 ? 1 : static_last_length<Y>();
  if (kLength == 0 || kKept == kLength) return ReduceKernels::kAll;
  constexpr long_index_t kBytes = kLength * long_index_t{sizeof(element_of_t<X>)};
  const bool is_long =
      kBytes >= Policy::kShortRowBytes && suits_lanes(kBytes, 1, Policy::kShortRowBytes);
  return is_long && kKept != 0 ? ReduceKernels::kRows : ReduceKernels::kRowsAndTiles;
}

// `indices` is null if there are none.
inline ReduceProblem check_reduction(const TensorInfo& x, const TensorInfo& y,
                                     const TensorInfo* indices, const Axes& axis_list) {
  const AxisSet axes = resolve_axes(kReduceTensor, axis_list, x.layout.rank);
  const Layout values = restore_axes(kReduceTensor, y, x, axes);
  require_disjoint(kReduceTensor, y, x);
  if (indices == nullptr) return {x.layout, values, values, axes, RowOrder::kAny};

  const ReduceProblem problem{x.layout, values, restore_axes(kReduceTensor, *indices, x, axes),
                              axes, RowOrder::kRowMajor};
  require_disjoint(kReduceTensor, *indices, x);
  require_disjoint(kReduceTensor, *indices, y);
  require_index_range(kReduceTensor, *indices, problem.rows.RowLength());
  if (problem.rows.RowLength() == 0) {
    fail(kReduceTensor, "there are no indices over an empty axis: x has lengths ",
         shape_text(x.layout));
  }
  return problem;
}

template <ReduceKernels Kernels, Source S, Reducer R, class Last, Sink Y, class Indices>
void run_reduction(Context& ctx, const ReduceProblem& problem, const S& source, const R& reducer,
                   const Last& last, const Y& y, const Indices& indices,
                   const ReduceOptions& options, const ReduceTuning& tuning) {
  using Partial = R::Partial;
  const Blend blend{kReduceTensor, options};
  if (problem.rows.RowCount() == 0) return;
  const Reduction<S, R, Kernels> reduction{problem, source, ctx.Device(), tuning};
  const Scratch scratch = ctx.ScratchForCall(reduction.ScratchBytes());
  const Finish<Partial, Last, Y, Indices> finish{last, blend, y, indices};
  reduction.Run(ctx, reducer, finish, scratch.At<Partial>());
}

constexpr bool skips_nan(const ReduceOptions& options) {
  return options.nan == NanPropagation::NOT_PROPAGATE_NAN;
}

// There may be one output of indices.
template <ReduceTensorOp Op, ReduceKernels Kernels = ReduceKernels::kAll, Source S, Sink Y,
          Sink... I>
void reduce_operands(Context& ctx, const ReduceOptions& options, const ReduceTuning& tuning,
                     const Input<S>& x, const Output<Y>& y, const Output<I>&... indices) {
  static_assert(Element<typename S::value_type>,
                "reduce_tensor takes floating-point or integer elements.");
  const TensorInfo* const index_info[] = {&indices..., nullptr};
  const ReduceProblem problem = check_reduction(x, y, index_info[0], options.axes);
  require_reachable(ctx, kReduceTensor, x, y, indices...);
  const auto run = [&](const auto& index_sink) {
    run_reduction<Kernels>(ctx, problem, x.source,
                           make_reducer<Op, typename S::value_type, typename Y::stored_type>(
                               skips_nan(options), sizeof...(I) > 0),
                           make_last_step<Op>(problem.rows.RowLength()), y.sink, index_sink,
                           options, tuning);
  };
  if constexpr (sizeof...(I) > 0) {
    run(as_integers(indices.sink...));
  } else {
    run(kNoIndices);
  }
}

template <ReduceKernels Kernels = ReduceKernels::kAll, Source S, Sink Y, class Op>
void reduce_operands_by(Context& ctx, const ReduceOptions& options, const ReduceTuning& tuning,
                        const Input<S>& x, const Output<Y>& y, const Op& op) {
  // These two have reducers that keep more of the range and the precision.
  if constexpr (std::is_same_v<Op, reduce::Add>) {
    reduce_operands<ReduceTensorOp::ADD, Kernels>(ctx, options, tuning, x, y);
  } else if constexpr (std::is_same_v<Op, reduce::Mul>) {
    reduce_operands<ReduceTensorOp::MUL, Kernels>(ctx, options, tuning, x, y);
  } else {
    const ReduceProblem problem = check_reduction(x, y, nullptr, options.axes);
    require_reachable(ctx, kReduceTensor, x, y);
    run_reduction<Kernels>(ctx, problem, x.source,
                           CustomReducer<Op, typename S::value_type>{op, skips_nan(options),
                                                                     x.layout.ElementCount() == 0},
                           unary::PassThrough{}, y.sink, kNoIndices, options, tuning);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
