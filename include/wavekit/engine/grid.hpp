#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Launches a grid of any size, in as many parts as the device needs. The kernel's first argument
// is the number of blocks in the parts before its own.
template <class Kernel, class... Args>
void launch_blocks(Context& ctx, const Kernel& kernel, LaunchConfig config, const Args&... args) {
  const long_index_t blocks = config.grid;
  const long_index_t most =
      ctx.Device().MaxGrid(static_cast<int>(config.block)) / config.cluster * config.cluster;
  for (long_index_t first = 0; first < blocks; first += most) {
    config.grid = math::min(most, blocks - first);
    launch(ctx, kernel, config, first, args...);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
