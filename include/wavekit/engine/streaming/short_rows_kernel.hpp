// A block stages one tile, which holds all of each row, and more rows than it has threads.
#pragma once

#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/engine/streaming/results.hpp"
#include "wavekit/engine/streaming/staged_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, StreamingOperation Op, class Out>
struct ReduceShortRowsKernel {
  static constexpr int kMaxThreads = kMaxTileBlock;
  static constexpr int kMinBlocks = 4;
  using Input = Op::Input;
  using State = Op::State;
  static constexpr int kFold = 4;
  // A thread takes a few rows at once, since one alone is mostly latency and bookkeeping.
  static constexpr int kRows = sizeof(Input) < 8 ? kShortRowBatch : kShortRowBatch / 2;
  static constexpr int kBatchedRows = kRows * kRowSpacing;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const TileRange outputs =
        Plan().outputs.At(first_block + get_block_1d_id(), results.extent.rows);
    const long_index_t address = results.AddressOf(outputs.first);
    const TileStager stager{source, Plan(), results.extent.valid[0], outputs.count};
    wait_for_previous_kernel();
    allow_next_kernel();

    const StagedTile tile = stager.Start({address, Plan().step_length}, 0);
    platform::wait_for_copies();
    stager.Finish(tile);
    const bool batches = Plan().outputs_are_packed && is_plain(results.reporter);
    const int batched = batches ? outputs.count / kBatchedRows * kBatchedRows : 0;
    if (Plan().step_length < kFoldsSinglyUnder<Op>) {
      if constexpr (kFoldsSinglyUnder<Op> > 0) FinishBatches<1>(tile, outputs.first, batched);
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
      const Array<State, kRows> states = Reduce<kRows, Fold>(tile, i);
      WAVEKIT_UNROLL
      for (int j = 0; j < kRows; ++j) {
        results.PutPlainly(first_output + i + j * kRowSpacing, states[j]);
      }
    }
  }

  template <int Rows, int Fold>
  WAVEKIT_DEVICE Array<State, Rows> Reduce(const StagedTile& tile, int first) const {
    Array<int, Rows> rows{};
    Array<decltype(op.template Start<Fold>()), Rows> accumulators;
    WAVEKIT_UNROLL
    for (int j = 0; j < Rows; ++j) {
      rows[j] = tile.start + Plan().row_offsets(first + j * kRowSpacing)[0];
      accumulators[j] = op.template Start<Fold>();
    }
    int at = 0;
    WAVEKIT_NO_UNROLL
    do {
      Array<Vector<Input, Fold>, Rows> values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Fold; ++i) {
        const bool present = i == 0 || at + i < Plan().step_length;
        const int place = Plan().short_row[at + i];
        WAVEKIT_UNROLL
        for (int j = 0; j < Rows; ++j) {
          values[j].Set(i, present ? read_tile<Input>(source, rows[j] + place) : op.Neutral());
        }
      }
      WAVEKIT_UNROLL
      for (int j = 0; j < Rows; ++j) op.Fold(accumulators[j], values[j], at);
      at += Fold;
    } while (at < Plan().step_length);
    Array<State, Rows> states;
    WAVEKIT_UNROLL
    for (int j = 0; j < Rows; ++j) states[j] = op.Close(accumulators[j], 0, 1);
    return states;
  }

  WAVEKIT_DEVICE const ReduceTilesPlan& Plan() const { return results.layout->plan; }

  S source;
  Op op;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
