// Chooses a top-k's regime and sizes, from its shape and the device alone.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/platform/launch_config.hpp"
#include "wavekit/runtime/scratch.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

class TopkPlanner {
 public:
  constexpr TopkPlanner(const TopkShape& shape, const DeviceProperties& device,
                        const TopkTuning& tuning = {}, const TopkKernels& kernels = {})
      : shape_(shape), device_(device), tuning_(tuning), kernels_(kernels) {}

  constexpr TopkPlan Plan() const {
    TopkPlan plan;
    if (Try(tuning_.regime, plan)) return plan;
    for (const TopkRegime regime :
         {TopkRegime::kLanes, TopkRegime::kTiny, TopkRegime::kWave, TopkRegime::kOwnSummary,
          TopkRegime::kStoredSummary, TopkRegime::kSample, TopkRegime::kWholeRow}) {
      if (Suits(regime) && Try(regime, plan)) return plan;
    }
    if (!Try(TopkRegime::kRadix, plan)) Try(TopkRegime::kWholeRow, plan);
    return plan;
  }

 private:
  // The block kernel's 64 registers a thread let this many threads share a multiprocessor.
  static constexpr int kResidentThreads = 1024;

  static constexpr long_index_t SquareRoot(long_index_t x) {
    long_index_t root = 0;
    for (long_index_t step = long_index_t{1} << 30; step > 0; step /= 2) {
      if ((root + step) * (root + step) <= x) root += step;
    }
    return root;
  }

  static constexpr int Bits(long_index_t x) { return math::log2_floor(math::max(x, 1)); }

  constexpr long_index_t RowBytes() const { return shape_.length * shape_.element_bytes; }
  constexpr long_index_t PerWinner() const { return shape_.length / shape_.k; }
  constexpr int ShortestRun() const { return shape_.Width() * kRunVectorsPerLane; }
  constexpr int LongestRunBits() const { return Bits(ShortestRun() * device_.wave_size / 2); }

  // Whether there are rows for this share of the multiprocessors, or they soon end anyway.
  constexpr bool BlocksKeepUp(int percent, long_index_t short_row_bytes) const {
    return 100 * shape_.rows >= percent * device_.multiprocessors || RowBytes() <= short_row_bytes;
  }

  // Networks cost the same for each element, where a wave's search costs most for each row.
  constexpr bool SuitsLanes() const {
    const int per_element =
        (shape_.k <= 2 ? 2 : (shape_.k <= 8 ? 8 : 16)) * (shape_.key_bits < 32 ? 1 : 4);
    if (!shape_.Contiguous()) {
      return shape_.length * per_element <= 32768 || shape_.rows >= 128 * device_.multiprocessors;
    }
    const bool fills = shape_.rows >= 32 * device_.multiprocessors;
    const int budget = shape_.key_bits < 32 ? (shape_.k <= 8 ? 32768 : 8192) : 4096;
    return fills ? shape_.length * per_element <= budget : shape_.length <= 32;
  }

  // A block is quicker over a long row, but its extra passes for ordered or tied data show until
  // the row's bytes hide them.
  constexpr bool SuitsWave() const {
    if (shape_.length <= device_.wave_size * kManyKeysPerLane) return true;
    return shape_.Contiguous() && shape_.rows >= 24 * device_.multiprocessors &&
           shape_.length <= (shape_.element_bytes < 4 ? 5120 : 8192);
  }

  // Merging lanes costs as much as a group, so a lane takes several unless the device would idle.
  constexpr int LaneBits() const {
    const int groups =
        static_cast<int>(math::integer_divide_ceil(math::min(shape_.length, 4096), kKeyGroup));
    if (tuning_.block_size > 0) return math::min(Bits(tuning_.block_size), 5);
    int bits = shape_.Contiguous() ? math::min(Bits(groups / 8), 3) : 0;
    while (bits < 5 && 2 << bits <= groups && shape_.rows << bits < 384 * device_.multiprocessors)
      ++bits;
    return bits;
  }

  constexpr bool Suits(TopkRegime regime) const {
    const long_index_t runs_per_winner = PerWinner() / ShortestRun();
    switch (regime) {
      case TopkRegime::kLanes:
        return SuitsLanes();
      case TopkRegime::kWave:
        return SuitsWave();
      case TopkRegime::kOwnSummary:
        return runs_per_winner >= (shape_.k < 256 ? 3 : 8) && BlocksKeepUp(45, 96 << 10) &&
               RowBytes() <= 2 << 20;
      case TopkRegime::kStoredSummary:
        return !shape_.Contiguous() || runs_per_winner >= 8 ||
               (runs_per_winner >= 3 && !BlocksKeepUp(33, 96 << 10));
      case TopkRegime::kSample:
        return PerWinner() >= 4 && shape_.length >= 4096 && BlocksKeepUp(33, 1 << 20);
      case TopkRegime::kWholeRow:
        return BlocksKeepUp(33, 256 << 10);
      default:
        return true;
    }
  }

