// Clusters and overlapped launches on a GPU that has neither.
#pragma once

#include "wavekit/platform/gpu/device.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr bool kHasClusters = false;

WAVEKIT_DEVICE int get_cluster_size() { return 1; }
WAVEKIT_DEVICE int get_cluster_rank() { return 0; }
WAVEKIT_DEVICE void cluster_arrive() {}
WAVEKIT_DEVICE void cluster_arrive_shared() {}
WAVEKIT_DEVICE void cluster_wait() { block_sync_lds(); }

template <class T>
WAVEKIT_DEVICE T* cluster_shared(T* local, int /*rank*/) {
  return local;
}

WAVEKIT_DEVICE void wait_for_previous_kernel() {}
WAVEKIT_DEVICE void allow_next_kernel() {}

}  // namespace wavekit::inline WAVEKIT_ABI
