// The device that plans assume when they are made at compile time.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::platform {

// The back end's usual GPU, but with the least shared memory a block and the widest wave that it
// may meet. So such a plan runs on any of its devices, unless it has clusters.
#if defined(WAVEKIT_BACKEND_CUDA)
inline constexpr DeviceProperties kPlanningDevice{.multiprocessors = 132,
                                                  .shared_bytes_per_multiprocessor = 228 * 1024,
                                                  .max_cluster_size = kMaxClusterSize};
#elif defined(WAVEKIT_BACKEND_EMULATOR)
inline constexpr DeviceProperties kPlanningDevice{
    .wave_size = kMaxWaveSize, .multiprocessors = 8, .max_cluster_size = kMaxClusterSize};
#else
inline constexpr DeviceProperties kPlanningDevice{.wave_size = kMaxWaveSize,
                                                  .multiprocessors = 304};
#endif

}  // namespace wavekit::inline WAVEKIT_ABI::platform
