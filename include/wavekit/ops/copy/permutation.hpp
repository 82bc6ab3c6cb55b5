// Checks a transpose, and turns it into a copy.
#pragma once

#include "wavekit/ops/copy/problem.hpp"
#include "wavekit/problem/axes.hpp"
#include "wavekit/problem/overlap.hpp"
#include "wavekit/problem/tensor_info.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The layout of `plain` with its axes in the order of `permuted`, whose lengths must then match.
inline Layout permuted_layout(const char* operation, const TensorInfo& plain,
                              const TensorInfo& permuted, const Axes& perm) {
  const int rank = plain.layout.rank;
  if (perm.Size() != 0 && perm.Size() != rank) {
    fail(operation, "perm has ", perm.Size() > kMaxRank ? "at least " : "", perm.Size(),
         " axes, but ", plain.name, " has rank ", rank);
  }
  Layout layout{rank};
  Array<long_index_t, kMaxRank> order{};
  AxisSet seen;
  for (int i = 0; i < rank; ++i) {
    const Axis axis =
        perm.Size() == 0 ? Axis{rank - 1 - i} : resolve_axis(operation, "perm", perm[i], rank);
    if (seen.Contains(axis.index)) fail(operation, "perm has axis ", axis.index, " twice");
    seen.Insert(axis);
    order[i] = axis.index;
    layout.lengths[i] = plain.layout.lengths[axis.index];
    layout.strides[i] = plain.layout.strides[axis.index];
  }
  if (!same_shape(layout, permuted.layout)) {
    fail(operation, permuted.name, " has lengths ", shape_text(permuted.layout), ", but ",
         plain.name, ", ", shape_text(plain.layout), ", permuted by ", list_text(order, rank),
         " has ", shape_text(layout));
  }
  return layout;
}

inline CopyProblem make_transpose_problem(const TensorInfo& x, const TensorInfo& y,
                                          const Axes& perm) {
  const Layout permuted = permuted_layout("transpose", x, y, perm);
  require_disjoint("transpose", y, x);
  return make_map_problem({&y.layout, &permuted});
}

inline CopyProblem make_transpose_backward_problem(const TensorInfo& dy, const TensorInfo& dx,
                                                   const Axes& perm) {
  const Layout permuted = permuted_layout("transpose_backward", dx, dy, perm);
  require_disjoint("transpose_backward", dx, dy);
  return make_map_problem({&permuted, &dy.layout});
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
