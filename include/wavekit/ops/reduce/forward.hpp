// reduce_tensor, from its arguments to a streaming operation and its reporter.
#pragma once

#include <type_traits>

#include "wavekit/engine/streaming/static_run.hpp"
#include "wavekit/ops/reduce/custom_reducer.hpp"
#include "wavekit/ops/reduce/finish.hpp"
#include "wavekit/ops/reduce/stages.hpp"
#include "wavekit/problem/operand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr const char* kReduceTensor = "reduce_tensor";

// `indices` is null if there are none.
inline ReduceProblem<3> check_reduction(Context& ctx, const TensorInfo& x, const TensorInfo& y,
                                        const TensorInfo* indices, const Axes& axis_list) {
  const AxisSet axes = resolve_axes(kReduceTensor, axis_list, x.layout.rank);
  const Layout values = per_row_layout(kReduceTensor, y, x, axes);
  require_disjoint(kReduceTensor, y, x);
  require_reachable(ctx, kReduceTensor, x, y);
  if (indices == nullptr)
    return make_reduce_problem(x.layout, values, values, axes, RowOrder::kAny);

  const ReduceProblem<3> problem =
      make_reduce_problem(x.layout, values, per_row_layout(kReduceTensor, *indices, x, axes), axes,
                          RowOrder::kRowMajor);
  require_disjoint(kReduceTensor, *indices, x);
  require_disjoint(kReduceTensor, *indices, y);
  require_index_range(kReduceTensor, *indices, problem.rows.RowLength());
  require_reachable(ctx, kReduceTensor, *indices);
  if (problem.rows.RowLength() == 0) {
    fail(kReduceTensor, "there are no indices over an empty axis: x has lengths ",
         shape_text(x.layout));
  }
  return problem;
}

// Shape is that of x, y and the indices, or without those of x, y and y again.
template <class Shape, class Policy, Source S, StreamingOperation Op, class Last, Sink Y, Sink... I>
void run_reduction(Context& ctx, const ReduceProblem<3>& problem, const ReduceOptions& options,
                   const ReduceTuning& tuning, const Op& op, const Last& last, const S& x,
                   const Y& y, const I&... indices) {
  const auto positions = [&] {
    if constexpr (sizeof...(I) > 0) {
      return as_integers(indices...);
    } else {
      return kNoIndices;
    }
  }();
  const Finish<typename Op::State, Last, Y, std::remove_const_t<decltype(positions)>> finish{
      last, Blend{kReduceTensor, options}, y, positions};
  constexpr bool kHasIndices = sizeof...(I) > 0;
  using Roles = RoleList<Role::kInput, Role::kRowOutput, Role::kRowOutput>;
  using ByOffset =
      Sequence<S::kIsDirect, Y::kIsDirect, kHasIndices ? (I::kIsDirect && ...) : Y::kIsDirect>;
  stream_shaped_rows<Shape, Roles, ByOffset, kHasIndices ? RowOrder::kRowMajor : RowOrder::kAny,
                     Policy>(ctx, problem, x, op, finish, tuning);
}

constexpr bool skips_nan(const ReduceOptions& options) {
  return options.nan == NanPropagation::NOT_PROPAGATE_NAN;
}

// There may be one output of indices.
template <ReduceTensorOp Op, class Shape = DynamicShape, class Policy = ReducePolicy, Source S,
          Sink Y, Sink... I>
void reduce_operands(Context& ctx, const ReduceOptions& options, const ReduceTuning& tuning,
                     const Input<S>& x, const Output<Y>& y, const Output<I>&... indices) {
  static_assert(Element<typename S::value_type>,
                "reduce_tensor takes floating-point or integer elements.");
  const TensorInfo* const index_info[] = {&indices..., nullptr};
  const ReduceProblem<3> problem = check_reduction(ctx, x, y, index_info[0], options.axes);
  run_reduction<Shape, Policy>(ctx, problem, options, tuning,
                               make_reducer<Op, typename S::value_type, typename Y::stored_type>(
                                   skips_nan(options), sizeof...(I) > 0),
                               make_last_step<Op>(problem.rows.RowLength()), x.source, y.sink,
                               indices.sink...);
}

template <class Shape = DynamicShape, class Policy = ReducePolicy, Source S, Sink Y, class Op>
void reduce_operands_by(Context& ctx, const ReduceOptions& options, const ReduceTuning& tuning,
                        const Input<S>& x, const Output<Y>& y, const Op& op) {
  // These two have operations that keep more of the range and the precision.
  if constexpr (std::is_same_v<Op, reduce::Add>) {
    reduce_operands<ReduceTensorOp::ADD, Shape, Policy>(ctx, options, tuning, x, y);
  } else if constexpr (std::is_same_v<Op, reduce::Mul>) {
    reduce_operands<ReduceTensorOp::MUL, Shape, Policy>(ctx, options, tuning, x, y);
  } else {
    run_reduction<Shape, Policy>(ctx, check_reduction(ctx, x, y, nullptr, options.axes), options,
                                 tuning,
                                 CustomReducer<Op, typename S::value_type>{
                                     op, skips_nan(options), x.layout.ElementCount() == 0},
                                 unary::PassThrough{}, x.source, y.sink);
  }
}

// The three forms of reduce_tensor. AxisList stands for `options.axes`, or is void.

template <ReduceTensorOp Op, class Policy, class AxisList, Tensor X, Tensor Y>
void reduce_views(Context& ctx, const ReduceOptions& options, const X& x, Y& y) {
  const auto input = make_input(kReduceTensor, "x", x);
  reduce_operands<Op, shape_t<AxisList, X, Y, Y>, Policy>(
      ctx, options, ReduceTuning::Of<Policy>(), input, make_output(kReduceTensor, "y", y));
}

template <ReduceTensorOp Op, class Policy, class AxisList, Tensor X, Tensor Y, Tensor I>
void reduce_views(Context& ctx, const ReduceOptions& options, const X& x, Y& y, I& indices) {
  static_assert(reduce_binary_operator<Op>::indexable, "Only MIN, MAX and AMAX have indices.");
  static_assert(IndexElement<element_of_t<I>>, "Indices are int32_t or int64_t.");
  const auto input = make_input(kReduceTensor, "x", x);
  const auto output = make_output(kReduceTensor, "y", y);
  reduce_operands<Op, shape_t<AxisList, X, Y, I>, Policy>(
      ctx, options, ReduceTuning::Of<Policy>(), input, output,
      make_output(kReduceTensor, "indices", indices));
}

template <class Policy, class AxisList, Tensor X, Tensor Y, class Op>
void reduce_views_by(Context& ctx, const ReduceOptions& options, const X& x, Y& y, const Op& op) {
  const auto input = make_input(kReduceTensor, "x", x);
  reduce_operands_by<shape_t<AxisList, X, Y, Y>, Policy>(
      ctx, options, ReduceTuning::Of<Policy>(), input, make_output(kReduceTensor, "y", y), op);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
