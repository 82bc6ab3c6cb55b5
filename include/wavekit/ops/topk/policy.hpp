#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// docs/topk.md says what each one is for.
enum class TopkRegime {
  kAutomatic,
  kLanes,
  kTiny,
  kWave,
  kWholeRow,
  kSample,
  kOwnSummary,
  kStoredSummary,
  kRadix,
};

// Derive from this and hide the fields to change. Results don't depend on them, except for the
// order of an unsorted top-k. A 0, or a value that can't serve a call, leaves the choice to the
// plan.
struct TopkPolicy {
  static constexpr TopkRegime kRegime = TopkRegime::kAutomatic;
  static constexpr int kBlockSize = 0;  // threads that share a row
  static constexpr int kRunLength = 0;  // elements that one key of a summary or sample stands for
  static constexpr int kListCapacity = 0;     // candidates in shared memory
  static constexpr int kTopLevelKeys = 8192;  // a longer level of a summary gets another above it
  static constexpr int kSampleMargin = 3;  // standard deviations by which a sample's bound is low
};

namespace detail {

// A policy as a value, so that plans and kernels aren't instantiated for each.
struct TopkTuning {
  template <class Policy>
  static constexpr TopkTuning Of() {
    return {Policy::kRegime,       Policy::kBlockSize,    Policy::kRunLength,
            Policy::kListCapacity, Policy::kTopLevelKeys, Policy::kSampleMargin};
  }

  TopkRegime regime = TopkPolicy::kRegime;
  int block_size = TopkPolicy::kBlockSize;
  int run_length = TopkPolicy::kRunLength;
  int list_capacity = TopkPolicy::kListCapacity;
  int top_level_keys = TopkPolicy::kTopLevelKeys;
  int sample_margin = TopkPolicy::kSampleMargin;
};

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
