// Sorts within a thread's registers and across a wave's lanes, best first. Items are unsigned
// integers or Candidates, and the cost doesn't depend on them.
#pragma once

#include <type_traits>

#include "wavekit/collective/candidate.hpp"
#include "wavekit/collective/shuffle.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// Field by field, because a choice between two addresses would put both in memory.
template <class Key>
WAVEKIT_DEVICE Candidate<Key> either(bool first, const Candidate<Key>& a, const Candidate<Key>& b) {
  return {first ? a.key : b.key, first ? a.position : b.position};
}

template <class T>
WAVEKIT_DEVICE T better_or_worse(const T& mine, const T& other, bool better) {
  if constexpr (std::is_integral_v<T>) {
    return better ? math::max(mine, other) : math::min(mine, other);
  } else {
    return either(other.Beats(mine) == better, other, mine);
  }
}

template <class T, int N>
WAVEKIT_DEVICE void order_pair(Registers<T, N>& items, int first, int second) {
  const T a = items[first];
  const T b = items[second];
  if constexpr (std::is_integral_v<T>) {
    items(first) = math::max(a, b);
    items(second) = math::min(a, b);
  } else {
    const bool swaps = b.Beats(a);
    items(first) = either(swaps, b, a);
    items(second) = either(swaps, a, b);
  }
}

struct Network {
  int size = 0;
  int first[64] = {};
  int second[64] = {};
};

// Batcher's odd-even merge sort, for up to 16 items.
constexpr Network odd_even_network(int count) {
  Network network;
  for (int run = 1; run < count; run *= 2) {
    for (int gap = run; gap > 0; gap /= 2) {
      for (int i = gap % run; i + gap < count; ++i) {
        const bool same_merge = i / (2 * run) == (i + gap) / (2 * run);
        if (!same_merge || (i - gap % run) / gap % 2 != 0) continue;
        network.first[network.size] = i;
        network.second[network.size++] = i + gap;
      }
    }
  }
  return network;
}

template <int N>
inline constexpr Network kOddEvenNetwork = odd_even_network(N);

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

}  // namespace detail

template <class T, int N>
WAVEKIT_DEVICE void thread_sort(detail::Registers<T, N>& items) {
  constexpr int kPairs = detail::kOddEvenNetwork<N>.size;
  static_for<0, kPairs>{}([&](auto pair) {
    constexpr int kFirst = detail::kOddEvenNetwork<N>.first[decltype(pair)::value];
    constexpr int kSecond = detail::kOddEvenNetwork<N>.second[decltype(pair)::value];
    detail::order_pair(items, kFirst, kSecond);
  });
}

// Leaves the N best of two sorted lists in the first, sorted. N is a power of two, and M at most N.
template <class T, int N, int M>
WAVEKIT_DEVICE void thread_merge_best(detail::Registers<T, N>& best,
                                      const detail::Registers<T, M>& others) {
  WAVEKIT_UNROLL
  for (int i = N - M; i < N; ++i)
    best(i) = detail::better_or_worse(best[i], others[N - 1 - i], true);
  WAVEKIT_UNROLL
  for (int gap = N / 2; gap > 0; gap /= 2) {
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      if ((i & gap) == 0) detail::order_pair(best, i, i | gap);
    }
  }
}

// One item a lane. Only the first `count` lanes need be sorted, and the rest hold the worst item.
template <class T>
WAVEKIT_DEVICE T wave_sort(T value, int count = kWaveSize) {
  WAVEKIT_UNROLL
  for (int half = 1; half < kWaveSize; half *= 2) {
    // The first rounds cost less than the test. And clang may not unroll a loop with a `break`.
    if (half >= 8 && half >= count) continue;
    value = detail::better_or_worse(value, wave_shuffle_xor(value, 2 * half - 1),
                                    (get_lane_id() & half) == 0);
    value = detail::sort_bitonic(value, half);
  }
  return value;
}

// The better half of two sorted waves of items, sorted.
template <class T>
WAVEKIT_DEVICE T wave_merge_best(const T& first, const T& second) {
  const T reversed = wave_shuffle_xor(second, kWaveSize - 1);
  return detail::sort_bitonic(detail::better_or_worse(first, reversed, true), kWaveSize);
}

}  // namespace wavekit::inline WAVEKIT_ABI
