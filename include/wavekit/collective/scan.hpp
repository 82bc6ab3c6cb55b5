// Running sums across a wave or a block.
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

// The sum over this lane and those before it.
template <class T>
WAVEKIT_DEVICE T wave_inclusive_sum(T value) {
  const int lane = get_lane_id();
  WAVEKIT_UNROLL
  for (int distance = 1; distance < kWaveSize; distance *= 2) {
    const T earlier = wave_shuffle_up(value, distance);
    if (lane >= distance) reduce::Add{}(value, earlier);
  }
  return value;
}

// The block is whole waves. `scratch` is free again on return.
template <class T>
WAVEKIT_DEVICE PrefixSum<T> block_prefix_sum(T value, BlockScratch<T>& scratch) {
  const int lane = get_lane_id();
  const int wave = get_warp_local_1d_id();
  const T within_wave = wave_inclusive_sum(value);
  if (lane == kWaveSize - 1) scratch.per_wave[wave] = within_wave;
  block_sync_lds();
  const T of_wave = lane * kWaveSize < get_block_size() ? scratch.per_wave[lane] : T{0};
  block_sync_lds();
  T before = wave_reduce(lane < wave ? of_wave : T{0}, reduce::Add{});
  if constexpr (std::is_integral_v<T>) {
    reduce::Add{}(before, ieee::subtract<reduce::wrapping_type_t<T>>(within_wave, value));
  } else {
    // Subtracting a large value would not bring back the small ones that it has absorbed.
    const T earlier_lanes = wave_shuffle_up(within_wave, 1);
    if (lane > 0) reduce::Add{}(before, earlier_lanes);
  }
  return {before, wave_reduce(of_wave, reduce::Add{})};
}

}  // namespace wavekit::inline WAVEKIT_ABI
