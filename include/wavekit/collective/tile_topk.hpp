// The k best elements of a tile that a wave or a block holds, best first, in the order of `topk`.
#pragma once

#include <cstdint>

#include "wavekit/collective/block_select.hpp"
#include "wavekit/collective/block_sort.hpp"
#include "wavekit/collective/tile.hpp"
#include "wavekit/collective/wave_select.hpp"
#include "wavekit/numeric/ordered_key.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class T>
struct Winner {
  T value;
  int position;  // row-major in the tile, or -1 in an unused slot
};

struct TileTopkOptions {
  int k = 1;
  int length = INT32_MAX;  // only the positions under this count
  bool largest = true;
};

// Shared memory for one wave and a tile of Size elements.
template <class T, int Size>
struct WaveTopkScratch {
  T values[Size];
  std::uint16_t list[Size];
};

// Lane j returns the j-th best, so at most kWaveSize are found. `scratch` is free again on return.
template <class T, class Layout>
WAVEKIT_DEVICE Winner<T> wave_topk(const Tile<T, Layout>& tile, const TileTopkOptions& options,
                                   WaveTopkScratch<T, Layout::kSize>& scratch) {
  static_assert(Layout::kThreads == kWaveSize, "wave_topk takes a tile of kWaveSize threads.");
  const int length = math::min(options.length, Layout::kSize);
  const int k = math::min(options.k, length, kWaveSize);
  if (k <= 0) return {T{}, -1};
  tile.ForEach([&](auto i) { scratch.values[Layout::PositionOf(i)] = tile[i]; });
  wave_sync();
  const KeyOrder<T> order{options.largest};
  const auto key_at = [&](int position) { return order.KeyOf(scratch.values[position]); };
  StaticBuffer<AddressSpaceEnum::Vgpr, typename KeyOrder<T>::Key, Layout::kPerThread> keys;
  WAVEKIT_UNROLL
  for (int i = 0; i < Layout::kPerThread; ++i) {
    const int position = i * kWaveSize + get_lane_id();
    if (position < length) keys(i) = key_at(position);
  }
  const auto best = wave_select<KeyOrder<T>>(keys, length, k, key_at, scratch.list);
  Winner<T> winner{T{}, -1};
  if (get_lane_id() < k) winner = {scratch.values[best.position], static_cast<int>(best.position)};
  wave_sync();
  return winner;
}

// Shared memory for a block and a k of up to MaxK.
template <class T, int MaxK>
struct BlockTopkScratch {
  using Key = KeyOrder<T>::Key;
  static constexpr int kCapacity = 2 * MaxK + 32;  // the slack saves passes

  BlockSelector<Key>::Shared selector;
  Candidate<Key> lists[2][kCapacity];
  Winner<T> winners[MaxK];
};

// The layout's threads are the block, which is whole waves. Every thread may read the result,
// MaxK slots in `scratch`, until the next call.
template <class T, class Layout, int MaxK>
WAVEKIT_DEVICE const Winner<T>* block_topk(const Tile<T, Layout>& tile,
                                           const TileTopkOptions& options,
                                           BlockTopkScratch<T, MaxK>& scratch) {
  static_assert(Layout::kThreads % kWaveSize == 0, "block_topk takes a tile of whole waves.");
  Layout::RequireThreads("block_topk", false);
  using Key = KeyOrder<T>::Key;
  const int length = math::min(options.length, Layout::kSize);
  const int k = math::max(math::min(options.k, length, MaxK), 0);
  const KeyOrder<T> order{options.largest};
  const auto for_each_present = [&](const auto& visit) {
    tile.ForEach([&](auto i) {
      const int position = Layout::PositionOf(i);
      if (position < length) visit(tile[i], order.KeyOf(tile[i]), position);
    });
  };

  BlockSelector<Key> selector{scratch.selector};
  typename BlockSelector<Key>::KeyRange range{~Key{0}, 0};
  for_each_present([&](T /*value*/, Key key, int /*position*/) {
    range = {math::min(range.least, key), math::max(range.greatest, key)};
  });
  range = selector.Unite(range);
  for (int slot = k + get_thread_local_1d_id(); slot < MaxK; slot += Layout::kThreads) {
    scratch.winners[slot] = {T{}, -1};
  }
  if (k > 0) {
    constexpr int kCapacity = BlockTopkScratch<T, MaxK>::kCapacity;
    bool fits = length <= kCapacity;
    selector.Begin({range.least, UINT32_MAX}, length - 1, range.greatest, true);
    const int count =
        selector.Select(scratch.lists[0], k, kCapacity, kCapacity, fits, [&](const auto& visit) {
          for_each_present([&](T /*value*/, Key key, int position) {
            CandidateBatch<Key, 1> batch;
            batch.Set(0, Vector<Key, 1>{key}, position, true);
            visit(batch);
          });
        });
    const Candidate<Key>* sorted = block_sort(scratch.lists[0], scratch.lists[1], count);
    // Keys lose the sign of a zero, so each winner's own thread finds its slot and writes it.
    for_each_present([&](T value, Key key, int position) {
      const Candidate<Key> mine{key, static_cast<std::uint32_t>(position)};
      if (sorted[k - 1].Beats(mine)) return;
      // A bisection for the first that doesn't beat it.
      const int slot =
          detail::merge_split(k, k, k, [&](int i, int /*j*/) { return !sorted[i].Beats(mine); });
      scratch.winners[slot] = {value, position};
    });
  }
  block_sync_lds();
  return scratch.winners;
}

}  // namespace wavekit::inline WAVEKIT_ABI
