// A block reduces one split of a strip of columns, straight from memory.
//
// A thread takes an aligned vector of every few lines. Those lines are aligned alike, so it always
// gets the same columns. Any of them that lie outside the strip are reduced and then dropped.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/collective/piece_staging.hpp"
#include "wavekit/engine/streaming/columns_plan.hpp"
#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/platform/intrinsics.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S, StreamingOperation Op, class Out>
struct ReduceColumnsKernel {
  static constexpr int kWidth = column_width(kVectorWidth<S>);
  static constexpr int kMaxThreads = kMaxColumnBlock;
  static constexpr int kMinBlocks = 3;
  using Input = Op::Input;
  using State = Op::State;
  using Stored = Vector<typename S::stored_type, kWidth>;
  using Batch = Registers<Stored, kColumnBatch>;
  using Values = Vector<typename S::value_type, kWidth>;
  using Lines = Registers<Values, kColumnBatch>;
  using Accumulators = Array<decltype(std::declval<Op>().template Start<kColumnBatch>()), kWidth>;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const auto [split, strip_number] =
        results.SplitAndTile(first_block + get_block_1d_id(), Plan().strip_count);
    const TileRange strip = Plan().outputs.At(strip_number, results.extent.rows);
    const long_index_t corner = results.AddressOf(strip.first);
    const auto [vector, lane] = Plan().threads.CoordinateOf(get_thread_local_1d_id());
    const int column =
        vector * kWidth - misalignment<kWidth>(source, corner + lane * Plan().stride);
    const bool active = column < strip.count && lane < Plan().threads.Lanes();
    const long_index_t first = split * Plan().splits.split_length;
    const auto length =
        static_cast<int>(math::min(Plan().splits.row_length - first, Plan().splits.split_length));
    wait_for_previous_kernel();
    allow_next_kernel();

    Accumulators accumulators;
    WAVEKIT_UNROLL
    for (auto& accumulator : accumulators) accumulator = op.template Start<kColumnBatch>();
    if (active && lane < length) {
      FoldLines(accumulators, corner + (first + lane) * Plan().stride + column, lane, length);
    }

