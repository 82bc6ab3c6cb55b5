// The runs and levels of a row's summary, and the launch that stores it.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/numeric/square_root.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/problem/overlap.hpp"
#include "wavekit/runtime/scratch.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Rounded down, and 0 for anything under 2.
constexpr int whole_log2(long_index_t x) { return math::log2_floor(math::max(x, 1)); }

constexpr long_index_t whole_root(long_index_t x) {
  return static_cast<long_index_t>(square_root(static_cast<double>(x)));
}

// A contiguous run is read by at most half a wave.
constexpr int longest_run_bits(const TopkSetting& setting) {
  return whole_log2(setting.shape.ShortestRun() * setting.device.wave_size / 2);
}

// Runs of about the square root of n / k balance searching their keys and reading them again.
// A strided run costs a sector for each element.
constexpr int summary_run_bits(const TopkSetting& setting) {
  const TopkShape& shape = setting.shape;
  const TopkTuning& tuning = setting.tuning;
  const long_index_t per_winner = shape.PerWinner();
  const int balanced = whole_log2(whole_root(shape.Contiguous() ? 4 * per_winner : per_winner / 2));
  // One multiprocessor reads a row's runs again, while the others may have nothing to do.
  const int affordable = whole_log2((256 << 10) / (shape.k * shape.element_bytes));
  int bits =
      tuning.run_length > 0 ? whole_log2(tuning.run_length) : math::min(balanced, affordable);
  // Keeps scratch under a tenth of the input, where k is small.
  if (tuning.run_length == 0 && per_winner >= 64) {
    bits = math::max(bits, whole_log2(16 * shape.key_bytes / shape.element_bytes));
  }
  if (!shape.Contiguous()) return math::min(bits, 10);
  return math::clamp(bits, whole_log2(shape.ShortestRun()), longest_run_bits(setting));
}

// Levels are padded for the radix kernel, which reads the most keys at once.
constexpr void add_summary_level(const TopkShape& shape, int run_bits, SummaryShape& summary) {
  const SummaryLevel level{run_bits, summary.keys_per_row};
  summary.levels[summary.level_count++] = level;
  summary.keys_per_row += math::integer_least_multiple(level.RunsIn(shape.length), kKeyGroup);
}

// Lanes also go along a strided row if that fills their cache lines, or the device.
constexpr int column_lane_bits(const TopkSetting& setting, const SummaryShape& summary) {
  const long_index_t groups = setting.shape.rows * summary.keys_per_row / kSummaryKeyGroup;
  int bits = 0;
  while (bits < math::min(summary.levels[0].run_bits - 2, 5) &&
         (magnitude(setting.shape.step) < 32 >> bits ||
          groups << bits < 1024 * setting.device.multiprocessors)) {
    ++bits;
  }
  return bits;
}

// The launch that stores the first level.
constexpr void plan_stored_summary(const TopkSetting& setting, int run_bits, TopkPlan& plan) {
  const TopkShape& shape = setting.shape;
  add_summary_level(shape, run_bits, plan.summary);
  plan.summary_threads = 256;
  if (!shape.Contiguous()) {
    plan.lane_bits = column_lane_bits(setting, plan.summary);
    return;
  }
  const auto blocks_per_row = [&] {
    return math::integer_divide_ceil(shape.length,
                                     shape.Width() * kLaneVectors * plan.summary_threads);
  };
  while (plan.summary_threads > 2 * setting.device.wave_size &&
         shape.rows * blocks_per_row() < setting.device.multiprocessors) {
    plan.summary_threads /= 2;
  }
  plan.summary_blocks_per_row = blocks_per_row();
  if (shape.state_bytes > 0) plan.summary.states_per_row = blocks_per_row();
}

// That launch can also store the best key of each wave's part of a contiguous row, and each
// block's.
constexpr void add_upper_levels(const TopkSetting& setting, TopkPlan& plan) {
  const TopkShape& shape = setting.shape;
  for (const int lanes : {setting.device.wave_size, plan.summary_threads}) {
    const SummaryLevel& top = plan.summary.levels[plan.summary.level_count - 1];
    const int bits = whole_log2(shape.Width() * kLaneVectors * lanes);
    const bool helps = top.RunsIn(shape.length) > setting.tuning.top_level_keys &&
                       shape.length >> bits >= shape.k &&
                       1 << (bits - top.run_bits) >= kSummaryKeyGroup;
    if (!helps) return;
    add_summary_level(shape, bits, plan.summary);
  }
}

constexpr void place_summary(const TopkShape& shape, ScratchLayout& layout, TopkPlan& plan) {
  plan.scratch.summary_states =
      layout.Add(shape.rows * plan.summary.states_per_row * shape.state_bytes);
  plan.scratch.summary_keys = layout.Add(shape.rows * plan.summary.keys_per_row * shape.key_bytes);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
