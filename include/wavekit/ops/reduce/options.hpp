// The options of reduce_tensor and of its gradient.
#pragma once

#include "wavekit/core/scalar_option.hpp"
#include "wavekit/functor/reduction_mapping.hpp"
#include "wavekit/problem/axes.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct ReduceOptions {
  Axes axes = all_axes;  // an empty list reduces nothing
  // y = alpha * result + beta * y. With a beta of 0, y is not read.
  AnyReal alpha = 1;
  AnyReal beta = 0;
  NanPropagation nan = NanPropagation::PROPAGATE_NAN;  // or NaNs are skipped
};

struct ReduceBackwardOptions {
  Axes axes = all_axes;
  bool accumulate = false;  // adds to dx
};

}  // namespace wavekit::inline WAVEKIT_ABI
