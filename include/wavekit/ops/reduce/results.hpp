// Where a kernel puts what it has reduced: into scratch for a later stage, or through the last one.
#pragma once

#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A Finisher has Locate(output), and Store(place, partial) for the place that Locate gives.
template <class Partial, class Finisher>
struct Results {
  WAVEKIT_DEVICE void Put(long_index_t part, long_index_t output, const Partial& partial) const {
    if (partials != nullptr) {
      partials[part * output_count + output] = partial;
    } else {
      Conclude(output, partial);
    }
  }

  WAVEKIT_DEVICE void Conclude(long_index_t output, const Partial& partial) const {
    finish.Store(finish.Locate(output), partial);
  }

  Partial* partials;
  long_index_t output_count;
  Finisher finish;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
