// A reduction of one value from each block of a cluster, in rank order. Every thread gets it.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// `value` is the same throughout a block, which is whole waves. `posted` is shared memory at the
// same offset in every block, which the others go on reading: see end_cluster_reduce.
template <class T, class Op>
WAVEKIT_DEVICE T cluster_reduce(T value, const Op& op, const T& identity, T& posted) {
  const int blocks = get_cluster_size();
  if (blocks == 1) return value;
  if (get_thread_local_1d_id() == 0) posted = value;
  cluster_arrive_shared();
  cluster_wait();
  value = identity;
  if (get_lane_id() < blocks) value = *cluster_shared(&posted, get_lane_id());
  value = wave_shuffle(lanes_reduce(value, op, kMaxClusterSize), 0);
  cluster_arrive_shared();
  return value;
}

// Every thread calls it after each cluster_reduce: as late as it can, but before the next one, and
// before it ends.
WAVEKIT_DEVICE void end_cluster_reduce() {
  if (get_cluster_size() > 1) cluster_wait();
}

}  // namespace wavekit::inline WAVEKIT_ABI
