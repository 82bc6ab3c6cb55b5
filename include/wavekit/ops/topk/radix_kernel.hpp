// Any k of any row, by many blocks: histograms find the k-th best key, and the winners are then
// listed in the order of their positions. Each step is a launch, so no block waits for another.
//
// Where a row has a summary, a first round lists its k best runs, and a second searches only those.
#pragma once

#include <cstdint>

#include "wavekit/collective/scan.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/radix_items.hpp"
#include "wavekit/ops/topk/winner_list.hpp"
#include "wavekit/tensor/atomic.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The first `passes` steps bin the keys. The next counts each tile's winners, the last lists them.
struct RadixTopkKernel : RadixTopkPlan {
  static constexpr int kMaxThreads = kRadixThreads;
  static constexpr int kMinBlocks = 2;

  struct Shared {
    std::uint32_t bins[kRadixBins];
    BlockScratch<long_index_t> wide_sums;
    BlockScratch<int> sums;
    RadixWindow window;
  };

  template <class Rows>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const RadixItems<typename Rows::Key>& items,
                                 const WinnerList<typename Rows::Key>& list) const {
    using Key = Rows::Key;
    allow_next_kernel();
    Shared& shared = *shared_memory<Shared>();
    const int thread = get_thread_local_1d_id();
    const long_index_t block = first_block + get_block_1d_id();
    const long_index_t row_id = tile_divisor.Divide(block);
    const int tile = static_cast<int>(block - row_id * tiles_per_row);
    vector_at<Vector<std::uint32_t, kBinsPerThread>>(shared.bins + kBinsPerThread * thread) = {};
    wait_for_previous_kernel();

    const TopkRow row = rows.Row(row_id);
    const RadixRow<Rows> row_items{rows, items, row_id, row};
    const long_index_t need = math::min(row.wanted, row_items.Count());
    const long_index_t list_start = row_id * rows.K();
    const bool listing = step == passes + 1;
    // Entries past a short row's length get the worst key, and a stable sort leaves them last.
    for (long_index_t i = need + tile * kRadixThreads + thread; listing && i < rows.K();
         i += long_index_t{tiles_per_row} * kRadixThreads) {
      list.Set(list_start + i, 0, 0);
    }
    if (need == 0) return;

    constexpr long_index_t kRound = kRadixThreads * kKeyGroup;
    const long_index_t share = tile_divisor.Divide(row_items.Count() / kRound) * kRound + kRound;
    const long_index_t end = math::min((tile + 1) * share, row_items.Count());
    long_index_t first = tile * share;
    // Each round's keys are loaded a round ahead, the first while the window is worked out.
    auto next = row_items.Load(first + thread * kKeyGroup, end);

    const RadixWindow window = CurrentWindow(row_id, need, tile, shared);
    const auto low = static_cast<Key>(window.low);
    const Key span = step == 0 ? ~Key{0} : (Key{1} << Shift(step - 1)) - 1;
    TileCounts* counts = tile_counts + row_id * tiles_per_row;
    TileCounts seen = listing ? BlockTotal(SumOf(counts, tile), shared) : TileCounts{0, 0};
    WAVEKIT_NO_UNROLL
    for (; first < end; first += kRound) {
      auto group = next;
      next = row_items.Load(first + kRound + thread * kKeyGroup, end);
      if (step < passes) {
        group.ForEach([&](Key key, int /*i*/) {
          if (key - low <= span) atomic_add(&shared.bins[(key - low) >> Shift(step)], 1);
        });
        continue;
      }
      // Counts the keys above the k-th best in its high half, and ties in its low: one sum does
      // both.
      int found = 0;
      group.ForEach(
          [&](Key key, int /*i*/) { found += key > low ? 1 << 16 : (key == low ? 1 : 0); });
      if (listing) {
        const PrefixSum<int> prefix = block_prefix_sum(found, shared.sums);
        const long_index_t ties = seen.ties + (prefix.before & 0xFFFF);
        long_index_t slot =
            list_start + seen.above + (prefix.before >> 16) + math::min(ties, window.need);
        int ties_left = static_cast<int>(math::max(math::min(window.need - ties, kKeyGroup), 0));
        // There are more winners than slots only if the input changed between the steps.
        if (slot + (found >> 16) + math::min(ties_left, found & 0xFFFF) > list_start + need)
          group.present = 0;
        group.ForEach([&](Key key, int i) {
          if (key > low || (key == low && ties_left-- > 0))
            list.Set(slot++, key, group.position + i);
        });
        found = prefix.total;
      }
      seen = {seen.above + (found >> 16), seen.ties + (found & 0xFFFF)};
    }

    if (step < passes) {
      block_sync_lds();
      std::uint32_t* histogram = Histogram(row_id, step) + tile % histogram_parts * kRadixBins;
      WAVEKIT_UNROLL
      for (int i = 0; i < kRadixBins; i += kRadixThreads) {
        if (shared.bins[i + thread] != 0)
          atomic_add(histogram + i + thread, shared.bins[i + thread]);
      }
    } else if (!listing) {
      seen = BlockTotal(seen, shared);
      if (thread == 0) counts[tile] = seen;
    }
  }

  int step;
  FastDivisor tile_divisor;
  std::uint32_t* histograms;
  RadixWindow* windows;
  TileCounts* tile_counts;

 private:
  static constexpr int kBinsPerThread = kRadixBins / kRadixThreads;

  WAVEKIT_DEVICE int Shift(int of_step) const {
    return math::max(key_bits - kRadixBits * (of_step + 1), 0);
  }

  WAVEKIT_DEVICE std::uint32_t* Histogram(long_index_t row_id, int of_step) const {
    return histograms + (row_id * passes + of_step) * histogram_parts * kRadixBins;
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
  WAVEKIT_DEVICE RadixWindow CurrentWindow(long_index_t row_id, long_index_t need, int tile,
                                           Shared& shared) const {
    const int thread = get_thread_local_1d_id();
    RadixWindow* recorded = windows + row_id * passes;
    const RadixWindow last = step <= 1 ? RadixWindow{0, need} : recorded[step - 2];
    if (step == 0 || step > passes) {
      block_sync_lds();
      return last;
    }
    const int lowest = kRadixBins - (thread + 1) * kBinsPerThread;
    Vector<long_index_t, kBinsPerThread> counts{};
    WAVEKIT_NO_UNROLL
    for (int part = 0; part < histogram_parts; ++part) {
      using Part = Vector<std::uint32_t, kBinsPerThread>;
      counts += type_convert<long_index_t>(
          vector_at<const Part>(Histogram(row_id, step - 1) + part * kRadixBins + lowest));
    }
    long_index_t above =
        block_prefix_sum(counts[0] + counts[1] + counts[2] + counts[3], shared.wide_sums).before;
    WAVEKIT_UNROLL
    for (int i = kBinsPerThread - 1; i >= 0; --i) {
      if (above < last.need && above + counts[i] >= last.need) {
        shared.window = {last.low + (static_cast<std::uint64_t>(lowest + i) << Shift(step - 1)),
                         last.need - above};
        if (tile == 0) recorded[step - 1] = shared.window;
      }
      above += counts[i];
    }
    block_sync_lds();
    return shared.window;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
