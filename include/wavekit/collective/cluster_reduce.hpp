// A reduction of one value from each block of a cluster, in rank order. Every thread gets the
// result.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Shared memory for one exchange, at the same offset in every block.
template <class T>
struct ClusterScratch {
  T per_block[kMaxClusterSize];
};

// Tells the other blocks that this one has started and isn't reading its scratch. Every thread
// calls it once before each cluster_reduce, and the earlier the better.
WAVEKIT_DEVICE void prepare_cluster_reduce() {
  if (get_cluster_size() > 1) cluster_arrive();
}

// `value` is the same throughout a block, which is whole waves. A block may end straight after.
template <class T, class Op>
WAVEKIT_DEVICE T cluster_reduce(T value, const Op& op, const T& identity,
                                ClusterScratch<T>& scratch) {
  const int blocks = get_cluster_size();
  if (blocks == 1) return value;
  cluster_wait();
  const int thread = get_thread_local_1d_id();
  if (thread < blocks) cluster_shared(&scratch, thread)->per_block[get_cluster_rank()] = value;
  cluster_arrive();
  cluster_wait();
  value = identity;
  if (get_lane_id() < blocks) value = scratch.per_block[get_lane_id()];
  return wave_shuffle(lanes_reduce(value, op, kMaxClusterSize), 0);
}

}  // namespace wavekit::inline WAVEKIT_ABI
