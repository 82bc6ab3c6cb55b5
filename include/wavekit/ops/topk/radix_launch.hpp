// The launches of the radix regime: its rounds of selection, the sort, and the output.
#pragma once

#include <cstdint>
#include <utility>

#include "wavekit/engine/grid.hpp"
#include "wavekit/ops/topk/radix_kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Leaves each row's k best items in `list`, in the order of their positions.
template <class Rows, class Key>
void launch_radix_round(Context& ctx, const TopkPlan& plan, const Scratch& scratch,
                        const Rows& rows, const RadixItems<Key>& items,
                        const WinnerList<Key>& list) {
  const RadixTopkPlan& radix = plan.radix;
  auto* histograms = scratch.At<std::uint32_t>(plan.scratch.histograms);
  if (items.round == RadixRound::kElementsOfBestRuns) histograms += rows.count * radix.BinsPerRow();
  for (int step = 0; step <= radix.passes + 1; ++step) {
    launch_blocks(ctx,
                  RadixTopkKernel{radix, step, FastDivisor{radix.tiles_per_row}, histograms,
                                  scratch.At<RadixWindow>(plan.scratch.windows),
                                  scratch.At<TileCounts>(plan.scratch.tile_counts)},
                  {.grid = rows.count * radix.tiles_per_row,
                   .block = kRadixThreads,
                   .shared_bytes = sizeof(RadixTopkKernel::Shared),
                   .early_start = step > 0 || items.round != RadixRound::kAllElements},
                  rows, items, list);
  }
}

// Returns whichever of the two lists holds the result.
template <class Key>
WinnerList<Key> sort_winners(Context& ctx, long_index_t rows, long_index_t k, WinnerList<Key> list,
                             WinnerList<Key> spare) {
  const ListTiles tiles{k, SortListKernel::kTile};
  for (long_index_t run = 0; run < tiles.PerRow(); run = math::max(2 * run, 1)) {
    launch_blocks(ctx, SortListKernel{tiles, run},
                  {.grid = rows * tiles.PerRow(),
                   .block = SortListKernel::kMaxThreads,
                   .shared_bytes = sizeof(SortListKernel::Shared<Key>),
                   .early_start = true},
                  list, spare);
    std::swap(list, spare);
  }
  return list;
}

template <class Rows, class Winners>
void launch_radix_topk(Context& ctx, const TopkPlan& plan, bool sorted, const Scratch& scratch,
                       const Rows& rows, const Winners& winners, const SummaryOf<Rows>& summary) {
  using Key = Rows::Key;
  const auto list_at = [&](int list) {
    return WinnerList<Key>{
        scratch.At<Key>(plan.scratch.list_keys[list]),
        {scratch.At<void>(plan.scratch.list_positions[list]), plan.radix.wide_positions}};
  };
  WinnerList<Key> best = list_at(0);
  const WinnerList<Key> spare = list_at(1);

  RadixItems<Key> items{RadixRound::kAllElements, plan.radix.run_bits, summary.keys,
                        summary.keys_per_row, spare.positions};
  if (summary.level_count > 0) {
    items.round = RadixRound::kRuns;
    launch_radix_round(ctx, plan, scratch, rows, items, spare);
    items.round = RadixRound::kElementsOfBestRuns;
  }
  launch_radix_round(ctx, plan, scratch, rows, items, best);
  if (sorted) best = sort_winners(ctx, rows.count, rows.K(), best, spare);

  // Each block of a softmax sums over its whole row's states or winners, so it takes the whole row.
  const ListTiles tiles{rows.K(), Rows::Scoring::kNormalizes ? rows.K() : 1024};
  launch_blocks(ctx, WriteListKernel{tiles},
                {.grid = rows.count * tiles.PerRow(),
                 .block = WriteListKernel::kMaxThreads,
                 .shared_bytes = WriteListKernel::kSharedBytes,
                 .early_start = true},
                rows, winners, summary, best);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