  // Returns false if the regime can't serve the call.
  constexpr bool Try(TopkRegime regime, TopkPlan& plan) const {
    plan = {};
    plan.regime = regime;
    switch (regime) {
      case TopkRegime::kAutomatic:
        return false;
      case TopkRegime::kLanes:
        plan.lane_bits = LaneBits();
        return kernels_.lanes && shape_.length <= kLanesTopkLength && shape_.k <= kLanesTopkK;
      case TopkRegime::kTiny:
        return kernels_.tiny && shape_.length <= kTinyTopkLength;
      case TopkRegime::kWave:
        return PlanWave(plan);
      case TopkRegime::kRadix:
        PlanRadix(plan);
        return kernels_.radix;
      default:
        return kernels_.block && shape_.length <= 1 << 29 && PlanBlock(plan);
    }
  }

  constexpr bool PlanWave(TopkPlan& plan) const {
    const int lanes = device_.wave_size;
    const bool few = kernels_.few_keys && shape_.length <= lanes * kFewKeysPerLane;
    const bool many = kernels_.many_keys && shape_.length <= 16 * lanes * kManyKeysPerLane;
    plan.keys_per_lane = few ? kFewKeysPerLane : kManyKeysPerLane;
    // The waves of a block share the sectors of strided rows.
    plan.threads = shape_.Contiguous() ? 128 : 256;
    return (few || many) && shape_.k <= lanes;
  }

  // Runs of about the square root of n / k balance searching their keys and reading them again.
  // A strided run costs a sector for each element.
  constexpr int SummaryRunBits() const {
    const int balanced = Bits(SquareRoot(shape_.Contiguous() ? 4 * PerWinner() : PerWinner() / 2));
    // One multiprocessor reads a row's runs again, while the others may have nothing to do.
    const int affordable = Bits((256 << 10) / (shape_.k * shape_.element_bytes));
    int bits = tuning_.run_length > 0 ? Bits(tuning_.run_length) : math::min(balanced, affordable);
    // Keeps scratch under a tenth of the input, where k is small.
    if (tuning_.run_length == 0 && PerWinner() >= 64) {
      bits = math::max(bits, Bits(16 * shape_.key_bytes / shape_.element_bytes));
    }
    if (!shape_.Contiguous()) return math::min(bits, 10);
    return math::min(math::max(bits, Bits(ShortestRun())), LongestRunBits());
  }

  constexpr void AddLevel(SummaryShape& summary, int run_bits) const {
    const SummaryLevel level{run_bits, summary.keys_per_row};
    summary.levels[summary.level_count++] = level;
    summary.keys_per_row += math::integer_least_multiple(level.RunsIn(shape_.length), kKeyGroup);
  }

  constexpr void PlanStoredSummary(TopkPlan& plan, int run_bits, bool upper_levels) const {
    SummaryShape& summary = plan.summary;
    AddLevel(summary, run_bits);
    plan.summary_threads = 256;
    if (!shape_.Contiguous()) {
      // Lanes also go along a row if that fills their cache lines, or the device.
      const long_index_t groups = shape_.rows * summary.keys_per_row / kSummaryKeyGroup;
      while (plan.lane_bits < math::min(run_bits - 2, 5) &&
             (math::max(shape_.step, -shape_.step) < 32 >> plan.lane_bits ||
              groups << plan.lane_bits < 1024 * device_.multiprocessors)) {
        ++plan.lane_bits;
      }
      return;
    }
    const long_index_t lane_elements = shape_.Width() * kLaneVectors;
    const auto blocks_per_row = [&] {
      return math::integer_divide_ceil(shape_.length, lane_elements * plan.summary_threads);
    };
    while (plan.summary_threads > 2 * device_.wave_size &&
           shape_.rows * blocks_per_row() < device_.multiprocessors) {
      plan.summary_threads /= 2;
    }
    plan.summary_blocks_per_row = blocks_per_row();
    if (shape_.state_bytes > 0) summary.states_per_row = blocks_per_row();
    for (const int lanes : {device_.wave_size, plan.summary_threads}) {
      const SummaryLevel& top = summary.levels[summary.level_count - 1];
      const int bits = Bits(lane_elements * lanes);
      const bool helps = top.RunsIn(shape_.length) > tuning_.top_level_keys &&
                         shape_.length >> bits >= shape_.k &&
                         1 << (bits - top.run_bits) >= kSummaryKeyGroup;
      if (!upper_levels || !helps) break;
      AddLevel(summary, bits);
    }
  }

