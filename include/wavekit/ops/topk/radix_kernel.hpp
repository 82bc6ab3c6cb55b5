// Any k of any row, by many blocks: histograms find the k-th best key, and the winners are then
// listed in the order of their positions. Each step is a launch, so no block waits for another.
#pragma once

#include <cstdint>

#include "wavekit/collective/scan.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/summary.hpp"
#include "wavekit/ops/topk/winner_list.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The k-th best key is `low` or more, and the `need`-th best of those in the current range.
struct RadixWindow {
  std::uint64_t low;
  long_index_t need;
};

struct TileCounts {
  long_index_t above;  // the k-th best key
  long_index_t ties;
};

// Step 0 bins a summary's keys, for a bound under which runs are skipped. Steps 1 to `passes` bin
// the elements. The next counts each tile's winners, and the last lists them.
struct RadixTopkKernel : RadixTopkPlan {
  static constexpr int kMaxThreads = kRadixThreads;
  static constexpr int kMinBlocks = 2;
  static constexpr int kPerThread = 4;

  struct Shared {
    std::uint32_t bins[kRadixBins];
    int runs[kRadixThreads];
    BlockScratch<long_index_t> wide_sums;
    BlockScratch<int> sums;
    RadixWindow window;
  };

  template <class Rows>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const Summary<typename Rows::Key, typename Rows::State>& summary,
                                 const WinnerList<typename Rows::Key>& list) const {
    using Key = Rows::Key;
    wait_for_previous_kernel();
    allow_next_kernel();
    Shared& shared = *shared_memory<Shared>();
    const int thread = get_thread_local_1d_id();
    const long_index_t block = first_block + get_block_1d_id();
    const long_index_t row_id = tile_divisor.Divide(block);
    const int tile = static_cast<int>(block - row_id * tiles_per_row);
    const TopkRow row = rows.Row(row_id);
    const bool listing = step == passes + 2;
    const bool binning = step <= passes;
    const long_index_t list_start = row_id * rows.k;
    // Entries past a short row's length get the worst key, and a stable sort leaves them last.
    for (long_index_t i = row.wanted + tile * kRadixThreads + thread; listing && i < rows.k;
         i += long_index_t{tiles_per_row} * kRadixThreads) {
      list.Set(list_start + i, 0, 0);
    }
    if (row.wanted == 0) return;

    WAVEKIT_NO_UNROLL
    for (int bin = thread; bin < kRadixBins; bin += kRadixThreads) shared.bins[bin] = 0;
    const RadixWindow window = CurrentWindow(row_id, row, tile, shared);
    const auto low = static_cast<Key>(window.low);
    const int shift = Shift(step);
    const Key widest = step <= 1 ? ~Key{0} : (Key{1} << Shift(step - 1)) - 1;
    const auto bin = [&](Key key) {
      if (key >= low && key - low <= widest) atomic_add(&shared.bins[(key - low) >> shift], 1);
    };

    TileCounts* counts = tile_counts + row_id * tiles_per_row;
    TileCounts seen{0, 0};
    if (listing) seen = BlockTotal(SumOf(counts, tile), shared);

    const auto split = rows.template Split<long_index_t>(row);
    const long_index_t covered = summary.level_count > 0 ? split.vector_count * Rows::kWidth : 0;
    const Key* run_keys = summary.keys + row_id * summary.keys_per_row;
    const long_index_t end = (tile + 1) * runs_per_tile - 1;
    // Run -1 is the row's unaligned head.
    for (long_index_t first = tile * runs_per_tile - 1; first < end; first += kRadixThreads) {
      const long_index_t run = first + thread;
      const bool summarized = run < end && run >= 0 && (run + 1) << run_bits <= covered;
      const Key run_key = summarized ? run_keys[run] : low;
      if (step == 0) {
        if (summarized) bin(run_key);
        continue;
      }
      const bool wanted = run < end && run_key >= low;
      const PrefixSum<int> place = block_prefix_sum(wanted ? 1 : 0, shared.sums);
      if (wanted) shared.runs[place.before] = thread;
      block_sync_lds();

      WAVEKIT_NO_UNROLL
      for (int round = 0; round < place.total << run_bits; round += kPerThread * kRadixThreads) {
        const int item = round + thread * kPerThread;
        long_index_t position = row.length;
        if (item < place.total << run_bits) {
          position = split.head + (first + shared.runs[item >> run_bits]) * (1 << run_bits) +
                     (item & ((1 << run_bits) - 1));
        }
        StaticBuffer<AddressSpaceEnum::Vgpr, Key, kPerThread> keys;
        const auto present = [&](int i) { return position + i >= 0 && position + i < row.length; };
        static_for<0, kPerThread>{}([&](auto i) {
          if (present(i)) keys(i) = rows.KeyAt(row, position + i);
        });
        int found = 0;  // those above in the high half, and ties in the low
        static_for<0, kPerThread>{}([&](auto i) {
          if (!present(i) || keys[i] < low) return;
          if (binning) bin(keys[i]);
          found += keys[i] > low ? 1 << 16 : 1;
        });
        if (listing) {
          const PrefixSum<int> prefix = block_prefix_sum(found, shared.sums);
          TileCounts before{seen.above + (prefix.before >> 16),
                            seen.ties + (prefix.before & 0xFFFF)};
          static_for<0, kPerThread>{}([&](auto i) {
            if (!present(i) || keys[i] < low) return;
            const long_index_t slot = before.above + math::min(before.ties, window.need);
            if (keys[i] > low || before.ties < window.need) {
              list.Set(list_start + slot, keys[i], position + i);
            }
            before = {before.above + (keys[i] > low ? 1 : 0),
                      before.ties + (keys[i] > low ? 0 : 1)};
          });
          found = prefix.total;
        }
        seen = {seen.above + (found >> 16), seen.ties + (found & 0xFFFF)};
      }
    }

    if (binning) {
      block_sync_lds();
      std::uint64_t* histogram = Histogram(row_id, step);
      WAVEKIT_NO_UNROLL
      for (int i = thread; i < kRadixBins; i += kRadixThreads) {
        if (shared.bins[i] != 0) atomic_add(histogram + i, shared.bins[i]);
      }
    } else if (!listing) {
      seen = BlockTotal(seen, shared);
      if (thread == 0) counts[tile] = seen;
    }
  }

  int step;
  int first_step;
  FastDivisor tile_divisor;
  std::uint64_t* histograms;
  RadixWindow* windows;
  TileCounts* tile_counts;

 private:
  WAVEKIT_DEVICE int Shift(int of_step) const {
    return math::max(key_bits - kRadixBits * math::max(of_step, 1), 0);
  }

  WAVEKIT_DEVICE std::uint64_t* Histogram(long_index_t row_id, int of_step) const {
    return histograms + (row_id * (passes + 1) + of_step) * kRadixBins;
  }

  WAVEKIT_DEVICE static TileCounts SumOf(const TileCounts* counts, int tiles) {
    TileCounts sum{0, 0};
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < tiles; i += kRadixThreads) {
      sum = {sum.above + counts[i].above, sum.ties + counts[i].ties};
    }
    return sum;
  }

  WAVEKIT_DEVICE static TileCounts BlockTotal(const TileCounts& counts, Shared& shared) {
    return {block_reduce(counts.above, reduce::Add{}, long_index_t{0}, shared.wide_sums),
            block_reduce(counts.ties, reduce::Add{}, long_index_t{0}, shared.wide_sums)};
  }

  // Every block narrows the last step's window by its histogram, and one records the result.
  WAVEKIT_DEVICE RadixWindow CurrentWindow(long_index_t row_id, const TopkRow& row, int tile,
                                           Shared& shared) const {
    constexpr int kBinsPerThread = kRadixBins / kRadixThreads;
    const int thread = get_thread_local_1d_id();
    RadixWindow* recorded = windows + row_id * (passes + 2);
    const RadixWindow last = step == first_step ? RadixWindow{0, row.wanted} : recorded[step - 1];
    if (thread == 0) shared.window = last;
    if (step > first_step && step <= passes + 1) {
      const int lowest = kRadixBins - (thread + 1) * kBinsPerThread;
      const auto counts = *reinterpret_cast<const Vector<long_index_t, kBinsPerThread>*>(
          Histogram(row_id, step - 1) + lowest);
      long_index_t above =
          block_prefix_sum(counts[0] + counts[1] + counts[2] + counts[3], shared.wide_sums).before;
      WAVEKIT_UNROLL
      for (int i = kBinsPerThread - 1; i >= 0; --i) {
        if (above < last.need && above + counts[i] >= last.need) {
          // Runs only bound the key. They don't tell how many elements lie above it.
          shared.window = {last.low + (static_cast<std::uint64_t>(lowest + i) << Shift(step - 1)),
                           step == 1 ? last.need : last.need - above};
        }
        above += counts[i];
      }
    }
    block_sync_lds();
    if (tile == 0 && thread == 0 && step <= passes + 1) recorded[step] = shared.window;
    return shared.window;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
