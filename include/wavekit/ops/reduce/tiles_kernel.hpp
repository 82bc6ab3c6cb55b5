// A block stages tiles in shared memory, where its threads can read rows of any shape.
#pragma once

#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/ops/reduce/problem.hpp"
#include "wavekit/ops/reduce/reducer.hpp"
#include "wavekit/ops/reduce/tiles_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, Reducer R, class Out>
struct ReduceTilesKernel {
  using Value = S::value_type;
  using Input = R::Input;
  using Partial = R::Partial;
  // The elements that a thread folds at once, in long rows and in short ones.
  static constexpr int kLongFold = sizeof(Value) < 8 ? kTileFold : 4;
  static constexpr int kShortFold = 4;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const long_index_t block = first_block + get_block_1d_id();
    const long_index_t part = plan.tile_count.Divide(block);
    const Slice outputs = plan.outputs[block - part * plan.tile_count.Divisor()];
    const Slice steps = plan.parts.StepsOf(part);
    const long_index_t row_address = addresses.across(outputs.first)[0];
    const int width = plan.output_offsets(outputs.count - 1);
    const int columns = plan.threads.columns.Divisor();
    const int lane = plan.threads.columns.Divide(get_thread_local_1d_id());
    const int column = get_thread_local_1d_id() - lane * columns;
    const bool active = column < outputs.count && lane < plan.threads.lanes;
    const int row_offset = plan.output_offsets(column);

    // Each round starts to stage one step, and folds the one before it.
    auto state = reducer.template Start<kLongFold>();
    long_index_t first = 0;
    Tile tile{0, 0};
    int offset = 0;
    WAVEKIT_NO_UNROLL
    for (int i = 0;; ++i) {
      Tile next{0, 0};
      if (i < steps.count) {
        const Slice step = plan.parts.steps[steps.first + i];
        const long_index_t address = row_address + addresses.along(step.first)[0];
        if (i == 0) {
          first = step.first;
          wait_for_previous_kernel();
          allow_next_kernel();
        }
        next = Stage(address, width, step.count, (i & 1) * plan.buffer_size);
      }
      if (active) FoldRow<kLongFold>(state, tile.start + row_offset, lane, tile.length, offset);
      if (i == steps.count) break;
      finish_staging();
      offset += tile.length;
      tile = next;
      if (plan.outputs.Size() > columns) return FinishWholeRows(tile, outputs);
    }

    // The partial results take the place of the tiles.
    if (plan.threads.lanes > 1) block_sync_lds();
    const Partial partial = shared_reduce(
        reducer.Close(state, first, plan.walk.spacing), reducer, lane, plan.threads.lanes,
        shared_memory<Partial>() + get_thread_local_1d_id(), columns);
    if (active && lane == 0) results.Put(part, outputs.first + column, partial);
  }

  struct Tile {
    int start;   // in shared memory
    int length;  // of each row
  };

  // The last row starts `width` elements after the first.
  WAVEKIT_DEVICE Tile Stage(long_index_t address, int width, int length, int buffer) const {
    const Tile tile{buffer + staging_offset(source, address), length};
    const FastDivisor32& run = plan.element_offsets.inner;
    stage_pieces(source, addresses.span, plan.pieces, address,
                 plan.one_piece ? 1 : run.Divide(length),
                 width + (plan.one_piece ? plan.element_offsets(length - 1) + 1 : run.Divisor()),
                 shared_memory<Value>() + tile.start);
    return tile;
  }

  // For a tile with more rows than there are threads. The plan has made it the only step.
  WAVEKIT_DEVICE void FinishWholeRows(const Tile& tile, const Slice& outputs) const {
    const int length = math::min(plan.walk.stretch, tile.length);
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < outputs.count; i += get_block_size()) {
      const Value* next = shared_memory<Value>() + tile.start + plan.output_offsets(i);
      auto state = reducer.template Start<kShortFold>();
      int at = 0;
      do {
        FoldStretch<kShortFold>(state, next, at, at + length, 1);
        next += plan.walk.line_stride;
        at += length;
      } while (at < tile.length);
      results.Conclude(outputs.first + i, reducer.Close(state, 0, 1));
    }
  }

  template <int N, class State>
  WAVEKIT_DEVICE void FoldRow(State& state, int row, int lane, int length, int offset) const {
    const TileWalk& walk = plan.walk;
    WAVEKIT_NO_UNROLL
    for (int at = lane * walk.lane_step; at < length; at += walk.stretch * plan.threads.lanes) {
      FoldStretch<N>(state, shared_memory<Value>() + row + plan.element_offsets(at), offset + at,
                     offset + math::min(at + walk.stretch, length), walk.spacing);
    }
  }

  // Folds the positions from `at` to `end` that are `spacing` apart, starting at `next`.
  template <int N, class State>
  WAVEKIT_DEVICE void FoldStretch(State& state, const Value* next, int at, int end,
                                  int spacing) const {
    const int stride = plan.walk.stride;
    Vector<Input, N> values{};
    WAVEKIT_NO_UNROLL
    for (const int whole_end = end - (N - 1) * spacing; at < whole_end; at += N * spacing) {
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i, next += stride) values.Set(i, type_convert<Input>(*next));
      reducer.Fold(state, values, at);
    }
    if (at >= end) return;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      const bool present = i == 0 || (i < N - 1 && i * spacing < end - at);
      values.Set(i, present ? type_convert<Input>(next[i * stride]) : reducer.Neutral());
    }
    reducer.Fold(state, values, at);
  }

  S source;
  R reducer;
  ReduceTilesPlan plan;
  RowAddresses addresses;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
