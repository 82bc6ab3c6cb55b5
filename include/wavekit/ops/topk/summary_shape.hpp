// A summary of each row: the best key of each run of elements, then of each run of runs.
// The k best elements lie in the k best runs of any level, so only those are read again.
#pragma once

#include "wavekit/core/array.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr int kMaxSummaryLevels = 3;
// A summary's keys are stored and searched this many at once.
inline constexpr int kSummaryKeyGroup = 4;
// A lane reads this many vectors of each of this many runs at once.
inline constexpr int kRunVectorsPerLane = 4;
inline constexpr int kRunsPerLane = 2;
inline constexpr int kLaneVectors = kRunsPerLane * kRunVectorsPerLane;

// Runs of a contiguous row cover its aligned vectors. Its edges belong to none.
struct SummaryLevel {
  WAVEKIT_HOST_DEVICE constexpr long_index_t RunsIn(long_index_t covered_elements) const {
    return (covered_elements + (long_index_t{1} << run_bits) - 1) >> run_bits;
  }

  int run_bits = 0;         // a run has 2^run_bits elements
  long_index_t offset = 0;  // of its keys among the row's
};

struct SummaryShape {
  int level_count = 0;
  Array<SummaryLevel, kMaxSummaryLevels> levels = {};  // the shortest runs first
  long_index_t keys_per_row = 0;
  long_index_t states_per_row = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
