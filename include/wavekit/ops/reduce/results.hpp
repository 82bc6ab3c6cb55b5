// Where a kernel puts what it has reduced: into scratch for a later stage, or through the last one.
#pragma once

#include "wavekit/ops/common/offset_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A Finisher is called as `finish(output, addresses, partial)`, with the row's address in each of
// the problem's three tensors.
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
