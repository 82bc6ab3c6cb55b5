// Sorts distinct candidates in shared memory, best first.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/sorting_network.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// Candidates that a thread sorts or merges. An odd number keeps threads off each other's banks.
inline constexpr int kSortShare = 7;

// How many of the first `outputs` of a merge of two sorted lists come from the first list.
// `second_wins(i, j)` says whether item j of the second comes before item i of the first.
template <class Index, class SecondWins>
WAVEKIT_DEVICE Index merge_split(Index first_count, Index second_count, Index outputs,
                                 const SecondWins& second_wins) {
  Index low = math::max(outputs - second_count, Index{0});
  Index high = math::min(outputs, first_count);
  while (low < high) {
    const Index middle = (low + high) >> 1;
    if (second_wins(middle, outputs - 1 - middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Writes one thread's share, from `place` on, of the merge of list[begin, middle) and
// list[middle, end) into merged[begin, end).
template <class Key>
WAVEKIT_DEVICE void merge_share(const Candidate<Key>* list, int begin, int middle, int end,
                                int place, Candidate<Key>* merged) {
  int i =
      begin + merge_split(middle - begin, end - middle, place - begin, [&](int first, int second) {
        return list[middle + second].Beats(list[begin + first]);
      });
  int j = middle + place - i;
  const auto item_at = [&](int at, int limit) {
    return at < limit ? list[at] : Candidate<Key>::Worst();
  };
  Candidate<Key> a = item_at(i, middle);
  Candidate<Key> b = item_at(j, end);
  WAVEKIT_UNROLL
  for (int step = 0; step < kSortShare; ++step) {
    const bool takes_b = b.Beats(a);
    if (place + step < end) merged[place + step] = better_or_worse(a, b, true);
    if (takes_b) b = item_at(++j, end);
    if (!takes_b) a = item_at(++i, middle);
  }
}

// Each candidate's place is the number that beat it. Spare threads share the counting.
template <class Key>
WAVEKIT_DEVICE void sort_by_counting(const Candidate<Key>* list, int count,
                                     Candidate<Key>* sorted) {
  int lane_bits = 0;
  while (lane_bits < 3 && count << (lane_bits + 1) <= get_block_size()) ++lane_bits;
  const int lanes = 1 << lane_bits;
  const int part = get_thread_local_1d_id() & (lanes - 1);
  for (int wave_first = get_warp_local_1d_id() * kWaveSize; wave_first < count * lanes;
       wave_first += get_block_size()) {
    const int i = (wave_first + get_lane_id()) >> lane_bits;
    const Candidate<Key> mine = list[math::min(i, count - 1)];
    int ahead = 0;
    for (int other = part; other < count; other += lanes) ahead += list[other].Beats(mine) ? 1 : 0;
    ahead = lanes_reduce(ahead, reduce::Add{}, lanes);
    if (i < count && part == 0) sorted[ahead] = mine;
  }
}

}  // namespace detail

// `spare` has room for as many again, and the result is in whichever of the two this returns.
// The caller passes a barrier first, and this ends with one.
template <class Key>
WAVEKIT_DEVICE Candidate<Key>* block_sort(Candidate<Key>* list, Candidate<Key>* spare, int count) {
  using detail::kSortShare;
  const int thread = get_thread_local_1d_id();
  const int threads = get_block_size();
  // Counting takes count * count comparisons, but only one barrier.
  if (count <= 80 || count * count <= 96 * threads) {
    detail::sort_by_counting(list, count, spare);
    block_sync_lds();
    return spare;
  }
  for (int first = thread * kSortShare; first < count; first += threads * kSortShare) {
    detail::Registers<Candidate<Key>, kSortShare> items;
    static_for<0, kSortShare>{}(
        [&](auto i) { items(i) = first + i < count ? list[first + i] : Candidate<Key>::Worst(); });
    thread_sort(items);
    static_for<0, kSortShare>{}([&](auto i) {
      if (first + i < count) list[first + i] = items[i];
    });
  }
  block_sync_lds();
  for (int shares = 1; shares * kSortShare < count; shares *= 2) {
    for (int share = thread; share * kSortShare < count; share += threads) {
      const int begin = (share & (-2 * shares)) * kSortShare;
      const int middle = math::min(begin + shares * kSortShare, count);
      const int end = math::min(middle + shares * kSortShare, count);
      detail::merge_share(list, begin, middle, end, share * kSortShare, spare);
    }
    block_sync_lds();
    Candidate<Key>* const merged = spare;
    spare = list;
    list = merged;
  }
  return list;
}

}  // namespace wavekit::inline WAVEKIT_ABI
