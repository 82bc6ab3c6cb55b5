#pragma once

#include "wavekit/core/scalar_option.hpp"
#include "wavekit/problem/axes.hpp"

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

struct CrossEntropyOptions {
  AnyInteger axis = -1;            // of the classes
  AnyInteger ignore_index = -100;  // a row with this label has a loss and a gradient of 0
  AnyReal label_smoothing = 0;     // from 0 to 1: the share of the target that is spread evenly
  AnyReal grad_scale = 1;          // of dlogits
};

}  // namespace wavekit::inline WAVEKIT_ABI
