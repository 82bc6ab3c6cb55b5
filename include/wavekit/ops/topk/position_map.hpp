// A repeatable order for unsorted winners, at far less than a sort's cost: a winner's slot is the
// number of bits set before its own, in a map of the row's positions.
#pragma once

#include <cstdint>

#include "wavekit/collective/scan.hpp"
#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/tensor/atomic.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct alignas(8) MapWord {
  std::uint32_t bits;  // one for each of 32 positions
  int before;          // the bits that are set in earlier words
};

// Maps the listed candidates that reach the bound. The whole block calls it together.
template <class Item>
WAVEKIT_DEVICE void map_positions(const Item* list, int count, const Item& bound,
                                  const TopkRow& row, MapWord* map, BlockScratch<int>& scratch) {
  const int thread = get_thread_local_1d_id();
  const int threads = get_block_size();
  const int words = static_cast<int>((row.length + 31) / 32);
  WAVEKIT_NO_UNROLL
  for (int word = thread; word < words; word += threads) map[word] = {};
  block_sync_lds();
  WAVEKIT_NO_UNROLL
  for (int i = thread; i < count; i += threads) {
    if (bound.Beats(list[i])) continue;
    atomic_add(&map[list[i].position / 32].bits, std::uint32_t{1} << list[i].position % 32);
  }
  block_sync_lds();
  const int share = (words + threads - 1) / threads;
  const int end = math::min((thread + 1) * share, words);
  int before = 0;
  WAVEKIT_NO_UNROLL
  for (int word = thread * share; word < end; ++word) before += platform::popcount(map[word].bits);
  before = block_prefix_sum(before, scratch).before;
  WAVEKIT_NO_UNROLL
  for (int word = thread * share; word < end; ++word) {
    map[word].before = before;
    before += platform::popcount(map[word].bits);
  }
  block_sync_lds();
}

WAVEKIT_DEVICE int slot_in_map(const MapWord* map, std::uint32_t position) {
  const MapWord word = map[position / 32];
  return word.before + platform::popcount(word.bits & ((std::uint32_t{1} << position % 32) - 1));
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