  constexpr void PlaceSummary(TopkPlan& plan, ScratchLayout& layout) const {
    plan.scratch.summary_states =
        layout.Add(shape_.rows * plan.summary.states_per_row * shape_.state_bytes);
    plan.scratch.summary_keys =
        layout.Add(shape_.rows * plan.summary.keys_per_row * shape_.key_bytes);
  }

  constexpr bool PlanBlock(TopkPlan& plan) const {
    BlockTopkPlan& block = plan.block;
    const long_index_t k = shape_.k;
    long_index_t capacity = k + k / 2 + 64;
    if (plan.regime == TopkRegime::kOwnSummary) {
      if (!shape_.Contiguous()) return false;
      block.first_bound = FirstBound::kOwnSummary;
      AddLevel(plan.summary, SummaryRunBits());
    } else if (plan.regime == TopkRegime::kStoredSummary) {
      if (!kernels_.summary) return false;
      block.first_bound = FirstBound::kStoredSummary;
      PlanStoredSummary(plan, SummaryRunBits(), true);
      ScratchLayout layout;
      PlaceSummary(plan, layout);
      plan.scratch.bytes = layout.Bytes();
    } else if (plan.regime == TopkRegime::kSample) {
      block.first_bound = FirstBound::kSample;
      const long_index_t run = math::max(k / 128, shape_.length / 4096, 8);
      const int bits = math::min(Bits(tuning_.run_length > 0 ? tuning_.run_length : run), 24);
      AddLevel(plan.summary, bits);
      const long_index_t expected = (k >> bits) + 1;
      const long_index_t rank =
          math::max(expected + tuning_.sample_margin * (SquareRoot(expected) + 1), 1);
      block.sample_rank = static_cast<int>(math::min(rank, k));
      capacity = math::max(capacity, (rank + rank / 8 + 3 * SquareRoot(rank) + 4) << bits);
    }
    if (tuning_.list_capacity > 0) capacity = tuning_.list_capacity;

    return PlanLists(plan, math::min(capacity, shape_.length));
  }

  constexpr bool PlanLists(TopkPlan& plan, long_index_t capacity) const {
    BlockTopkPlan& block = plan.block;
    const long_index_t k = shape_.k;
    const int item_bytes = 2 * shape_.key_bytes;
    const long_index_t room = device_.shared_bytes_per_block - kBlockTopkFixedBytes - 32;
    const bool has_runs = plan.summary.level_count > 0 && block.first_bound != FirstBound::kSample;
    const long_index_t key_bytes = block.first_bound == FirstBound::kStoredSummary
                                       ? 0
                                       : plan.summary.keys_per_row * shape_.key_bytes;
    const long_index_t map_bytes = math::integer_divide_ceil(shape_.length, 32) * 8;
    block.sorts =
        shape_.sorted || k < 128 || map_bytes > math::min(4 * capacity * item_bytes, room / 2);
    // Without runs or a sort, only the second list is ever filled.
    const bool one_list = !has_runs && !block.sorts;
    const long_index_t most = one_list ? room - math::max(key_bytes, map_bytes) : room / 2;
    capacity = math::max(math::min(capacity, most / item_bytes), k);

    const long_index_t sort_limit = math::min(capacity, k + k / 4 + 32);
    const long_index_t first_items = has_runs ? capacity : (block.sorts ? sort_limit : 0);
    const long_index_t first =
        math::max(first_items * item_bytes, key_bytes, block.sorts ? 0 : map_bytes);
    const long_index_t second =
        math::max(capacity * item_bytes, has_runs && !block.sorts ? map_bytes : 0);
    if (first + second > room) return false;
    block.capacity = static_cast<int>(capacity);
    block.sort_limit = static_cast<int>(sort_limit);
    block.first_bytes = static_cast<int>(math::integer_least_multiple(first, 16));
    block.second_bytes = static_cast<int>(math::integer_least_multiple(second, 16));
    plan.threads = BlockThreads(plan);
    return true;
  }

