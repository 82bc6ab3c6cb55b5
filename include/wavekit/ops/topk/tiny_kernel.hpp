// Rows of a few elements: a thread for each element counts those that beat it.
#pragma once

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/ops/topk/winners.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TinyTopkKernel {
  static constexpr int kMaxThreads = 256;

  // A key and a candidate for each thread.
  static constexpr int SharedBytes(int key_bytes) { return kMaxThreads * 3 * key_bytes; }

  template <class Rows, class Winners>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const Winners& winners) const {
    using Key = Rows::Key;
    const int thread = get_thread_local_1d_id();
    const int length = static_cast<int>(rows.Length());
    const auto [outer, inner] = fastest.DivideWithRemainder(thread);
    const int local_row = along_rows ? outer : inner;
    const int position = along_rows ? inner : outer;
    const long_index_t row_id = (first_block + get_block_1d_id()) * rows_per_block + local_row;
    const bool present = local_row < rows_per_block && position < length && row_id < rows.count;

    // Neighbouring threads use neighbouring entries, whichever way they run.
    const int step = along_rows ? 1 : rows_per_block;
    const int first = thread - position * step;
    Candidate<Key>* sorted = shared_memory<Candidate<Key>>();
    Key* keys = shared_memory<Key>(kMaxThreads * sizeof(Candidate<Key>));

    wait_for_previous_kernel();
    allow_next_kernel();
    const TopkRow row = present ? rows.Row(row_id) : TopkRow{};
    const int counted = static_cast<int>(row.length);
    Candidate<Key> mine{0, static_cast<std::uint32_t>(position)};
    if (position < counted) keys[thread] = mine.key = rows.KeyAt(row, position);
    block_sync_lds();
    if (position < counted) {
      int rank = 0;
      for (int other = 0; other < counted; ++other) {
        const Candidate<Key> theirs{keys[first + other * step], static_cast<std::uint32_t>(other)};
        rank += theirs.Beats(mine) ? 1 : 0;
      }
      sorted[first + rank * step] = mine;
    }
    block_sync_lds();

    if (!present || position >= rows.K()) return;
    const Offsets<3> start = winners.layout->starts(row_id);
    if (position >= counted) {
      winners.WriteUnused(rows, start, position);
      return;
    }
    RunningState state{rows.scoring};
    if constexpr (Rows::Scoring::kNormalizes) {
      const int included = rows.NormalizesOverRow() ? counted : static_cast<int>(row.wanted);
      for (int rank = 0; rank < included; ++rank) {
        state.Include(
            Vector<typename Rows::Value, 1>{rows.order.ValueOf(sorted[first + rank * step].key)});
      }
    }
    winners.Write(rows, row, start, position, sorted[thread].key, sorted[thread].position,
                  state.Total());
  }

  FastDivisor32 fastest;  // the row length if threads run along rows, else rows_per_block
  int rows_per_block;
  bool along_rows;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
