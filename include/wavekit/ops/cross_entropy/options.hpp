#pragma once

#include "wavekit/core/scalar_option.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct CrossEntropyOptions {
  AnyInteger axis = -1;            // of the classes
  AnyInteger ignore_index = -100;  // a row with this label has a loss and a gradient of 0
  AnyReal label_smoothing = 0;     // from 0 to 1: the share of the target that is spread evenly
  AnyReal grad_scale = 1;          // of dlogits
};

}  // namespace wavekit::inline WAVEKIT_ABI
