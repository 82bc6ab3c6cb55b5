// Layouts that differ only along the rows.
#pragma once

#include "wavekit/problem/axes.hpp"
#include "wavekit/problem/tensor_info.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A tensor of rank 0 has one axis of length 1.
constexpr long_index_t length_on(const Layout& layout, Axis axis) {
  return layout.rank > 0 ? layout.lengths[axis.index] : 1;
}

// One element for each row of x, packed: its lengths, with 1 on the rows' axes.
constexpr Layout one_per_row(Layout x, AxisSet row_axes) {
  for (int axis = 0; axis < x.rank; ++axis) {
    if (row_axes.Contains(axis)) x.lengths[axis] = 1;
  }
  x.Pack();
  return x;
}

// `part` has the axes of `whole` that aren't `missing`, and either drops those or has them with
// length 1. Gives it all the axes, with strides of 0 on the missing ones. Returns false if its
// lengths are any others.
constexpr bool restore_axes(const Layout& part, const Layout& whole, AxisSet missing,
                            Layout& restored) {
  const bool keeps = part.rank == whole.rank;
  restored.rank = whole.rank;
  int own = 0;
  for (int axis = 0; axis < whole.rank; ++axis) {
    const bool present = !missing.Contains(axis);
    restored.lengths[axis] = present ? whole.lengths[axis] : 1;
    restored.strides[axis] = 0;
    if (!present && !keeps) continue;
    if (own == part.rank || part.lengths[own] != restored.lengths[axis]) return false;
    if (present) restored.strides[axis] = part.strides[own];
    ++own;
  }
  return own == part.rank || (own == 0 && part.rank == 1 && part.lengths[0] == 1);
}

// For a `part` that restore_axes doesn't take. It should have an element for each `unit` of
// `whole`.
[[noreturn]] inline void fail_for_missing_axes(const char* operation, const TensorInfo& part,
                                               const TensorInfo& whole, AxisSet missing,
                                               const char* unit) {
  Layout dropped;
  for (int axis = 0; axis < whole.layout.rank; ++axis) {
    if (!missing.Contains(axis)) dropped.lengths[dropped.rank++] = whole.layout.lengths[axis];
  }
  fail(operation, part.name, " has lengths ", shape_text(part.layout),
       ", but one element for each ", unit, " of ", whole.name, " ", shape_text(whole.layout),
       " gives ", shape_text(dropped), " or ", shape_text(one_per_row(whole.layout, missing)));
}

// The layout of an argument with one element a row, once it has all the axes of `whole`.
inline Layout per_row_layout(const char* operation, const TensorInfo& part, const TensorInfo& whole,
                             AxisSet row_axes) {
  Layout restored;
  if (!restore_axes(part.layout, whole.layout, row_axes, restored))
    fail_for_missing_axes(operation, part, whole, row_axes, "row");
  return restored;
}

constexpr bool same_shape_but_for(Axis axis, const Layout& a, const Layout& b) {
  bool same = a.rank == b.rank;
  for (int i = 0; same && i < a.rank; ++i) same = i == axis.index || a.lengths[i] == b.lengths[i];
  return same;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
