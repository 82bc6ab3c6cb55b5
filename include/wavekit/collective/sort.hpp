// Sorts keys or candidates, best first. The cost doesn't depend on the data.
#pragma once

#include <type_traits>

#include "wavekit/collective/candidate.hpp"
#include "wavekit/collective/reduce.hpp"
#include "wavekit/core/math.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

template <class T>
WAVEKIT_DEVICE T better_or_worse(const T& mine, const T& other, bool better) {
  if constexpr (std::is_integral_v<T>) {
    return better ? math::max(mine, other) : math::min(mine, other);
  } else {
    return other.Beats(mine) == better ? other : mine;
  }
}

// Sorts each group of `lanes` lanes, whose values rise and then fall, or fall and then rise.
template <class T>
WAVEKIT_DEVICE T sort_bitonic(T value, int lanes) {
  WAVEKIT_UNROLL
  for (int distance = kWaveSize / 2; distance > 0; distance /= 2) {
    if (distance >= lanes) continue;
    value =
        better_or_worse(value, wave_shuffle_xor(value, distance), (get_lane_id() & distance) == 0);
  }
  return value;
}

// How many of a sorted list come before an item: the length of the prefix where `precedes` holds.
template <class Index, class Precedes>
WAVEKIT_DEVICE Index count_preceding(Index length, Index power_of_two_bound, Precedes precedes) {
  Index count = 0;
  for (Index step = power_of_two_bound; step > 0; step /= 2) {
    if (count + step <= length && precedes(count + step - 1)) count += step;
  }
  return count;
}

}  // namespace detail

// One value a lane. Only the first `count` lanes need be sorted, and the rest hold the worst value.
template <class T>
WAVEKIT_DEVICE T wave_sort(T value, int count = kWaveSize) {
  WAVEKIT_UNROLL
  for (int half = 1; half < kWaveSize; half *= 2) {
    if (half >= 8 && half >= count) break;
    value = detail::better_or_worse(value, wave_shuffle_xor(value, 2 * half - 1),
                                    (get_lane_id() & half) == 0);
    value = detail::sort_bitonic(value, half);
  }
  return value;
}

// The better half of two sorted waves of values, sorted.
template <class T>
WAVEKIT_DEVICE T wave_merge_best(const T& first, const T& second) {
  const T reversed = wave_shuffle_xor(second, kWaveSize - 1);
  return detail::sort_bitonic(detail::better_or_worse(first, reversed, true), kWaveSize);
}

// Sorts `count` distinct candidates in shared memory, with as much spare room again, and returns
// whichever of the two holds the result. The caller passes a barrier first; this ends with one.
template <class Key>
WAVEKIT_DEVICE Candidate<Key>* block_sort(Candidate<Key>* list, Candidate<Key>* spare, int count) {
  constexpr int kComparisons = 32;
  const auto swap_lists = [&] {
    block_sync_lds();
    Candidate<Key>* const placed = spare;
    spare = list;
    list = placed;
  };
  // A short list leaves threads to spare, so several lanes share the counting for each candidate.
  int lanes = 1;
  while (lanes < 8 && 2 * lanes * count <= get_block_size()) lanes *= 2;
  const int first_run = kComparisons * lanes;
  const int lane_bits = platform::bit_width(lanes) - 1;
  const int part = get_thread_local_1d_id() & (lanes - 1);
  for (int wave_first = get_warp_local_1d_id() * kWaveSize; wave_first < count * lanes;
       wave_first += get_block_size()) {
    const int i = (wave_first + get_lane_id()) >> lane_bits;
    const int first = i & -first_run;
    const int end = math::min(first + first_run, count);
    const Candidate<Key> mine = list[math::min(i, count - 1)];
    int ahead = 0;
    for (int other = first + part; other < end; other += lanes)
      ahead += list[other].Beats(mine) ? 1 : 0;
    ahead = lanes_reduce(ahead, reduce::Add{}, lanes);
    if (i < count && part == 0) spare[first + ahead] = mine;
  }
  swap_lists();
  for (int run = first_run; run < count; run *= 2) {
    for (int i = get_thread_local_1d_id(); i < count; i += get_block_size()) {
      const Candidate<Key> mine = list[i];
      const int partner = (i & -run) ^ run;
      const auto beats_mine = [&](int j) { return list[partner + j].Beats(mine); };
      spare[(i & ~run) +
            detail::count_preceding(math::min(run, count - partner), run, beats_mine)] = mine;
    }
    swap_lists();
  }
  return list;
}

}  // namespace wavekit::inline WAVEKIT_ABI
