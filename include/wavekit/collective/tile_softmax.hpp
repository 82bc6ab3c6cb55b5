// Softmax over all the elements of a tile that a wave or a block holds, in place. Pad with -inf.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/softmax.hpp"
#include "wavekit/collective/tile.hpp"

namespace wavekit::inline WAVEKIT_ABI {

enum class SoftmaxResult : bool { kProbabilities, kLogarithms };

namespace detail {

// `combine(state, op)` merges the threads' states.
template <class T, class Layout, class Combine>
WAVEKIT_DEVICE void normalize_tile(Tile<T, Layout>& tile, SoftmaxResult result,
                                   const Combine& combine) {
  const SoftmaxOperator<T> op;
  auto state = SoftmaxState<T>::Empty();
  Layout::ForEachVector([&](auto number, auto /*first*/) {
    state.max = op.MaxKey(state.max, tile.GetVector(number));
  });
  state.sum = pairwise_sum<Layout::kPerThread>(
      [&](int i) { return op.Weight(tile.GetBuffer()[i], state.max); });
  state = combine(state, op);
  tile.ForEach([&](auto i) {
    tile(i) = result == SoftmaxResult::kLogarithms ? op.LogProbability(tile[i], state)
                                                   : op.Probability(tile[i], state);
  });
}

}  // namespace detail

// T is float or double, and the layout's threads are one wave.
template <class T, class Layout>
WAVEKIT_DEVICE void wave_softmax(Tile<T, Layout>& tile,
                                 SoftmaxResult result = SoftmaxResult::kProbabilities) {
  static_assert(Layout::kThreads == kWaveSize, "wave_softmax takes a tile of kWaveSize threads.");
  detail::normalize_tile(tile, result,
                         [](auto state, const auto& op) { return wave_reduce(state, op); });
}

// The layout's threads are the block, which is whole waves. `scratch` is free again on return.
template <class T, class Layout>
WAVEKIT_DEVICE void block_softmax(Tile<T, Layout>& tile, BlockScratch<SoftmaxState<T>>& scratch,
                                  SoftmaxResult result = SoftmaxResult::kProbabilities) {
  static_assert(Layout::kThreads % kWaveSize == 0, "block_softmax takes a tile of whole waves.");
  Layout::RequireThreads("block_softmax", false);
  detail::normalize_tile(tile, result, [&](auto state, const auto& op) {
    return block_reduce(state, op, SoftmaxState<T>::Empty(), scratch);
  });
}

}  // namespace wavekit::inline WAVEKIT_ABI