    State* const states = shared_memory<State>();
    WAVEKIT_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      if (!active || column + i < 0 || column + i >= strip.count) continue;
      states[lane * strip.count + column + i] =
          op.Close(accumulators[i], first, Plan().threads.Lanes());
    }
    block_sync_lds();
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < strip.count; i += get_block_size()) {
      State state = states[i];
      WAVEKIT_NO_UNROLL
      for (int other = 1; other < Plan().threads.Lanes(); ++other) {
        op.Merge(state, states[other * strip.count + i]);
      }
      results.Put(split, strip.first + i, state);
    }
  }

  // The lane's positions from `at` to `end`, the first of which is at `address`.
  WAVEKIT_DEVICE void FoldLines(Accumulators& accumulators, long_index_t address, int at,
                                int end) const {
    const int lanes = Plan().threads.Lanes();
    const long_index_t step = Plan().step;
    int lines = Plan().per_lane.Divide(end - at + lanes - 1);
    // Only the first and the last line can reach outside the tensor. Such a one goes alone.
    const int last_alone = IsInside(address + (lines - 1) * step) ? 0 : 1;
    while (lines > 0) {
      const bool inside = IsInside(address);
      const int count = inside ? math::min(lines - last_alone, 2 * kColumnBatch) : 1;
      if (!inside || !FoldByIndex(accumulators, address, count, at)) {
        FoldBatches(accumulators, source, address, count, at, inside,
                    [&](int line) { return address + line * step; });
      }
      address += count * step;
      at += count * lanes;
      lines -= count;
    }
  }

  // For a transform that takes the index: one division serves all the lines, if they allow it.
  WAVEKIT_DEVICE bool FoldByIndex([[maybe_unused]] Accumulators& accumulators,
                                  [[maybe_unused]] long_index_t address, [[maybe_unused]] int count,
                                  [[maybe_unused]] int at) const {
    if constexpr (S::kIsTransformed && !S::kIsDirect) {
      const auto indices =
          source.Order().template LineAt<kWidth, false>(address, Plan().step, count);
      if (source.IsFlat() && indices.exists) {
        FoldBatches(accumulators, DirectMemory{source.Data()}, address, count, at, true,
                    [&](int line) { return indices[line]; });
        return true;
      }
    }
    return false;
  }

  // Up to two batches of lines. `where_is(line)` gives what Decode needs to know of one.
  template <class Memory, class WhereIs>
  WAVEKIT_DEVICE void FoldBatches(Accumulators& accumulators, const Memory& memory,
                                  long_index_t address, int count, int at, bool inside,
                                  const WhereIs& where_is) const {
    const int rest = count - kColumnBatch;
    const Batch first = Fetch(memory, address, inside ? count : 0);
    const Batch second = Fetch(memory, address + kColumnBatch * Plan().step, rest);
    FoldBatch(accumulators, inside ? Decode(first, 0, count, where_is) : LoadInside(address), count,
              at);
    if (rest <= 0) return;
    FoldBatch(accumulators, Decode(second, kColumnBatch, rest, where_is), rest,
              at + kColumnBatch * Plan().threads.Lanes());
  }

  template <class Memory>
  WAVEKIT_DEVICE Batch Fetch(const Memory& memory, long_index_t address, int count) const {
    Batch batch;
    WAVEKIT_UNROLL
    for (int line = 0; line < kColumnBatch; ++line, address += Plan().step) {
      if (line < count) batch(line) = memory.template Read<kWidth>(address);
    }
    return batch;
  }

  template <class WhereIs>
  WAVEKIT_DEVICE Lines Decode(const Batch& batch, int first, int count,
                              const WhereIs& where_is) const {
    Lines lines;
    WAVEKIT_UNROLL
    for (int line = 0; line < kColumnBatch; ++line) {
      if (S::kIsTransformed && line >= count) continue;
      lines(line) = source.Decode(batch[line], where_is(first + line));
    }
    return lines;
  }

  WAVEKIT_DEVICE static Vector<Input, kColumnBatch> ColumnOf(const Lines& lines, int i) {
    Vector<Input, kColumnBatch> column{};
    if constexpr (std::is_same_v<Input, typename S::value_type> && sizeof(Input) == 2 &&
                  kWidth > 1) {
      WAVEKIT_UNROLL
      for (int pair = 0; pair < kColumnBatch / 2; ++pair) {
        const std::uint32_t low = lines[2 * pair].words[i / 2];
        const std::uint32_t high = lines[2 * pair + 1].words[i / 2];
        column.words[pair] = i % 2 == 0 ? platform::permute_bytes<0x5410>(low, high)
                                        : platform::permute_bytes<0x7632>(low, high);
      }
    } else {
      WAVEKIT_UNROLL
      for (int line = 0; line < kColumnBatch; ++line) {
        column.Set(line, type_convert<Input>(lines[line][i]));
      }
    }
    return column;
  }

  WAVEKIT_DEVICE void FoldBatch(Accumulators& accumulators, const Lines& lines, int count,
                                int at) const {
    WAVEKIT_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      Vector<Input, kColumnBatch> column = ColumnOf(lines, i);
      if (count < kColumnBatch) [[unlikely]] {
        WAVEKIT_UNROLL
        for (int line = 1; line < kColumnBatch; ++line) {
          column.Set(line, line < count ? column[line] : op.Neutral());
        }
      }
      op.Fold(accumulators[i], column, at);
    }
  }

  WAVEKIT_DEVICE bool IsInside(long_index_t address, int count = kWidth) const {
    return results.extent.valid[0].Holds(address, count);
  }

  // One line, whose vector straddles an end of the tensor.
  WAVEKIT_DEVICE Lines LoadInside(long_index_t address) const {
    Values values{};
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < kWidth; ++i) {
      if (!IsInside(address + i, 1)) continue;
      const auto value = load_one(source, address + i);
      WAVEKIT_UNROLL
      for (int j = 0; j < kWidth; ++j) values.Set(j, j == i ? value : values[j]);
    }
    Lines lines;
    lines(0) = values;
    return lines;
  }

  WAVEKIT_DEVICE const ReduceColumnsPlan& Plan() const { return results.layout->plan; }

  S source;
  Op op;
  Out results;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
