// The addresses that a kernel may read.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// From `begin` up to, but not including, `end`. An aligned vector at the edge of a row also covers
// elements outside it, and may be loaded whole only if it lies in the tensor's range.
struct AddressRange {
  WAVEKIT_HOST_DEVICE constexpr bool Holds(long_index_t address, long_index_t count = 1) const {
    return begin <= address && address + count <= end;
  }

  // Without the first `front` addresses and the last `back`.
  WAVEKIT_HOST_DEVICE constexpr AddressRange Shrunk(long_index_t front, long_index_t back) const {
    return {begin + front, end - back};
  }

  long_index_t begin = 0;
  long_index_t end = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI
