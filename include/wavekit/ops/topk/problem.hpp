// Checks a top-k's arguments, and brings them to the form that plans and kernels take.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/ops/topk/winners.hpp"
#include "wavekit/problem/operand.hpp"
#include "wavekit/problem/row_layouts.hpp"
#include "wavekit/problem/row_problem.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline void require_same_rows(const char* operation, const TensorInfo& selected,
                              const TensorInfo& whole, Axis axis) {
  if (same_shape_but_for(axis, selected.layout, whole.layout)) return;
  fail(operation, selected.name, " has lengths ", shape_text(selected.layout), ", but ", whole.name,
       " has ", shape_text(whole.layout), ": they may differ only on axis ", axis.index);
}

// Requires that `selected` is `whole` with a length of at most its own on the axis.
inline void require_selection_of(const char* operation, const TensorInfo& selected,
                                 const TensorInfo& whole, Axis axis) {
  require_same_rows(operation, selected, whole, axis);
  const long_index_t k = length_on(selected.layout, axis);
  if (k > length_on(whole.layout, axis)) {
    fail(operation, "k = ", k, " (", selected.name, ", axis ", axis.index,
         ") exceeds the length of ", whole.name, ", ", length_on(whole.layout, axis));
  }
}

// An input that the call doesn't have is null.
inline void require_disjoint_winners(const char* operation, const TensorInfo& values,
                                     const TensorInfo& indices,
                                     std::initializer_list<const TensorInfo*> inputs) {
  for (const TensorInfo* input : inputs) {
    if (input == nullptr) continue;
    require_disjoint(operation, values, *input);
    require_disjoint(operation, indices, *input);
  }
  require_disjoint(operation, indices, values);
}

// `.row_lengths` as a tensor with an entry for each row of x, in row-major order.
inline TensorInfo describe_row_lengths(const char* operation, const std::int32_t* row_lengths,
                                       const TensorInfo& x, Axis axis) {
  TensorInfo info{"row_lengths",
                  reinterpret_cast<std::uintptr_t>(row_lengths),
                  sizeof(std::int32_t),
                  one_per_row(x.layout, axis),
                  {}};
  if (row_lengths == nullptr) info.layout.strides = {};
  info.memory = {1, {row_lengths != nullptr ? info.layout.ElementCount() : 0}, {1}};
  check_tensor(operation, info, alignof(std::int32_t));
  return info;
}

struct TopkProblem {
  // The last has the shape of x: a forward call's ids, or a gradient's dx.
  enum Tensor { kX, kRowLengths, kValues, kIndices, kLikeX };

  constexpr TopkProblem(Axis axis, const Layout& x, const Layout& row_lengths, const Layout& values,
                        const Layout& indices, const Layout& like_x)
      : rows(make_row_problem({&x, &row_lengths, &values, &indices, &like_x}, axis,
                              RowOrder::kRowMajor)),
        k(length_on(values, axis)),
        packed_size(x.IsPacked() ? x.ElementCount() : 0) {}

  static TopkProblem Checked(const char* operation, Axis axis, const TensorInfo& x,
                             const TensorInfo& row_lengths, const TensorInfo& values,
                             const TensorInfo& indices, const TensorInfo& like_x) {
    require_same_shape(operation, like_x, x);
    require_selection_of(operation, values, x, axis);
    require_same_shape(operation, indices, values);
    return {axis, x.layout, row_lengths.layout, values.layout, indices.layout, like_x.layout};
  }

  // From row to row, in some of the tensors.
  template <class... Tensors>
  constexpr IndexMap<sizeof...(Tensors)> Starts(Tensors... tensors) const {
    auto chosen = rows.across.Of(tensors...);
    chosen.Merge();
    return IndexMap<sizeof...(Tensors)>{chosen};
  }

  constexpr long_index_t Step(Tensor tensor) const {
    return rows.along.Innermost().strides[tensor];
  }

  constexpr TopkRowsLayout RowsLayout() const {
    return {rows.RowLength(), Step(kX), k, Starts(kX, kRowLengths)};
  }

  constexpr TopkWinnersLayout WinnersLayout() const {
    return {{Step(kValues), Step(kIndices), Step(kLikeX)}, Starts(kValues, kIndices, kLikeX)};
  }

  template <Source S, class Scoring, class LayoutArgument>
  TopkRows<S, Scoring, LayoutArgument> RowsOf(const S& source, const Scoring& scoring, bool largest,
                                              const std::int32_t* row_lengths,
                                              const LayoutArgument& layout) const {
    return {source,          scoring,     KeyOrder<typename S::value_type>{largest},
            rows.RowCount(), packed_size, row_lengths,
            layout};
  }

  RowProblem<5> rows;
  long_index_t k;
  long_index_t packed_size;
};

// `ids` is null if the call has none.
inline TopkProblem make_topk_problem(Context& ctx, const char* operation, const TensorInfo& x,
                                     const TensorInfo* ids, const TensorInfo& values,
                                     const TensorInfo& indices, long_index_t axis_option,
                                     const std::int32_t* row_lengths) {
  const Axis axis = resolve_axis(operation, "axis", axis_option, x.layout.rank);
  const TensorInfo lengths = describe_row_lengths(operation, row_lengths, x, axis);
  const TopkProblem problem =
      TopkProblem::Checked(operation, axis, x, lengths, values, indices, ids != nullptr ? *ids : x);
  if (ids == nullptr) require_index_range(operation, indices, problem.rows.RowLength());
  require_disjoint_winners(operation, values, indices, {&x, &lengths, ids});
  require_reachable(ctx, operation, x, lengths, values, indices);
  if (ids != nullptr) require_reachable(ctx, operation, *ids);
  return problem;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
