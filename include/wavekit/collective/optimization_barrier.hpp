// Ways to stop the optimiser from trading registers for instructions, or the reverse.
#pragma once

#include <cstdint>

#include "wavekit/collective/shuffle.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The same number, but the optimiser can't reuse what it has worked out from it. Working that out
// again takes fewer registers than keeping it.
WAVEKIT_DEVICE int optimization_barrier(int number) {
  auto word = static_cast<std::uint32_t>(number);
  platform::optimization_barrier(word);
  return static_cast<int>(word);
}

// Keeps a value in the lane's own registers. Otherwise compilers work it out again in each
// iteration of a loop, or run out of scalar registers for it. The whole wave calls it together.
template <class T>
WAVEKIT_DEVICE T in_lane_registers(T value) {
  return wave_shuffle(value, get_lane_id());
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
