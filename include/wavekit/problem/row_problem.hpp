// The canonical form of an operation along some axes: independent rows of elements.
#pragma once

#include <initializer_list>

#include "wavekit/problem/axes.hpp"
#include "wavekit/tensor/dimensions.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <int K>
struct RowProblem {
  constexpr long_index_t RowCount() const { return across.Count(); }
  constexpr long_index_t RowLength() const { return along.Count(); }

  // The addresses from a tensor's lowest element to its highest.
  constexpr AddressRange Range(int tensor) const {
    const AddressRange starts = across.Range(tensor);
    const AddressRange row = along.Range(tensor);
    return {starts.begin + row.begin, starts.end + row.end - 1};
  }

  // Whether all of a tensor's span is its elements. They may repeat, with a stride of 0.
  constexpr bool IsDense(int tensor) const {
    Dimensions<1> stored;
    for (const Dimensions<K>* dimensions : {&across, &along}) {
      for (int i = 0; i < dimensions->Rank(); ++i) {
        const auto& [length, strides] = (*dimensions)[i];
        if (strides[tensor] != 0) stored.Append({length, {magnitude(strides[tensor])}});
      }
    }
    stored.SortBy(0);
    return stored.IsContiguous(0);
  }

  Dimensions<K> across;  // from row to row
  Dimensions<K> along;   // within a row
};

enum class RowOrder : bool { kAny, kRowMajor };

// The layouts have the same rank, and the first gives the lengths and the order of the axes.
// kRowMajor keeps the positions within a row as the caller counts them, for an index output.
template <int K>
constexpr RowProblem<K> make_row_problem(const Layout* const (&layouts)[K], AxisSet row_axes,
                                         RowOrder order) {
  RowProblem<K> problem;
  for (int axis = 0; axis < layouts[0]->rank; ++axis) {
    Dimension<K> dimension{layouts[0]->lengths[axis]};
    for (int tensor = 0; tensor < K; ++tensor) {
      dimension.strides[tensor] = layouts[tensor]->strides[axis];
    }
    (row_axes.Contains(axis) ? problem.along : problem.across).Append(dimension);
  }
  problem.across.SortBy(0);
  problem.across.Merge();
  if (order == RowOrder::kAny) problem.along.SortBy(0);
  problem.along.Merge();
  return problem;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
