// The checks on a reduction's arguments, and its canonical form.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/ops/common/row_layouts.hpp"
#include "wavekit/ops/common/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The layout of a tensor with one element a row, once it has all the axes of x.
inline Layout restore_axes(const char* operation, const TensorInfo& y, const TensorInfo& x,
                           AxisSet axes) {
  Layout kept = one_per_row(x.layout, axes);
  if (same_shape(y.layout, kept)) return y.layout;
  Layout dropped;
  for (int axis = 0; axis < kept.rank; ++axis) {
    if (axes.Contains(axis)) continue;
    kept.strides[axis] = y.layout.strides[dropped.rank];
    dropped.lengths[dropped.rank++] = kept.lengths[axis];
  }
  const bool one_for_all = dropped.rank == 0 && y.layout.rank == 1 && y.layout.lengths[0] == 1;
  if (!one_for_all && !same_shape(y.layout, dropped)) {
    fail(operation, y.name, " has lengths ", shape_text(y.layout), ", but reducing ", x.name, " ",
         shape_text(x.layout), " gives ", shape_text(dropped), " or ", shape_text(kept));
  }
  return kept;
}

// A tile spans two reduced dimensions besides a contiguous one. The longest becomes its outermost.
constexpr Dimensions<1> with_long_layers(const Dimensions<1>& along) {
  const bool has_run = along.Innermost().strides[0] == 1;
  const int layers = along.Rank() - (has_run ? 3 : 2);
  if (layers < 1) return along;
  int longest = layers;
  for (int i = 0; i < layers; ++i) longest = along[i].length > along[longest].length ? i : longest;
  Dimensions<1> swapped;
  for (int i = 0; i < along.Rank(); ++i) {
    swapped.Append(along[i == layers ? longest : i == longest ? layers : i]);
  }
  return swapped;
}

struct ReduceProblem {
  // The last two layouts have the rank of x. RowOrder::kRowMajor is for indices.
  constexpr ReduceProblem(const Layout& x, const Layout& y, const Layout& indices, AxisSet axes,
                          RowOrder order) {
    const RowProblem<3> all = make_row_problem({&x, &y, &indices}, axes, order);
    outputs = all.across;
    // A row's own dimensions merge whatever the outputs' strides are there.
    rows = {outputs.Of(0), all.along.Of(0)};
    rows.across.Merge();
    rows.along.Merge();
    if (order == RowOrder::kAny) rows.along = with_long_layers(rows.along);
    for (int axis = 0; axis < x.rank; ++axis) {
      const long_index_t reach = (x.lengths[axis] - 1) * x.strides[axis];
      (reach < 0 ? span.begin : span.end) += reach;
    }
    dense = rows.IsDense(0);
  }

  RowProblem<1> rows;     // in x
  Dimensions<3> outputs;  // `rows.across` in all three tensors
  AddressRange span{0, 1};
  bool dense = false;  // whether all of the span is elements of x
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
