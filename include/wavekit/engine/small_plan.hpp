// The plan of the kernels for small problems, which end in about the time that a launch takes.
//
// Such a kernel's time is the length of one thread's chain of instructions, each fetched for the
// first time, and not the bytes that it moves. So it has no staging, no splits and few arguments,
// and spreads each row over as many lanes as the device has to spare.
//
// It calls allow_next_kernel() only after wait_for_previous_kernel(). In the other order a whole
// queue of small kernels becomes resident, and their blocks crowd onto a few multiprocessors.
#pragma once

#include "wavekit/collective/thread_map.hpp"
#include "wavekit/platform/launch_config.hpp"
#include "wavekit/problem/row_problem.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A small kernel's index maps have at most this many dimensions.
inline constexpr int kMaxSmallRank = 3;

struct SmallShape {
  long_index_t rows;
  long_index_t length;  // of a row, in the vectors or elements that a lane loads
  int item_bytes;       // of one of those
  bool side_by_side;    // neighbouring rows are closer in memory than a row's elements
};

// For loads of `width` elements of the problem's tensor 0.
template <int K>
constexpr SmallShape small_shape(const RowProblem<K>& problem, int tensor, int element_bytes,
                                 int width = 1) {
  const long_index_t between_rows = magnitude(problem.across.Innermost().strides[tensor]);
  const long_index_t step = magnitude(problem.along.Innermost().strides[tensor]);
  return {problem.RowCount(), problem.RowLength() / width, element_bytes * width,
          between_rows != 0 && between_rows < step};
}

// Groups and lanes are powers of two, and make whole waves. No lane gets more than `most_items`,
// unless a row needs more than `max_threads` for that.
constexpr ThreadMap plan_small_threads(const SmallShape& shape, int most_items, int max_threads,
                                       const DeviceProperties& device) {
  constexpr int kSectorBytes = 32;
  constexpr int kLeastBlock = 128;
  constexpr int kSpareThreads = 512;  // for each multiprocessor
  const auto power_of_two = [&](long_index_t count) {
    return math::next_power_of_two(static_cast<int>(math::min(count, max_threads)));
  };
  // Fewer threads side by side than this would use only part of each sector.
  const int coalesced = math::max(kSectorBytes / shape.item_bytes, 1);
  const int least_groups = shape.side_by_side ? math::min(coalesced, power_of_two(shape.rows)) : 1;
  int lanes = power_of_two(math::integer_divide_ceil(shape.length, most_items));
  if (!shape.side_by_side)
    lanes = math::max(lanes, power_of_two(math::min(shape.length, coalesced)));

  const long_index_t spare_threads = long_index_t{device.multiprocessors} * kSpareThreads;
  while (lanes < shape.length && 2 * lanes * shape.rows <= spare_threads &&
         2 * lanes * math::min(least_groups, 2) <= max_threads) {
    // Lanes in different waves merge through shared memory, which takes as long as a few items do.
    const bool needs_barrier = 2 * lanes * least_groups > kMinWaveSize;
    const long_index_t barrier_items = lanes < 256 || shape.side_by_side ? 4 : 8;
    if (needs_barrier && shape.length <= barrier_items * lanes) break;
    lanes *= 2;
  }
  const int block =
      math::clamp(lanes * least_groups, math::min(kLeastBlock, max_threads), max_threads);
  const int groups = block / lanes;
  if (!shape.side_by_side) return {groups, lanes, lanes};
  return {groups, lanes};
}

// Shuffles do it all if each group lies within a wave.
constexpr int small_shared_bytes(const ThreadMap& threads, std::size_t state_bytes) {
  const int span = threads.Adjacent() == threads.Lanes() ? threads.Lanes() : threads.Size();
  return span > kMinWaveSize ? threads.Size() * static_cast<int>(state_bytes) : 0;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
