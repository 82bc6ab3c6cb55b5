// From the arguments of reduce_rows and transform_rows to the engine.
#pragma once

#include <type_traits>

#include "wavekit/ops/rows/arguments.hpp"
#include "wavekit/ops/rows/column_sums.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// An argument as a source or a sink, and its TensorInfo.
template <bool IsOutput, Role Marked, class View>
auto make_row_argument([[maybe_unused]] const char* operation, [[maybe_unused]] const char* name,
                       [[maybe_unused]] const RowView<Marked, View>& marked) {
  if constexpr (IsOutput) {
    static_assert(
        Marked == Role::kOutput || Marked == Role::kRowInput || Marked == Role::kColumnSum,
        "An output is a tensor, per_row(tensor) or column_sum(tensor).");
    View view = marked.view;
    return make_output(operation, name, view);
  } else if constexpr (Marked == Role::kPosition) {
    return Positions{};
  } else {
    static_assert(Marked != Role::kColumnSum,
                  "An input is a tensor, per_row(tensor), per_column(tensor) or position.");
    return make_input(operation, name, marked.view);
  }
}

template <Role Kind>
RowOperand<Role::kPosition, Positions> row_operand(Positions /*positions*/) {
  return {nullptr, {}};
}

constexpr Role output_role(Role marked) {
  return marked == Role::kRowInput ? Role::kRowOutput : marked;
}

// How kernels see an operand.
template <Role Kind, class Access, class Real>
using kernel_access_t =
    std::conditional_t<Kind == Role::kColumnSum, WithRole<Role::kOutput, DirectSink<Real>>,
                       WithRole<Kind, Access>>;

// Names the first member that an operation lacks, and says whether it has them all.
template <class Op, class Tensors>
constexpr bool require_members() {
  static_assert(std::is_trivially_copyable_v<Op>,
                "A row operation is a trivially copyable struct.");
  static_assert(HasRowState<Op>,
                "A row operation needs a type State that is trivially copyable, default "
                "constructible and at most 512 bytes.");
  if constexpr (HasRowState<Op>) {
    using Calls = RowCalls<Op, Tensors>;
    static_assert(HasEmpty<Op>, "A row operation needs State Empty() const.");
    static_assert(HasMerge<Op>,
                  "A row operation needs void Merge(State& state, State other) const.");
    static_assert(Calls::CanAdd(),
                  "A row operation needs void Add(State& state, inputs...) const, with a parameter "
                  "for each input.");
    static_assert(Calls::CanFinish(),
                  "A row operation with RowConstants needs RowConstants Finish(State state, "
                  "per-row inputs...) const.");
    static_assert(
        Calls::CanReport(),
        "A row operation with per-row outputs needs void Report(State state, per-row inputs..., "
        "per-row outputs&...) const. An output is a double& if any tensor is double.");
    static_assert(Calls::CanMap(),
                  "transform_rows needs void Map(State or RowConstants row, inputs..., "
                  "outputs&...) const. An output is a double& if any tensor is double.");
    return RowOperation<Op> && Calls::CanAdd() && Calls::CanFinish() && Calls::CanReport() &&
           Calls::CanMap();
  }
  return false;
}

template <class Shape, class Policy, class Op, Role... Roles, class... Accesses>
void run_user_operands(Context& ctx, const char* operation, const Op& op, const Axes& axis_list,
                       const RowOperand<Roles, Accesses>&... operands) {
  using Real = decltype(make_row_tensors<Op>(operands.access...))::Real;
  using Tensors = RowTensors<Real, kernel_access_t<Roles, Accesses, Real>...>;
  if constexpr (require_members<Op, Tensors>()) {
    const TensorInfo* const infos[] = {operands.info...};
    const AxisSet axes = resolve_axes(operation, axis_list, infos[0]->layout.rank);
    Array<Layout, sizeof...(Roles)> layouts;
    check_row_arguments(ctx, operation, {{Roles, operands.info}...}, axes, layouts.begin());
    if constexpr (((Roles == Role::kColumnSum) || ...)) {
      run_with_column_sums<Policy>(ctx, op, axes, layouts, Indices<sizeof...(Roles)>{},
                                   operands.access...);
    } else if constexpr (can_stream<Op, Tensors>()) {
      stream_row_operation<Shape>(ctx, op, make_row_tensors<Op>(operands.access...),
                                  make_row_problem(layouts, axes, RowOrder::kAny));
    } else {
      run_rows<Shape, Policy>(ctx, op, make_row_tensors<Op>(operands.access...),
                              make_row_problem(layouts, axes, RowOrder::kAny),
                              resident::Tuning::Of<Policy>());
    }
  }
}

// AxisList is the Sequence of `options.axes`, or void.
template <class Policy, class AxisList, bool Maps, class Op, class... Ins, class... Outs>
void run_user_rows(Context& ctx, const Op& op, const InputList<Ins...>& ins,
                   const OutputList<Outs...>& outs, const RowOptions& options) {
  constexpr Role kInputRoles[] = {Ins::kRole..., Role::kPosition};
  static_assert(kInputRoles[0] == Role::kInput,
                "The first input is a plain tensor, whose shape is the operation's.");
  static_assert(Maps || (sizeof...(Outs) > 0 && ((Outs::kRole == Role::kRowInput) && ...)),
                "The outputs of reduce_rows are per_row(tensor): use transform_rows for others.");
  static_assert(!Maps || ((Outs::kRole != Role::kRowInput) || ...),
                "transform_rows needs an output that isn't per_row: use reduce_rows.");
  const char* operation = Maps ? "transform_rows" : "reduce_rows";
  using Shape = shape_t<AxisList, typename Ins::Viewed..., typename Outs::Viewed...>;
  if constexpr (kInputRoles[0] == Role::kInput) {
    [&]<index_t... Is, index_t... Os>(Sequence<Is...>, Sequence<Os...>) {
      run_user_operands<Shape, Policy>(
          ctx, operation, op, options.axes,
          row_operand<Ins::kRole>(
              make_row_argument<false>(operation, kInputName<Is>, ins.views[Number<Is>{}]))...,
          row_operand<output_role(Outs::kRole)>(
              make_row_argument<true>(operation, kOutputName<Os>, outs.views[Number<Os>{}]))...);
    }(Indices<sizeof...(Ins)>{}, Indices<sizeof...(Outs)>{});
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
