// A block stages tiles in shared memory, where its threads can read rows of any shape.
#pragma once

#include <cstdint>

#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/ops/reduce/reducer.hpp"
#include "wavekit/ops/reduce/tiles_plan.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, Reducer R, class Out>
struct ReduceTilesKernel {
  using Value = S::value_type;
  using Input = R::Input;
  using Partial = R::Partial;
  static constexpr int kLongFold = sizeof(Value) < 8 ? kTileFold : kShortTileFold;
  using State = decltype(std::declval<R>().template Start<kLongFold>());

  struct Tile {
    int start;   // in shared memory
    int offset;  // of its first position in the part
    int length;  // of each row
  };

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const long_index_t block = first_block + get_block_1d_id();
    const long_index_t part = plan.tile_count.Divide(block);
    const OutputRange outputs = plan.outputs[block - part * plan.tile_count.Divisor()];
    PartCursor cursor{plan.parts, along, results.rows(outputs.first)[0], part};
    const int last_row = Pinned(plan.output_offsets(outputs.count - 1));
    const auto [column, lane] = plan.threads.PlaceOf(get_thread_local_1d_id());
    const bool active = column < outputs.count && lane < plan.threads.lanes;
    const int row = Pinned(plan.output_offsets(column));
    const int first = Pinned(active ? lane * plan.walk.lane_step : plan.step_length);
    wait_for_previous_kernel();
    allow_next_kernel();

    // Each round starts to stage one tile, and folds the one before it.
    State state = reducer.template Start<kLongFold>();
    Tile tile{};
    int buffer = 0;
    do {
      Tile next{};
      if (!cursor.IsDone()) next = Stage(cursor, last_row, buffer);
      platform::end_group_of_copies();
      buffer = plan.buffer_size - buffer;
      if (tile.length > 0) {
        platform::wait_for_earlier_copies();
        block_sync_lds();
        if (plan.outputs.Size() > get_block_size()) return FinishShortRows(tile, outputs);
        FoldRow(state, tile, row, first);
        block_sync_lds();
      }
      tile = next;
    } while (tile.length > 0);

    // The partial results take the place of the tiles.
    const int columns = plan.threads.columns.Divisor();
    const Partial partial = shared_reduce(
        reducer.Close(state, cursor.First(), plan.walk.spacing), reducer, lane, plan.threads.lanes,
        shared_memory<Partial>() + (lane * columns + column), columns);
    if (active && lane == 0) results.Put(part, outputs.first + column, partial);
  }

  // Keeps a value in a register, which the compiler would otherwise work out for each tile.
  WAVEKIT_DEVICE static int Pinned(int value) {
    auto word = static_cast<std::uint32_t>(value);
    platform::forget_value(word);
    return static_cast<int>(word);
  }

  WAVEKIT_DEVICE Tile Stage(PartCursor& cursor, int last_row, int buffer) const {
    const int offset = cursor.Offset();
    const auto [address, length] = cursor.Take(plan.step_length, plan.step_stride);
    const int start = buffer + staging_offset(source, address);
    const FastDivisor32& run = plan.element_offsets.inner;
    stage_pieces(source, span, plan.pieces, address, plan.one_piece ? 1 : run.Divide(length),
                 last_row + (plan.one_piece ? plan.element_offsets(length - 1) + 1 : run.Divisor()),
                 shared_memory<Value>() + start);
    return {start, offset, length};
  }

  WAVEKIT_DEVICE void FoldRow(State& state, const Tile& tile, int row, int first) const {
    const RowWalk& walk = plan.walk;
    WAVEKIT_NO_UNROLL
    for (int at = first; at < tile.length; at += walk.hop) {
      const Value* next = shared_memory<Value>() + (tile.start + row + plan.element_offsets(at));
      FoldStretch(state, next, tile.offset + at,
                  tile.offset + math::min(at + walk.stretch, tile.length));
    }
  }

  // Folds the lane's positions from `at` to `end`, the first of which is at `next`.
  WAVEKIT_DEVICE void FoldStretch(State& state, const Value* next, int at, int end) const {
    const int spacing = plan.walk.spacing;
    const int stride = plan.walk.stride;
    Vector<Input, kLongFold> values{};
    WAVEKIT_NO_UNROLL
    for (const int limit = end - (kLongFold - 1) * spacing; at < limit; at += kLongFold * spacing) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kLongFold; ++i, next += stride) values.Set(i, type_convert<Input>(*next));
      reducer.Fold(state, values, at);
    }
    if (at >= end) return;
    WAVEKIT_UNROLL
    for (int i = 0; i < kLongFold; ++i, next += stride) {
      const bool present = i == 0 || (i < kLongFold - 1 && i * spacing < end - at);
      values.Set(i, present ? type_convert<Input>(*next) : reducer.Neutral());
    }
    reducer.Fold(state, values, at);
  }

  // For a tile with more rows than there are threads, which holds all of each. A thread takes a
  // few at once, since one alone is mostly latency and bookkeeping.
  WAVEKIT_DEVICE void FinishShortRows(const Tile& tile, const OutputRange& outputs) const {
    constexpr int kRows = sizeof(Value) < 8 ? kShortRowBatch : kShortRowBatch / 2;
    const int threads = get_block_size();
    Offsets<3> addresses{};
    Offsets<3> steps{};
    WAVEKIT_UNROLL
    for (int tensor = 1; tensor < 3; ++tensor) {
      addresses[tensor] = (outputs.first + get_thread_local_1d_id()) * plan.output_steps[tensor];
      steps[tensor] = threads * plan.output_steps[tensor];
    }
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < outputs.count; i += kRows * threads) {
      Array<int, kRows> rows{};
      Array<decltype(reducer.template Start<kShortTileFold>()), kRows> states;
      WAVEKIT_UNROLL
      for (int j = 0; j < kRows; ++j) {
        rows[j] = tile.start + plan.output_offsets(math::min(i + j * threads, outputs.count - 1));
        states[j] = reducer.template Start<kShortTileFold>();
      }
      FoldShortRows(states, rows);
      WAVEKIT_UNROLL
      for (int j = 0; j < kRows; ++j) {
        if (i + j * threads >= outputs.count) break;
        const long_index_t output = outputs.first + (i + j * threads);
        results.finish(output, addresses, reducer.Close(states[j], 0, 1));
        WAVEKIT_UNROLL
        for (int tensor = 1; tensor < 3; ++tensor) addresses[tensor] += steps[tensor];
      }
    }
  }

  template <class ShortState, int Rows>
  WAVEKIT_DEVICE void FoldShortRows(Array<ShortState, Rows>& states,
                                    const Array<int, Rows>& rows) const {
    int at = 0;
    WAVEKIT_NO_UNROLL
    do {
      Array<Vector<Input, kShortTileFold>, Rows> values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kShortTileFold; ++i) {
        const Value* const element = shared_memory<Value>() + plan.short_row[at + i];
        const bool present = i == 0 || at + i < plan.step_length;
        WAVEKIT_UNROLL
        for (int j = 0; j < Rows; ++j) {
          const Input value = type_convert<Input>(element[rows[j]]);
          values[j].Set(i, present ? value : reducer.Neutral());
        }
      }
      WAVEKIT_UNROLL
      for (int j = 0; j < Rows; ++j) reducer.Fold(states[j], values[j], at);
      at += kShortTileFold;
    } while (at < plan.step_length);
  }

  S source;
  R reducer;
  AddressRange span;
  ReduceTilesPlan plan;
  Out results;
  OffsetMap<1> along;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
