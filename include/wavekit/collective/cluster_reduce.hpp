// A reduction of one value from each block of a cluster, in rank order. Every thread gets it.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Shared memory for one exchange, at the same offset in every block.
template <class T>
struct ClusterScratch {
  T of_block;
  T of_cluster;
};

// `value` is the same throughout a block, which is whole waves. Other blocks go on reading
// `scratch`: see end_cluster_reduce.
template <class T, class Op>
WAVEKIT_DEVICE T cluster_reduce(T value, const Op& op, const T& identity,
                                ClusterScratch<T>& scratch) {
  const int blocks = get_cluster_size();
  if (blocks == 1) return value;
  const int thread = get_thread_local_1d_id();
  if (thread == 0) scratch.of_block = value;
  cluster_arrive_shared();
  cluster_wait();
  // Reads from other blocks are slow, so one wave makes them.
  if (thread < kWaveSize) {
    value = identity;
    if (thread < blocks) value = cluster_shared(&scratch, thread)->of_block;
    value = lanes_reduce(value, op, kMaxClusterSize);
    if (thread == 0) scratch.of_cluster = value;
  }
  cluster_arrive_shared();
  block_sync_lds();
  return scratch.of_cluster;
}

// Every thread calls it after each cluster_reduce: as late as it can, but before the next one, and
// before it ends.
WAVEKIT_DEVICE void end_cluster_reduce() {
  if (get_cluster_size() > 1) cluster_wait();
}

}  // namespace wavekit::inline WAVEKIT_ABI
