// A group of lanes reduces one split of one row, straight from memory.
#pragma once

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/shared_reduce.hpp"
#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/engine/streaming/rows_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, StreamingOperation Op, class Out>
struct ReduceRowsKernel {
  static constexpr int kWidth = kVectorWidth<S>;
  using Input = Op::Input;
  using State = Op::State;
  using Accumulator = decltype(std::declval<Op>().template Start<kWidth>());

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const int lanes = 1 << Plan().lane_bits;
    const int lane = get_thread_local_1d_id() & (lanes - 1);
    const long_index_t group =
        (first_block + get_block_1d_id()) * (get_block_size() >> Plan().lane_bits) +
        (get_thread_local_1d_id() >> Plan().lane_bits);
    const auto [split, number] = results.SplitAndTile(group, Plan().row_count);
    const bool has_row = number < results.extent.rows && split < Plan().splits.count;
    const long_index_t row = has_row ? number : 0;
    SplitCursor cursor{Plan().splits, results.layout->along, results.AddressOf(row),
                       has_row ? split : Plan().splits.count};
    wait_for_previous_kernel();
    allow_next_kernel();

    Accumulator accumulator = op.template Start<kWidth>();
    while (!cursor.IsDone()) {
      const int offset = cursor.Offset();
      const auto [address, length] = cursor.TakeSegment();
      FoldSegment(accumulator, address, length, offset, lane);
    }

    State state = lanes_reduce(op.Close(accumulator, cursor.First(), 1),
                               Commutative{merge_operator(op)}, math::min(lanes, kWaveSize));
    if (lanes > kWaveSize) {
      const int waves = lanes / kWaveSize;
      state =
          shared_reduce(state, merge_operator(op), get_lane_id() == 0 ? lane / kWaveSize : waves,
                        waves, shared_memory<State>() + get_warp_local_1d_id(), 1);
    }
    if (lane == 0 && has_row) results.Put(split, row, state);
  }

  // Lanes take the aligned vectors that cover the segment. `at` counts from its first element.
  WAVEKIT_DEVICE void FoldSegment(Accumulator& accumulator, long_index_t address, int length,
                                  int offset, int lane) const {
    const int spacing = Plan().spacing;
    const bool contiguous = Plan().stride == 1;
    const bool inside = results.extent.valid[0].Shrunk(kWidth, kWidth).Holds(address, length);
    int at = lane * kWidth - (contiguous ? misalignment<kWidth>(source, address) : 0);
    while (at < length) {
      // The vectors that start before `limit` may be loaded whole.
      const int limit = inside ? length : length - (kWidth - 1);
      if (!contiguous || at >= limit || (!inside && at < 0)) {
        op.Fold(accumulator, Gather(address, at, length), offset + at);
        at += spacing;
        continue;
      }
      const int count = math::min(
          static_cast<int>(static_cast<unsigned>(limit - 1 - at) / kWidth >> Plan().lane_bits) + 1,
          kReduceBatch);
      VectorBatch<S, kWidth, kReduceBatch>{source, address + at, spacing, count}.ForEach(
          [&](int i, const auto& values) {
            const int first = at + i * spacing;
            op.Fold(accumulator, Trim(type_convert<Input>(values), first, length), offset + first);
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
        values.Set(i, (own >> i & 1) != 0 ? values[i] : op.Neutral());
      }
    }
    return values;
  }

  WAVEKIT_DEVICE Vector<Input, kWidth> Gather(long_index_t address, int at, int length) const {
    Vector<Input, kWidth> values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      values.Set(i, static_cast<unsigned>(at + i) < static_cast<unsigned>(length)
                        ? type_convert<Input>(load_one(source, address + (at + i) * Plan().stride))
                        : op.Neutral());
    }
    return values;
  }

  WAVEKIT_DEVICE const ReduceRowsPlan& Plan() const { return results.layout->plan; }

  S source;
  Op op;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
