#pragma once

#include "wavekit/core/scalar_option.hpp"
#include "wavekit/ops/common/axes.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct SoftmaxOptions {
  Axes axes = {-1};   // normalised jointly
  AnyReal scale = 1;  // of x: one over the temperature
  AnyReal alpha = 1;
  AnyReal beta = 0;  // y is read only if this isn't 0
};

struct SoftmaxBackwardOptions {
  Axes axes = {-1};
  AnyReal scale = 1;
  bool accumulate = false;  // adds to dx
};

}  // namespace wavekit::inline WAVEKIT_ABI
