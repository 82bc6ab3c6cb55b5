// What selection and sorting compare: a key, with ties going to the lowest position.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class Key>
struct alignas(2 * sizeof(Key)) Candidate {
  // No element has this position, so every element beats it.
  WAVEKIT_HOST_DEVICE static constexpr Candidate Worst() { return {0, UINT32_MAX}; }

  WAVEKIT_HOST_DEVICE constexpr bool Beats(const Candidate& other) const {
    if constexpr (sizeof(Key) == 4) {
      // One wide comparison. Swapping the positions makes the lower one win.
      return (std::uint64_t{key} << 32 | other.position) >
             (std::uint64_t{other.key} << 32 | position);
    } else {
      return key > other.key || (key == other.key && position < other.position);
    }
  }

  Key key;
  std::uint32_t position;
};

}  // namespace wavekit::inline WAVEKIT_ABI
