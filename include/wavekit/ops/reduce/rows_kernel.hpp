// A group of lanes reduces one part of one row, straight from memory.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/ops/reduce/reducer.hpp"
#include "wavekit/ops/reduce/rows_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, Reducer R, class Out>
struct ReduceRowsKernel {
  static constexpr int kWidth = kVectorWidth<S>;
  using Input = R::Input;
  using Partial = R::Partial;
  using State = decltype(std::declval<R>().template Start<kWidth>());

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const int lanes = 1 << plan.lane_bits;
    const int lane = get_thread_local_1d_id() & (lanes - 1);
    const long_index_t group =
        (first_block + get_block_1d_id()) * (get_block_size() >> plan.lane_bits) +
        (get_thread_local_1d_id() >> plan.lane_bits);
    const long_index_t part = group < plan.row_count.Divisor() ? 0 : plan.row_count.Divide(group);
    const long_index_t row = group - part * plan.row_count.Divisor();
    PartCursor cursor{plan.parts, along, results.rows(row)[0], part};
    wait_for_previous_kernel();
    allow_next_kernel();

    State state = reducer.template Start<kWidth>();
    while (!cursor.IsDone()) {
      const int offset = cursor.Offset();
      const auto [address, length] = cursor.TakeSegment();
      FoldSegment(state, address, length, offset, lane);
    }

    Partial partial = lanes_reduce(reducer.Close(state, cursor.First(), 1), Commutative{reducer},
                                   math::min(lanes, kWaveSize));
    if (lanes > kWaveSize) {
      const int waves = lanes / kWaveSize;
      partial = shared_reduce(partial, reducer, get_lane_id() == 0 ? lane / kWaveSize : waves,
                              waves, shared_memory<Partial>() + get_warp_local_1d_id(), 1);
    }
    if (lane == 0 && part < plan.parts.count) results.Put(part, row, partial);
  }

  // Lanes take the aligned vectors that cover the segment. `at` counts from its first element.
  WAVEKIT_DEVICE void FoldSegment(State& state, long_index_t address, int length, int offset,
                                  int lane) const {
    const int spacing = plan.spacing;
    const bool contiguous = plan.stride == 1;
    const bool inside = span.HoldsVectors<S>(address, length);
    int at = lane * kWidth - (contiguous ? misalignment<kWidth>(source, address) : 0);
    while (at < length) {
      // The vectors that start before `limit` may be loaded whole.
      const int limit = inside ? length : length - (kWidth - 1);
      if (!contiguous || at >= limit || (!inside && at < 0)) {
        reducer.Fold(state, Gather(address, at, length), offset + at);
        at += spacing;
        continue;
      }
      const int count = math::min(
          static_cast<int>(static_cast<unsigned>(limit - 1 - at) / kWidth >> plan.lane_bits) + 1,
          kReduceBatch);
      VectorBatch<S, kWidth, kReduceBatch>{source, address + at, spacing, count}.ForEach(
          [&](int i, const auto& values) {
            const int first = at + i * spacing;
            reducer.Fold(state, Trim(type_convert<Input>(values), first, length), offset + first);
          });
      at += count * spacing;
    }
  }

  // Pads over the neighbours that a vector brought along.
  WAVEKIT_DEVICE Vector<Input, kWidth> Trim(Vector<Input, kWidth> values, int at,
                                            int length) const {
    if (at < 0 || at + kWidth > length) {
      const unsigned own = ~0U << math::max(-at, 0) & ~(~0U << math::min(length - at, kWidth));
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) {
        values.Set(i, (own >> i & 1) != 0 ? values[i] : reducer.Neutral());
      }
    }
    return values;
  }

  WAVEKIT_DEVICE Vector<Input, kWidth> Gather(long_index_t address, int at, int length) const {
    Vector<Input, kWidth> values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      values.Set(i, static_cast<unsigned>(at + i) < static_cast<unsigned>(length)
                        ? type_convert<Input>(load_one(source, address + (at + i) * plan.stride))
                        : reducer.Neutral());
    }
    return values;
  }

  S source;
  R reducer;
  AddressRange span;
  ReduceRowsPlan plan;
  Out results;
  OffsetMap<1> along;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
