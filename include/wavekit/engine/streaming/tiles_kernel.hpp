// A block stages tiles in shared memory, where its threads can read rows of any shape.
//
// A row's lanes take turns by position. Where one lane's elements aren't evenly spaced, a table in
// shared memory has the places of each of its folds.
#pragma once

#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/engine/streaming/staged_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, StreamingOperation Op, class Out>
struct ReduceTilesKernel {
  static constexpr int kMaxThreads = kMaxTileBlock;
  static constexpr int kMinBlocks = 4;
  using Input = Op::Input;
  using State = Op::State;
  static constexpr int kFold = sizeof(Input) < 8 ? kTileFold : kTileFold / 2;
  using Accumulator = decltype(std::declval<Op>().template Start<kFold>());
  using Places = Vector<TilePlace, kFold>;

  // A tile's positions within the split.
  struct Stretch {
    int offset;
    int length;
  };

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const auto [split, tile_number] =
        results.SplitAndTile(first_block + get_block_1d_id(), Plan().tile_count);
    const TileRange outputs = Plan().outputs.At(tile_number, results.extent.rows);
    SplitCursor cursor{Plan().splits, results.layout->along,
                       in_lane_registers(results.AddressOf(outputs.first)), split};
    const TileStager stager{source, Plan(), results.extent.valid[0], outputs.count};
    wait_for_previous_kernel();
    allow_next_kernel();

    const auto take = [&] { return cursor.Take(Plan().step_length, Plan().step_stride); };
    StagedTile tile = stager.Start(take(), 0);
    platform::end_group_of_copies();

    const auto [column, lane] = Plan().threads.CoordinateOf(get_thread_local_1d_id());
    const bool active = column < outputs.count && lane < Plan().threads.Lanes();
    const bool even = Plan().lane_pitch > 0;
    if (!even && lane < Plan().threads.Lanes()) Tabulate(column, lane);
    const int row = in_lane_registers(Plan().row_offsets(column)[0] +
                                      (even ? Plan().element_offsets(lane)[0] : 0));
    const int first = in_lane_registers(active ? lane : Plan().step_length);

    // Each round starts to stage the next tile, and then folds this one.
    Accumulator accumulator = op.template Start<kFold>();
    for (int buffer = Plan().buffer_bytes; tile.length > 0; buffer = Plan().buffer_bytes - buffer) {
      const Stretch stretch{cursor.Offset() - tile.length, tile.length};
      const StagedTile next = cursor.IsDone() ? StagedTile{} : stager.Start(take(), buffer);
      platform::end_group_of_copies();
      platform::wait_for_earlier_copies();
      stager.Finish(tile);
      if (even) {
        FoldEvenly(accumulator, stretch, tile.start + row, first);
      } else {
        FoldByTable(accumulator, stretch, tile.start + row, first);
      }
      block_sync_lds();
      tile = next;
    }

    // The partial results take the place of the tiles.
    const int columns = Plan().threads.Groups();
    const State state = shared_reduce(op.Close(accumulator, cursor.First(), Plan().threads.Lanes()),
                                      merge_operator(op), lane, Plan().threads.Lanes(),
                                      shared_memory<State>() + (lane * columns + column), columns);
    if (active && lane == 0) results.Put(split, outputs.first + column, state);
  }

  WAVEKIT_DEVICE void Tabulate(int column, int lane) const {
    const int lanes = Plan().threads.Lanes();
    WAVEKIT_NO_UNROLL
    for (int skipped = column * lanes; skipped * kFold + lane < Plan().step_length;
         skipped += Plan().threads.Groups() * lanes) {
      Places places{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kFold; ++i) {
        const int position = skipped * kFold + lane + i * lanes;
        places.Set(i, static_cast<TilePlace>(Plan().element_offsets(position)[0]));
      }
      shared_memory<Places>(Plan().table_at)[skipped + lane] = places;
    }
  }

  WAVEKIT_DEVICE void FoldByTable(Accumulator& accumulator, const Stretch& tile, int row,
                                  int first) const {
    const int lanes = Plan().threads.Lanes();
    const Places* table = shared_memory<Places>(Plan().table_at) + first;
    WAVEKIT_NO_UNROLL
    for (int at = first; at < tile.length; at += kFold * lanes, table += lanes) {
      const Places places = *table;
      Fold(accumulator, tile, at, [&](int i) { return row + places[i]; });
    }
  }

  WAVEKIT_DEVICE void FoldEvenly(Accumulator& accumulator, const Stretch& tile, int place,
                                 int first) const {
    WAVEKIT_NO_UNROLL
    for (int at = first; at < tile.length; at += kFold * Plan().threads.Lanes()) {
      Fold(accumulator, tile, at, [&](int i) { return place + i * Plan().lane_pitch; });
      place += kFold * Plan().lane_pitch;
    }
  }

  // The lane's next few elements from position `at` on, as far as the tile has them.
  template <class PlaceOf>
  WAVEKIT_DEVICE void Fold(Accumulator& accumulator, const Stretch& tile, int at,
                           const PlaceOf& place_of) const {
    const int lanes = Plan().threads.Lanes();
    Vector<Input, kFold> values{};
    if (at + (kFold - 1) * lanes < tile.length) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kFold; ++i) values.Set(i, read_tile<Input>(source, place_of(i)));
    } else {
      WAVEKIT_UNROLL
      for (int i = 0; i < kFold; ++i) {
        const bool present = i == 0 || (i < kFold - 1 && i * lanes < tile.length - at);
        values.Set(i, present ? read_tile<Input>(source, place_of(i)) : op.Neutral());
      }
    }
    op.Fold(accumulator, values, tile.offset + at);
  }

  WAVEKIT_DEVICE const ReduceTilesPlan& Plan() const { return results.layout->plan; }

  S source;
  Op op;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
