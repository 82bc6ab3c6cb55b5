// Checks the tensors of a row operation, and runs it on the kernels that keep a row on chip.
#pragma once

#include <initializer_list>

#include "wavekit/engine/resident/static_run.hpp"
#include "wavekit/problem/operand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// An argument in its role. It refers to an Input or an Output, which must outlive it.
template <Role Kind, class Access>
struct RowOperand {
  const TensorInfo* info;  // null for the position
  WithRole<Kind, Access> access;
};

template <Role Kind = Role::kInput, Source S>
auto row_operand(const Input<S>& input) {
  if constexpr (Kind == Role::kColumnInput) {
    Dimensions<1> all;
    for (int axis = 0; axis < input.layout.rank; ++axis)
      all.Append({input.layout.lengths[axis], {input.layout.strides[axis]}});
    return RowOperand<Kind, ColumnSource<S>>{&input, {{input.source, all.Range(0)}}};
  } else {
    return RowOperand<Kind, S>{&input, {input.source}};
  }
}

template <Role Kind = Role::kOutput, Sink S>
RowOperand<Kind, S> row_operand(const Output<S>& output) {
  return {&output, {output.sink}};
}

struct RowArgument {
  Role role;
  const TensorInfo* info;
};

// Fills in each tensor's layout, with the rank of the first.
inline void check_row_arguments(Context& ctx, const char* operation,
                                std::initializer_list<RowArgument> arguments, AxisSet row_axes,
                                Layout* layouts) {
  const TensorInfo& whole = *arguments.begin()->info;
  for (const auto& [role, info] : arguments) {
    if (align_layout(role, (info != nullptr ? *info : whole).layout, whole.layout, row_axes,
                     *layouts++))
      continue;
    if (role == Role::kInput || role == Role::kOutput) require_same_shape(operation, *info, whole);
    fail_for_missing_axes(operation, *info, whole, is_per_row(role) ? row_axes : row_axes.Others(),
                          is_per_row(role) ? "row" : "column");
  }
  for (const RowArgument* output = arguments.begin(); output != arguments.end(); ++output) {
    if (!is_output(output->role)) continue;
    for (const RowArgument* other = arguments.begin(); other != output; ++other) {
      if (output->role == Role::kOutput && other->role == Role::kInput) {
        require_disjoint_or_in_place(operation, *output->info, *other->info);
      } else if (other->info != nullptr) {
        require_disjoint(operation, *output->info, *other->info);
      }
    }
  }
  for (const RowArgument& argument : arguments) {
    if (argument.info != nullptr) require_reachable(ctx, operation, *argument.info);
  }
}

// Shape is a DynamicShape, or the StaticShape of these tensors. Policy matters only to the latter.
template <class Shape, class Policy, RowOperation Op, class Tensors>
void run_rows(Context& ctx, const Op& op, const Tensors& tensors,
              const RowProblem<Tensors::kCount>& problem, const resident::Tuning& tuning) {
  if (problem.RowCount() == 0 || (problem.RowLength() == 0 && Tensors::RowOutputs::Size() == 0))
    return;
  if constexpr (has_static_rows<Shape, typename Tensors::Roles, typename Tensors::ByOffset>()) {
    resident::run_static<StaticRows<Shape, typename Tensors::Roles, typename Tensors::ByOffset>,
                         Policy>(ctx, op, tensors, problem, tuning);
  } else {
    resident::run(ctx, op, tensors, problem, tuning);
  }
}

// The inputs come first, and the first of them has an element at each position of each row.
template <class Shape, class Policy, RowOperation Op, Role... Roles, class... Accesses>
void check_and_run_rows(Context& ctx, const char* operation, const Op& op, AxisSet row_axes,
                        const resident::Tuning& tuning,
                        const RowOperand<Roles, Accesses>&... operands) {
  Array<Layout, sizeof...(Roles)> layouts;
  check_row_arguments(ctx, operation, {{Roles, operands.info}...}, row_axes, layouts.begin());
  run_rows<Shape, Policy>(ctx, op, make_row_tensors<Op>(operands.access...),
                          make_row_problem(layouts, row_axes, RowOrder::kAny), tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
