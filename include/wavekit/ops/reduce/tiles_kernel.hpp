// A block stages tiles in shared memory, where its threads can read rows of any shape.
//
// A row's lanes take turns by position. Where one lane's elements aren't evenly spaced, a table in
// shared memory has the places of each of its folds.
#pragma once

#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/ops/reduce/reducer.hpp"
#include "wavekit/ops/reduce/staged_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, Reducer R, class Out>
struct ReduceTilesKernel {
  static constexpr int kMaxThreads = kMaxTileBlock;
  static constexpr int kMinBlocks = 4;
  using Input = R::Input;
  using Partial = R::Partial;
  static constexpr int kFold = sizeof(Input) < 8 ? kTileFold : kTileFold / 2;
  using State = decltype(std::declval<R>().template Start<kFold>());
  using Places = Vector<TilePlace, kFold>;

  // A tile's positions within the part.
  struct Stretch {
    int offset;
    int length;
  };

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const auto [part, tile_number] =
        plan.tile_count.DivideWithRemainder(first_block + get_block_1d_id());
    const OutputRange outputs = plan.outputs[tile_number];
    PartCursor cursor{plan.parts, along, pinned(results.rows(outputs.first)[0]), part};
    const TileStager stager{source, plan, may_overhang, outputs.count};
    wait_for_previous_kernel();
    allow_next_kernel();

    const auto take = [&] { return cursor.Take(plan.step_length, plan.step_stride); };
    StagedTile tile = stager.Start(take(), 0);
    platform::end_group_of_copies();

    const auto [column, lane] = plan.threads.PlaceOf(get_thread_local_1d_id());
    const bool active = column < outputs.count && lane < plan.threads.lanes;
    const bool even = plan.lane_pitch > 0;
    if (!even && lane < plan.threads.lanes) Tabulate(column, lane);
    const int row = pinned(plan.row_offsets(column) + (even ? plan.element_offsets(lane) : 0));
    const int first = pinned(active ? lane : plan.step_length);

    // Each round starts to stage the next tile, and then folds this one.
    State state = reducer.template Start<kFold>();
    for (int buffer = plan.buffer_bytes; tile.length > 0; buffer = plan.buffer_bytes - buffer) {
      const Stretch stretch{cursor.Offset() - tile.length, tile.length};
      const StagedTile next = cursor.IsDone() ? StagedTile{} : stager.Start(take(), buffer);
      platform::end_group_of_copies();
      platform::wait_for_earlier_copies();
      stager.Finish(tile);
      if (even) {
        FoldEvenly(state, stretch, tile.start + row, first);
      } else {
        FoldByTable(state, stretch, tile.start + row, first);
      }
      block_sync_lds();
      tile = next;
    }

    // The partial results take the place of the tiles.
    const int columns = plan.threads.columns.Divisor();
    const Partial partial = shared_reduce(
        reducer.Close(state, cursor.First(), plan.threads.lanes), reducer, lane, plan.threads.lanes,
        shared_memory<Partial>() + (lane * columns + column), columns);
    if (active && lane == 0) results.Put(part, outputs.first + column, partial);
  }

  WAVEKIT_DEVICE void Tabulate(int column, int lane) const {
    const int lanes = plan.threads.lanes;
    WAVEKIT_NO_UNROLL
    for (int skipped = column * lanes; skipped * kFold + lane < plan.step_length;
         skipped += plan.threads.columns.Divisor() * lanes) {
      Places places{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kFold; ++i) {
        const int position = skipped * kFold + lane + i * lanes;
        places.Set(i, static_cast<TilePlace>(plan.element_offsets(position)));
      }
      shared_memory<Places>(plan.table_at)[skipped + lane] = places;
    }
  }

  WAVEKIT_DEVICE void FoldByTable(State& state, const Stretch& tile, int row, int first) const {
    const int lanes = plan.threads.lanes;
    const Places* table = shared_memory<Places>(plan.table_at) + first;
    WAVEKIT_NO_UNROLL
    for (int at = first; at < tile.length; at += kFold * lanes, table += lanes) {
      const Places places = *table;
      Fold(state, tile, at, [&](int i) { return row + places[i]; });
    }
  }

  WAVEKIT_DEVICE void FoldEvenly(State& state, const Stretch& tile, int place, int first) const {
    WAVEKIT_NO_UNROLL
    for (int at = first; at < tile.length; at += kFold * plan.threads.lanes) {
      Fold(state, tile, at, [&](int i) { return place + i * plan.lane_pitch; });
      place += kFold * plan.lane_pitch;
    }
  }

  // The lane's next few elements from position `at` on, as far as the tile has them.
  template <class PlaceOf>
  WAVEKIT_DEVICE void Fold(State& state, const Stretch& tile, int at,
                           const PlaceOf& place_of) const {
    const int lanes = plan.threads.lanes;
    Vector<Input, kFold> values{};
    if (at + (kFold - 1) * lanes < tile.length) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kFold; ++i) values.Set(i, read_tile<Input>(source, place_of(i)));
    } else {
      WAVEKIT_UNROLL
      for (int i = 0; i < kFold; ++i) {
        const bool present = i == 0 || (i < kFold - 1 && i * lanes < tile.length - at);
        values.Set(i, present ? read_tile<Input>(source, place_of(i)) : reducer.Neutral());
      }
    }
    reducer.Fold(state, values, tile.offset + at);
  }

  S source;
  R reducer;
  AddressRange may_overhang;
  ReduceTilesPlan plan;
  Out results;
  OffsetMap<1> along;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
