// The k best of a short row that one wave holds in registers, for k up to the wave's size.
//
// The k-th best of the lanes' best keys bounds the k-th best key from below. The few keys that
// reach it are listed, and sorted a wave's worth at a time.
#pragma once

#include <cstdint>

#include "wavekit/collective/scan.hpp"
#include "wavekit/collective/sorting_network.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// Bit i says whether the lane's key i is chosen.
using KeyMask = std::uint32_t;

WAVEKIT_DEVICE int count_in_wave(KeyMask mask) {
  return wave_reduce(platform::popcount(mask), reduce::Add{});
}

// The first `wanted` of the marked keys, by position.
WAVEKIT_DEVICE KeyMask first_by_position(KeyMask marked, int wanted) {
  KeyMask kept = 0;
  for (KeyMask bit = 1; wanted > 0; bit *= 2) {
    const LaneMask lanes = wave_ballot((marked & bit) != 0);
    if (count_lanes_before(lanes) < wanted) kept |= marked & bit;
    wanted -= platform::popcount(lanes);
  }
  return kept;
}

}  // namespace detail

// Key i of a lane is at position i * kWaveSize + lane, and is 0 from position `length` on.
// `key_at(position)` gives any lane's key again, and `list` is shared memory for `length` entries.
// Lane j returns the j-th best, for j under k, which is at most `length`.
template <class Order, class Key, int PerLane, class KeyAt>
WAVEKIT_DEVICE Candidate<Key> wave_select(
    const StaticBuffer<AddressSpaceEnum::Vgpr, Key, PerLane>& keys, int length, int k,
    const KeyAt& key_at, std::uint16_t* list) {
  static_assert(PerLane <= 32, "A lane holds at most 32 keys.");
  using detail::KeyMask;
  const int lane = get_lane_id();
  const int present = (length - lane + kWaveSize - 1) / kWaveSize;
  const auto reaching = [&](Key bound) {
    KeyMask mask = 0;
    WAVEKIT_UNROLL
    for (int i = 0; i < PerLane; ++i) {
      if (keys[i] >= bound) mask |= KeyMask{1} << i;
    }
    return mask & static_cast<KeyMask>((std::uint64_t{1} << present) - 1);
  };

  Key lane_best = 0;
  WAVEKIT_UNROLL
  for (int i = 0; i < PerLane; ++i) lane_best = math::max(lane_best, keys[i]);
  lane_best = wave_sort(lane_best);

  // The last lanes' bounds are loose, and an earlier lane's nearly always lets k keys through.
  int bound_rank = math::min(k, kWaveSize * 3 / 4 + 1);
  Key bound;
  KeyMask chosen;
  int count;
  do {
    bound = wave_shuffle(lane_best, bound_rank - 1);
    chosen = reaching(bound);
    count = detail::count_in_wave(chosen);
    bound_rank = k;
  } while (count < k);

  // Many ties with the bound would make a long list, so only the first that are needed stay.
  if (count > (2 * k > kWaveSize ? 2 * kWaveSize : kWaveSize)) {
    const KeyMask above = bound + 1 == 0 ? 0 : reaching(bound + 1);
    count = detail::count_in_wave(above);
    chosen = above | detail::first_by_position(chosen & ~above, k - count);
    count = math::max(count, k);
  }

  int slot = wave_inclusive_sum(platform::popcount(chosen));
  for (; chosen != 0; chosen &= chosen - 1) {
    list[--slot] = static_cast<std::uint16_t>(platform::lowest_bit(chosen) * kWaveSize + lane);
  }
  wave_sync();

  using Compact = CompactCandidate<Order>;
  auto best = Compact::Absent();
  WAVEKIT_NO_UNROLL
  for (int first = 0; first < count; first += kWaveSize) {
    auto next = Compact::Absent();
    if (first + lane < count) {
      const int position = list[first + lane];
      next = Compact::Pack(key_at(position), position);
    }
    next = wave_sort(next, count - first);
    best = first == 0 ? next : wave_merge_best(best, next);
  }
  wave_sync();
  return Compact::Unpack(best);
}

}  // namespace wavekit::inline WAVEKIT_ABI
