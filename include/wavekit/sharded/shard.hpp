// Where a shard lies on its axis, and a numbering of rows that all ranks agree on.
#pragma once

#include "wavekit/problem/row_layouts.hpp"
#include "wavekit/problem/row_problem.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// Stands for the length of the whole axis, which only the device learns. No axis is longer.
inline constexpr long_index_t kLongestAxis = kMaxTensorBytes;

inline void check_offset(const char* operation, long_index_t offset) {
  if (offset < 0 || offset > kLongestAxis) {
    fail(operation, "offset = ", offset, " is outside the range 0 to ", kLongestAxis);
  }
}

inline AxisSet resolve_sharded_axes(const char* operation, const Axes& axes, int rank) {
  if (!axes.IsAll() && axes.Size() == 0) fail(operation, "axes must have the sharded axis");
  return resolve_axes(operation, axes, rank);
}

// Counts in row-major order, since strides may differ from rank to rank.
class RowNumbers {
 public:
  constexpr RowNumbers(const Layout& shard, AxisSet row_axes)
      : layout_(one_per_row(shard, row_axes)) {
    for (int axis = 0; axis < layout_.rank; ++axis) {
      if (row_axes.Contains(axis)) layout_.strides[axis] = 0;
    }
  }

  constexpr long_index_t Count() const { return layout_.ElementCount(); }

  // With these strides, the offset of an index into the shard is its row's number.
  constexpr const Layout& AsLayout() const { return layout_; }

  // From a row's number to that number, and the row's offsets in two tensors of the shard's rank.
  IndexMap<3> MapTo(const Layout& first, const Layout& second) const {
    return IndexMap<3>{make_row_problem({&layout_, &first, &second}, {}, RowOrder::kAny).across};
  }

 private:
  Layout layout_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
