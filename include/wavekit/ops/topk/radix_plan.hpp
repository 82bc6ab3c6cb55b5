// The plan of the radix regime, which serves any shape: its rounds, tiles and scratch memory.
#pragma once

#include <cstdint>

#include "wavekit/ops/topk/summary_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

constexpr void place_radix_scratch(const TopkShape& shape, TopkPlan& plan) {
  const RadixTopkPlan& radix = plan.radix;
  const int rounds = plan.summary.level_count + 1;
  TopkScratch& scratch = plan.scratch;
  const auto place_list = [&](int list, ScratchLayout& layout) {
    scratch.list_keys[list] = layout.Add(shape.rows * shape.k * shape.key_bytes);
    scratch.list_positions[list] =
        layout.Add(shape.rows * shape.k * (radix.wide_positions ? 8 : 4));
  };

  ScratchLayout layout;
  scratch.histogram_bytes = rounds * shape.rows * radix.BinsPerRow() * sizeof(std::uint32_t);
  scratch.histograms = layout.Add(scratch.histogram_bytes);
  scratch.windows = layout.Add(shape.rows * radix.passes * sizeof(RadixWindow));
  scratch.tile_counts = layout.Add(shape.rows * radix.tiles_per_row * sizeof(TileCounts));
  // The best runs go in the second list. The winners then replace the summary's keys.
  if (shape.sorted || rounds == 2) place_list(1, layout);
  ScratchLayout later = layout;
  later.Add(shape.rows * plan.summary.states_per_row * shape.state_bytes);
  place_list(0, later);
  place_summary(shape, layout, plan);
  scratch.bytes = math::max(layout.Bytes(), later.Bytes());
}

constexpr void plan_radix_topk(const TopkSetting& setting, TopkPlan& plan) {
  const TopkShape& shape = setting.shape;
  // Enough tiles to fill the device, but each with a group for every thread and under 2^30 items.
  const long_index_t tiles =
      math::min(math::integer_divide_ceil(2 * setting.device.multiprocessors, shape.rows),
                shape.length / (kKeyGroup * kRadixThreads));
  plan.radix = {.passes = math::integer_divide_ceil(shape.key_bits, kRadixBits),
                .key_bits = shape.key_bits,
                .run_bits = whole_log2(4 * kKeyGroup),
                .tiles_per_row = static_cast<int>(math::max(tiles, (shape.length >> 30) + 1)),
                .histogram_parts = static_cast<int>(shape.length >> 31) + 1,
                .wide_positions = shape.length > INT32_MAX};

  // Longer runs, and at last no summary, keep scratch under a tenth of the input where k is small.
  const bool skips_runs = shape.PerWinner() >= 2 * shape.ShortestRun();
  if (setting.kernels.summary && shape.Contiguous() && (skips_runs || shape.state_bytes > 0)) {
    const long_index_t budget =
        shape.PerWinner() >= 100 ? shape.rows * shape.RowBytes() / 10 : INT64_MAX;
    for (int more_bits = 0; more_bits < 3; ++more_bits) {
      TopkPlan summarized = plan;
      summarized.radix.run_bits =
          math::min(summary_run_bits(setting) + more_bits, longest_run_bits(setting));
      plan_stored_summary(setting, summarized.radix.run_bits, summarized);
      place_radix_scratch(shape, summarized);
      if (static_cast<long_index_t>(summarized.scratch.bytes) > budget) continue;
      plan = summarized;
      return;
    }
  }
  place_radix_scratch(shape, plan);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
