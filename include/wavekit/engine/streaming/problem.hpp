// The canonical form of a reduction.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/problem/row_layouts.hpp"
#include "wavekit/problem/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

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

// Tensor 0 is x, and the others have an element for each row.
template <int K>
struct ReduceProblem {
  // RowOrder::kRowMajor keeps the positions in a row as they are, for indices.
  constexpr ReduceProblem(const RowProblem<K>& all, RowOrder order)
      : rows{all.across.Of(0), all.along.Of(0)}, outputs(all.across) {
    // A row's own dimensions merge whatever the outputs' strides are there.
    rows.across.Merge();
    rows.along.Merge();
    if (order == RowOrder::kAny) rows.along = with_long_layers(rows.along);
    dense = rows.IsDense(0);
  }

  // Whether a row's number is its address in every other tensor.
  constexpr bool HasPackedOutputs() const {
    bool packed = true;
    for (int tensor = 1; tensor < K; ++tensor) packed = packed && outputs.IsContiguous(tensor);
    return packed;
  }

  RowProblem<1> rows;     // in x
  Dimensions<K> outputs;  // `rows.across` in all the tensors
  bool dense = false;     // whether all of the range of x is its elements
};

// The other two layouts have the rank of x.
constexpr ReduceProblem<3> make_reduce_problem(const Layout& x, const Layout& first,
                                               const Layout& second, AxisSet axes, RowOrder order) {
  return {make_row_problem({&x, &first, &second}, axes, order), order};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
