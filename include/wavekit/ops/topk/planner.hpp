// Chooses a top-k's regime, from its shape and the device alone. The limits are measured ones.
#pragma once

#include "wavekit/ops/topk/block_plan.hpp"
#include "wavekit/ops/topk/radix_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

class TopkPlanner {
 public:
  constexpr TopkPlanner(const TopkShape& shape, const DeviceProperties& device,
                        const TopkTuning& tuning = {}, const TopkKernels& kernels = {})
      : shape_(shape), device_(device), tuning_(tuning), kernels_(kernels) {}

  constexpr TopkPlan Plan() const {
    TopkPlan plan;
    if (Try(tuning_.regime, plan)) return plan;
    // A static call compiles what suits the usual device. On another, that may merely serve.
    for (const bool must_suit : {true, false}) {
      for (const TopkRegime regime :
           {TopkRegime::kLanes, TopkRegime::kTiny, TopkRegime::kWave, TopkRegime::kOwnSummary,
            TopkRegime::kStoredSummary, TopkRegime::kSample, TopkRegime::kWholeRow,
            TopkRegime::kRadix}) {
        if ((!must_suit || Suits(regime)) && Try(regime, plan)) return plan;
      }
    }
    return plan;
  }

 private:
  // Whether a block for each row is enough: they reach `percent` of the multiprocessors, or the
  // rows are so short that they soon end anyway.
  constexpr bool BlocksKeepUp(int percent, long_index_t short_row_bytes) const {
    return 100 * shape_.rows >= percent * device_.multiprocessors ||
           shape_.RowBytes() <= short_row_bytes;
  }

  // Networks cost the same for each element, where a wave's search costs most for each row.
  constexpr bool SuitsLanes() const {
    const int per_element = kept_by_each_lane(shape_.k) * (shape_.key_bits < 32 ? 1 : 4);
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

  // With a large k, a summary has a key for each element and saves few reads. It still pays where
  // there are few rows, or where they would be read several times for want of a sample.
  constexpr bool SuitsStridedSummary() const {
    if (shape_.PerWinner() >= 8 || shape_.rows < device_.multiprocessors) return true;
    const double break_even = shape_.element_bytes < 4 ? 2.5 : 4.25;
    return static_cast<double>(shape_.length) > break_even * static_cast<double>(shape_.k) &&
           !Suits(TopkRegime::kSample);
  }

  // Merging lanes costs as much as a group, so a lane takes several unless the device would idle.
  constexpr int LaneBits() const {
    const int groups = static_cast<int>(
        math::integer_divide_ceil(math::min(shape_.length, kLanesTopkLength), kKeyGroup));
    if (tuning_.block_size > 0) return math::min(whole_log2(tuning_.block_size), 5);
    int bits = shape_.Contiguous() ? math::min(whole_log2(groups / 8), 3) : 0;
    while (bits < 5 && 2 << bits <= groups && shape_.rows << bits < 384 * device_.multiprocessors)
      ++bits;
    return bits;
  }

  // Whether a regime is the quickest of those that are left, should it serve.
  constexpr bool Suits(TopkRegime regime) const {
    const long_index_t runs_per_winner = shape_.PerWinner() / shape_.ShortestRun();
    switch (regime) {
      case TopkRegime::kLanes:
        return SuitsLanes();
      case TopkRegime::kWave:
        return SuitsWave();
      case TopkRegime::kOwnSummary:
        return runs_per_winner >= (shape_.k < 256 ? 3 : 8) && BlocksKeepUp(45, 96 << 10) &&
               shape_.RowBytes() <= 2 << 20;
      case TopkRegime::kStoredSummary:
        if (!shape_.Contiguous()) return SuitsStridedSummary();
        return runs_per_winner >= 8 || (runs_per_winner >= 3 && !BlocksKeepUp(33, 96 << 10));
      case TopkRegime::kSample:
        return shape_.PerWinner() >= 4 && shape_.length >= 4096 && BlocksKeepUp(33, 1 << 20);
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
        plan_radix_topk({shape_, device_, tuning_, kernels_}, plan);
        return kernels_.radix;
      default:
        return plan_block_topk({shape_, device_, tuning_, kernels_}, plan);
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

  const TopkShape& shape_;
  const DeviceProperties& device_;
  TopkTuning tuning_;
  TopkKernels kernels_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
