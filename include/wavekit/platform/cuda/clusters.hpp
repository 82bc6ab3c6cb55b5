// Clusters and overlapped launches, from sm_90 on.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr bool kHasClusters = true;

WAVEKIT_DEVICE int get_cluster_size() {
  int size;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
  return size;
}

WAVEKIT_DEVICE int get_cluster_rank() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

WAVEKIT_DEVICE void cluster_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
WAVEKIT_DEVICE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

// A plain arrival waits for a fence across the whole device.
WAVEKIT_DEVICE void cluster_arrive_shared() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#else
  cluster_arrive();
#endif
}

template <class T>
WAVEKIT_DEVICE T* cluster_shared(T* local, int rank) {
  T* remote;
  asm("mapa.u64 %0, %1, %2;" : "=l"(remote) : "l"(local), "r"(rank));
  return remote;
}

WAVEKIT_DEVICE void wait_for_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
WAVEKIT_DEVICE void allow_next_kernel() { asm volatile("griddepcontrol.launch_dependents;"); }

}  // namespace wavekit::inline WAVEKIT_ABI
