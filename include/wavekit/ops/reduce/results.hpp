// Where a kernel puts what it has reduced: into scratch for a later stage, or through the last one.
#pragma once

#include "wavekit/ops/common/offset_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A Finisher is called as `finish(output, addresses, partial)`. It may use addresses[1] and
// addresses[2], which are the row's in the problem's two tensors besides x.
template <class Partial, class Finisher>
struct Results {
  WAVEKIT_DEVICE void Put(long_index_t part, long_index_t output, const Partial& partial) const {
    if (partials != nullptr) {
      partials[part * output_count + output] = partial;
    } else {
      finish(output, rows(output), partial);
    }
  }

  Partial* partials;
  long_index_t output_count;
  Finisher finish;
  OffsetMap<3> rows;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
