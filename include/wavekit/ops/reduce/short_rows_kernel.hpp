// A block stages one tile, which holds all of each row, and more rows than it has threads.
#pragma once

#include "wavekit/ops/reduce/reducer.hpp"
#include "wavekit/ops/reduce/results.hpp"
#include "wavekit/ops/reduce/staged_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, Reducer R, class Out>
struct ReduceShortRowsKernel {
  static constexpr int kMaxThreads = kMaxTileBlock;
  static constexpr int kMinBlocks = 4;
  using Input = R::Input;
  using Partial = R::Partial;
  static constexpr int kFold = 4;
  // A thread takes a few rows at once, since one alone is mostly latency and bookkeeping.
  static constexpr int kRows = sizeof(Input) < 8 ? kShortRowBatch : kShortRowBatch / 2;
  static constexpr int kBatchedRows = kRows * kRowSpacing;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const OutputRange outputs = plan.outputs[first_block + get_block_1d_id()];
    const long_index_t address = results.rows(outputs.first)[0];
    const TileStager stager{source, plan, may_overhang, outputs.count};
    wait_for_previous_kernel();
    allow_next_kernel();

    const StagedTile tile = stager.Start({address, plan.step_length}, 0);
    platform::wait_for_copies();
    stager.Finish(tile);
    const bool batches = plan.outputs_are_packed && is_plain(results.finish);
    const int batched = batches ? outputs.count / kBatchedRows * kBatchedRows : 0;
    if (plan.step_length < kFoldsSinglyUnder<R>) {
      if constexpr (kFoldsSinglyUnder<R> > 0) FinishBatches<1>(tile, outputs.first, batched);
    } else {
      FinishBatches<kFold>(tile, outputs.first, batched);
    }
    WAVEKIT_NO_UNROLL
    for (int i = batched + get_thread_local_1d_id(); i < outputs.count; i += get_block_size()) {
      results.Put(0, outputs.first + i, Reduce<1, kFold>(tile, i)[0]);
    }
  }

  template <int Fold>
  WAVEKIT_DEVICE void FinishBatches(const StagedTile& tile, long_index_t first_output,
                                    int end) const {
    const int thread = get_thread_local_1d_id();
    WAVEKIT_NO_UNROLL
    for (int i = thread + (thread & -kRowSpacing) * (kRows - 1); i < end;
         i += kRows * get_block_size()) {
      const Array<Partial, kRows> partials = Reduce<kRows, Fold>(tile, i);
      WAVEKIT_UNROLL
      for (int j = 0; j < kRows; ++j) {
        finish_plainly(results.finish, first_output + i + j * kRowSpacing, partials[j]);
      }
    }
  }

  template <int Rows, int Fold>
  WAVEKIT_DEVICE Array<Partial, Rows> Reduce(const StagedTile& tile, int first) const {
    Array<int, Rows> rows{};
    Array<decltype(reducer.template Start<Fold>()), Rows> states;
    WAVEKIT_UNROLL
    for (int j = 0; j < Rows; ++j) {
      rows[j] = tile.start + plan.row_offsets(first + j * kRowSpacing);
      states[j] = reducer.template Start<Fold>();
    }
    int at = 0;
    WAVEKIT_NO_UNROLL
    do {
      Array<Vector<Input, Fold>, Rows> values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Fold; ++i) {
        const bool present = i == 0 || at + i < plan.step_length;
        const int place = plan.short_row[at + i];
        WAVEKIT_UNROLL
        for (int j = 0; j < Rows; ++j) {
          values[j].Set(i, present ? read_tile<Input>(source, rows[j] + place) : reducer.Neutral());
        }
      }
      WAVEKIT_UNROLL
      for (int j = 0; j < Rows; ++j) reducer.Fold(states[j], values[j], at);
      at += Fold;
    } while (at < plan.step_length);
    Array<Partial, Rows> partials;
    WAVEKIT_UNROLL
    for (int j = 0; j < Rows; ++j) partials[j] = reducer.Close(states[j], 0, 1);
    return partials;
  }

  S source;
  R reducer;
  AddressRange may_overhang;
  ReduceTilesPlan plan;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
