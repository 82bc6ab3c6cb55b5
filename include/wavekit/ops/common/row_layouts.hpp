// Layouts that differ only along the rows.
#pragma once

#include "wavekit/ops/common/axes.hpp"
#include "wavekit/ops/common/tensor_info.hpp"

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

constexpr bool same_shape_but_for(Axis axis, const Layout& a, const Layout& b) {
  bool same = a.rank == b.rank;
  for (int i = 0; same && i < a.rank; ++i) same = i == axis.index || a.lengths[i] == b.lengths[i];
  return same;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
