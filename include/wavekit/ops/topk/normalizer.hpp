// The softmax state by which a block scores a row's winners.
#pragma once

#include "wavekit/ops/topk/summary.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The state of a whole row, or of its winners, in every thread of a block. `summarized` says
// that the row's vectors are in `state` or in the summary's states already.
template <class Rows, class WinnerKey>
WAVEKIT_DEVICE Rows::State block_normalizer(const Rows& rows, long_index_t row_id,
                                            const TopkRow& row, const SummaryOf<Rows>& summary,
                                            bool summarized,
                                            RunningState<typename Rows::Scoring>& state,
                                            const WinnerKey& winner_key,
                                            BlockScratch<typename Rows::State>& scratch) {
  const int thread = get_thread_local_1d_id();
  if (rows.NormalizesOverRow()) {
    const auto split = rows.template Split<long_index_t>(row);
    const long_index_t left_out = summarized ? split.edge_count : row.length;
    for (long_index_t i = thread; i < left_out; i += get_block_size()) {
      const long_index_t position = summarized ? split.EdgePosition(static_cast<int>(i)) : i;
      state.Include(Vector<typename Rows::Value, 1>{rows.At(row, position)});
      state.Step();
    }
    for (long_index_t i = thread; i < summary.states_per_row; i += get_block_size()) {
      state.Merge(summary.states[row_id * summary.states_per_row + i]);
      state.Step();
    }
  } else {
    for (long_index_t i = thread; i < row.wanted; i += get_block_size()) {
      state.Include(Vector<typename Rows::Value, 1>{rows.order.ValueOf(winner_key(i))});
      state.Step();
    }
  }
  return block_reduce_once(state.Total(), rows.scoring.softmax, Rows::State::Empty(), scratch);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
