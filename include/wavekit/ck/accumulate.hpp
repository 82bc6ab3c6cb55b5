// The ways in which Composable Kernel's reductions add one value to an accumulator.
#pragma once

#include "wavekit/ck/vocabulary.hpp"

namespace ck::inline WAVEKIT_ABI::detail {

template <class Op, class Acc>
struct AccumulateWithNanIgnore {
  WAVEKIT_HOST_DEVICE static void Calculate(Acc& accumulator, Acc x) {
    if (!is_nan(x)) Op{}(accumulator, x);
  }
};

// Without PropagateNan, a NaN is left to Op: Min and Max pass over it, and Add spreads it.
template <bool PropagateNan, class Op, class Acc>
struct AccumulateWithNanCheck {
  WAVEKIT_HOST_DEVICE static void Calculate(Acc& accumulator, Acc x) {
    if (PropagateNan && is_nan(x)) {
      accumulator = x;
    } else {
      Op{}(accumulator, x);
    }
  }
};

// Keeps the earlier of equal values, and with PropagateNan the later of two NaNs.
template <bool PropagateNan, class Op, class Acc, class Index>
struct AccumulateWithIndexAndNanCheck {
  WAVEKIT_HOST_DEVICE static void Calculate(Acc& accumulator, Acc x, Index& index, Index x_index) {
    bool changed = PropagateNan && is_nan(x);
    if (changed) {
      accumulator = x;
    } else {
      Op{}(accumulator, x, changed);
    }
    if (changed) index = x_index;
  }
};

}  // namespace ck::inline WAVEKIT_ABI::detail
