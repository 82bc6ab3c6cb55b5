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
  using State = decltype(std::declval<R>().template Start<kTileVector>());

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const long_index_t block = first_block + get_block_1d_id();
    const long_index_t part = plan.tile_count.Divide(block);
    const Slice outputs = plan.outputs[block - part * plan.tile_count.Divisor()];
    const Slice steps = plan.parts.StepsOf(part);
    const long_index_t row_address = addresses.across(outputs.first)[0];
    const int columns = plan.threads.columns.Divisor();
    const int lanes = plan.threads.lanes;
    const int lane = plan.threads.columns.Divide(get_thread_local_1d_id());
    const int column = get_thread_local_1d_id() - lane * columns;
    const bool active = column < outputs.count && lane < lanes;
    wait_for_previous_kernel();
    allow_next_kernel();

    State state = reducer.template Start<kTileVector>();
    long_index_t end = 0;
    int offset = 0;
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < steps.count; ++i) {
      const Slice step = plan.parts.steps[steps.first + i];
      if (i > 0) block_sync_lds();
      const Value* tile = Stage(row_address + addresses.along(step.first)[0], outputs, step);
      if (plan.outputs.Size() > columns) return FinishWholeRows(tile, outputs, step.count);
      if (active)
        FoldRow(state, tile + plan.output_offsets(column), lane, lanes, step.count, offset);
      offset += step.count;
      end = step.first + step.count;
    }
    const Partial partial =
        shared_reduce(reducer.Close(state, end - offset, lanes), reducer, lane, lanes,
                      shared_memory<Partial>() + get_thread_local_1d_id(), columns);
    if (active && lane == 0) results.Put(part, outputs.first + column, partial);
  }

  WAVEKIT_DEVICE const Value* Stage(long_index_t address, const Slice& outputs,
                                    const Slice& step) const {
    Value* tile = shared_memory<Value>(plan.tile_offset) + staging_offset(source, address);
    const FastDivisor32& run = plan.element_offsets.inner;
    const int length = plan.output_offsets(outputs.count - 1) +
                       (plan.one_piece ? plan.element_offsets(step.count - 1) + 1 : run.Divisor());
    stage_pieces(source, addresses.span, plan.pieces, address,
                 plan.one_piece ? 1 : run.Divide(step.count), length, tile);
    finish_staging();
    return tile;
  }

  // For a tile with more rows than there are threads. The plan has made it the only step.
  WAVEKIT_DEVICE void FinishWholeRows(const Value* tile, const Slice& outputs, int length) const {
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < outputs.count; i += get_block_size()) {
      State state = reducer.template Start<kTileVector>();
      FoldRow(state, tile + plan.output_offsets(i), 0, 1, length, 0);
      results.finish(outputs.first + i, reducer.Close(state, 0, 1));
    }
  }

  WAVEKIT_DEVICE void FoldRow(State& state, const Value* row, int lane, int lanes, int length,
                              int offset) const {
    const TileOffsets& offsets = plan.element_offsets;
    const bool even = offsets.jump == 0;
    const int spacing = lanes * offsets.stride;
    const int whole_end = even ? length - (kTileVector - 1) * lanes : 0;
    const Value* next = row + lane * offsets.stride;
    Vector<Input, kTileVector> values{};
    int at = lane;
    WAVEKIT_NO_UNROLL
    for (; at < whole_end; at += kTileVector * lanes) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kTileVector; ++i, next += spacing) {
        values.Set(i, type_convert<Input>(*next));
      }
      reducer.Fold(state, values, offset + at);
    }
    WAVEKIT_NO_UNROLL
    for (; at < length; at += kTileVector * lanes) {
      Array<int, kTileVector> places{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kTileVector; ++i) places[i] = (at + i * lanes) * offsets.stride;
      if (!even) {
        WAVEKIT_UNROLL
        for (int i = 0; i < kTileVector; ++i) places[i] = offsets(at + i * lanes);
      }
      WAVEKIT_UNROLL
      for (int i = 0; i < kTileVector; ++i) {
        const bool present = i == 0 || at + i * lanes < length;
        values.Set(i, present ? type_convert<Input>(row[places[i]]) : reducer.Neutral());
      }
      reducer.Fold(state, values, offset + at);
    }
  }

  S source;
  R reducer;
  TilesPlan plan;
  RowAddresses addresses;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