  // Few threads share a row's fixed costs least often, so take more only to fill the device.
  constexpr int BlockThreads(const TopkPlan& plan) const {
    const int least = math::max(device_.wave_size, 32);
    if (tuning_.block_size > 0) {
      return math::min(math::max(1 << Bits(tuning_.block_size), least), kMaxBlockSize);
    }
    // Listing and sorting a winner costs about as much as reading this many bytes.
    long_index_t bytes_read = RowBytes() + 192 * shape_.k;
    if (plan.regime == TopkRegime::kStoredSummary) {
      const int run_bits = plan.summary.levels[0].run_bits;
      bytes_read = (shape_.k << run_bits) * (shape_.Contiguous() ? shape_.element_bytes : 16) +
                   math::min(plan.summary.keys_per_row, 8192) * 8 + 192 * shape_.k;
    }
    if (!shape_.Contiguous() && shape_.state_bytes > 0) bytes_read += 16 * shape_.length;
    const long_index_t shared_bytes = plan.block.SharedBytes();
    int threads = least;
    for (; threads < kMaxBlockSize; threads *= 2) {
      const long_index_t blocks = kResidentThreads / threads;
      const bool idle =
          2 * shape_.rows <= blocks * device_.multiprocessors && bytes_read > threads * 192;
      const bool long_share = bytes_read > threads * 768 && threads < 128;
      // Loads in flight need the cache that shares its memory with the lists.
      const bool crowded = 8 * blocks * shared_bytes > 7 * device_.shared_bytes_per_multiprocessor;
      if (!idle && !long_share && !crowded) break;
    }
    return threads;
  }

  // Longer runs, and at last none, keep scratch under a tenth of the input where k is small.
  constexpr void PlanRadix(TopkPlan& plan) const {
    const bool skips_runs = PerWinner() >= 2 * ShortestRun();
    if (kernels_.summary && shape_.Contiguous() && (skips_runs || shape_.state_bytes > 0)) {
      const long_index_t budget = PerWinner() >= 100 ? shape_.rows * RowBytes() / 10 : INT64_MAX;
      for (int more_bits = 0; more_bits < 3; ++more_bits) {
        TopkPlan summarized = plan;
        summarized.radix.run_bits = math::min(SummaryRunBits() + more_bits, LongestRunBits());
        PlanStoredSummary(summarized, summarized.radix.run_bits, false);
        PlanRadixRounds(summarized);
        if (static_cast<long_index_t>(summarized.scratch.bytes) > budget) continue;
        plan = summarized;
        return;
      }
    }
    plan.radix.run_bits = Bits(kKeyGroup * 4);
    PlanRadixRounds(plan);
  }

  constexpr void PlanRadixRounds(TopkPlan& plan) const {
    RadixTopkPlan& radix = plan.radix;
    radix.key_bits = shape_.key_bits;
    radix.passes = math::integer_divide_ceil(shape_.key_bits, kRadixBits);
    radix.histogram_parts = static_cast<int>(shape_.length >> 31) + 1;
    const int rounds = plan.summary.level_count + 1;
    radix.tiles_per_row = static_cast<int>(
        math::max(math::min(math::integer_divide_ceil(2 * device_.multiprocessors, shape_.rows),
                            shape_.length / (kKeyGroup * kRadixThreads)),
                  (shape_.length >> 30) + 1));
    radix.wide_positions = shape_.length > INT32_MAX;

    TopkScratch& scratch = plan.scratch;
    ScratchLayout layout;
    const auto place_list = [&](int list, ScratchLayout& within) {
      scratch.list_keys[list] = within.Add(shape_.rows * shape_.k * shape_.key_bytes);
      scratch.list_positions[list] =
          within.Add(shape_.rows * shape_.k * (radix.wide_positions ? 8 : 4));
    };
    scratch.histogram_bytes =
        rounds * shape_.rows * radix.passes * radix.histogram_parts * kRadixBins * 4;
    scratch.histograms = layout.Add(scratch.histogram_bytes);
    scratch.windows = layout.Add(shape_.rows * radix.passes * 16);
    scratch.tile_counts = layout.Add(shape_.rows * radix.tiles_per_row * 16);
    // The best runs go in the second list. The winners then replace the summary's keys.
    if (shape_.sorted || rounds == 2) place_list(1, layout);
    ScratchLayout later = layout;
    later.Add(shape_.rows * plan.summary.states_per_row * shape_.state_bytes);
    place_list(0, later);
    PlaceSummary(plan, layout);
    scratch.bytes = math::max(layout.Bytes(), later.Bytes());
  }

  const TopkShape& shape_;
  const DeviceProperties& device_;
  TopkTuning tuning_;
  TopkKernels kernels_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
