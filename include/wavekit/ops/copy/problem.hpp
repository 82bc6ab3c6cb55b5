// The canonical form of a copy.
#pragma once

#include "wavekit/engine/map/problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

using CopyProblem = MapProblem<2>;

// Its two tensors, or sides.
inline constexpr int kSink = 0;
inline constexpr int kSource = 1;

// A tensor's axes, from its smallest step to its largest. Of equal steps, the later axis is first.
class AxisOrder {
 public:
  template <class StrideOf>
  constexpr AxisOrder(int rank, const StrideOf& stride_of) : rank_(rank) {
    for (int i = 0; i < rank; ++i) axes_[i] = rank - 1 - i;
    insertion_sort(axes_.begin(), rank, [&](int a, int b) {
      return step_order(stride_of(a)) < step_order(stride_of(b));
    });
  }

  constexpr const int* begin() const { return axes_.begin(); }
  constexpr const int* end() const { return axes_.begin() + rank_; }

 private:
  int rank_;
  Array<int, kMaxDimensions> axes_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
