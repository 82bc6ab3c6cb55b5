// Scans across a wave or a block, with any associative operator. Values merge in thread order.
#pragma once

#include <type_traits>

#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/shuffle.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class T>
struct PrefixSum {
  T before;  // over the threads with lower ids
  T total;
};

// The result over this lane and those before it.
template <class T, class Op>
WAVEKIT_DEVICE T wave_inclusive_scan(T value, const Op& op) {
  const int lane = get_lane_id();
  value = detail::as_accumulator(value, op);
  WAVEKIT_UNROLL
  for (int distance = 1; distance < kWaveSize; distance *= 2) {
    T earlier = detail::wave_shuffle_up(value, distance);
    if (lane >= distance) {
      op(earlier, value);
      value = earlier;
    }
  }
  return value;
}

// The block is whole waves. `scratch` is free again on return.
template <class T, class Op>
WAVEKIT_DEVICE PrefixSum<T> block_scan(T value, const Op& op, const T& identity,
                                       BlockScratch<T>& scratch) {
  const int lane = get_lane_id();
  const int wave = get_warp_local_1d_id();
  const T within_wave = wave_inclusive_scan(value, op);
  if (lane == kWaveSize - 1) scratch.per_wave[wave] = within_wave;
  block_sync_lds();
  const T of_wave = lane * kWaveSize < get_block_size() ? scratch.per_wave[lane] : identity;
  block_sync_lds();
  T before = wave_reduce(lane < wave ? of_wave : identity, op);
  if constexpr (std::is_integral_v<T> && std::is_same_v<Op, reduce::Add>) {
    // Only a sum of integers can be undone exactly, which saves a shuffle.
    op(before, ieee::subtract<reduce::wrapping_type_t<T>>(within_wave, value));
  } else {
    const T earlier_lanes = detail::wave_shuffle_up(within_wave, 1);
    if (lane > 0) op(before, earlier_lanes);
  }
  return {before, wave_reduce(of_wave, op)};
}

// With an operator that knows its identity, like reduce::Add.
template <class T, class Op>
WAVEKIT_DEVICE PrefixSum<T> block_scan(T value, const Op& op, BlockScratch<T>& scratch) {
  return block_scan(value, op, op.template GetIdentityValue<T>(), scratch);
}

template <class T>
WAVEKIT_DEVICE T wave_inclusive_sum(T value) {
  return wave_inclusive_scan(value, reduce::Add{});
}

template <class T>
WAVEKIT_DEVICE PrefixSum<T> block_prefix_sum(T value, BlockScratch<T>& scratch) {
  return block_scan(value, reduce::Add{}, scratch);
}

}  // namespace wavekit::inline WAVEKIT_ABI
