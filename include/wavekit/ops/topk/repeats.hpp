// Finds the indices that appear more than once in a row, whose gradients must be summed.
//
// A top-k never gives such indices, but a gradient's caller may. A slot finds its repeats by
// reading all k of its row. For a large k, a bitmap of the positions first shows which rows need
// that.
#pragma once

#include <cstddef>

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/engine/grid.hpp"
#include "wavekit/tensor/atomic.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct RepeatFinder {
  static constexpr int kMaxThreads = 256;
  // Up to this k, reading the row's indices costs less than the bitmap.
  static constexpr int kMaxSearchedK = 64;

  // Each row has a word that says whether it has repeats, and then a bit for each position.
  static constexpr long_index_t WordsPerRow(long_index_t length, long_index_t k) {
    return k > kMaxSearchedK ? 1 + math::integer_divide_ceil(length, 32) : 0;
  }

  static constexpr std::size_t ScratchBytes(long_index_t rows, long_index_t length,
                                            long_index_t k) {
    return rows * WordsPerRow(length, k) * sizeof(unsigned);
  }

  WAVEKIT_DEVICE bool MayRepeat(long_index_t row) const {
    return words_per_row == 0 || words[row * words_per_row] != 0;
  }

  // As a kernel, with a thread for each slot.
  template <class Slots>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Slots& slots) const {
    const long_index_t id =
        (first_block + get_block_1d_id()) * kMaxThreads + get_thread_local_1d_id();
    if (id >= count) return;
    const auto [row, slot] = k.DivideWithRemainder(id);
    const long_index_t position = slots.Position(slots.layout.starts(row), slot, length);
    if (position < 0) return;
    unsigned* of_row = words + row * words_per_row;
    const unsigned bit = 1U << (position % 32);
    if ((atomic_or(of_row + 1 + position / 32, bit) & bit) != 0) atomic_or(of_row, 1);
  }

  template <class Slots>
  void Run(Context& ctx, const Slots& slots) const {
    if (words_per_row == 0 || count == 0) return;
    ctx.FillBytes(words, 0, ScratchBytes(count / k.Divisor(), length, k.Divisor()));
    launch_blocks(ctx, *this,
                  {.grid = math::integer_divide_ceil(count, kMaxThreads), .block = kMaxThreads},
                  slots);
  }

  unsigned* words;
  long_index_t words_per_row;
  FastDivisor k;
  long_index_t count;  // of slots, in all rows
  long_index_t length;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
