// What a top-k call will launch. planner.hpp works it out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "wavekit/ops/topk/policy.hpp"
#include "wavekit/ops/topk/summary_shape.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr int kTinyTopkLength = 32;
inline constexpr int kLanesTopkLength = 4096;
inline constexpr int kLanesTopkK = 16;
inline constexpr int kFewKeysPerLane = 8;
inline constexpr int kManyKeysPerLane = 32;
inline constexpr int kBlockTopkFixedBytes = 2816;
inline constexpr int kRadixBits = 11;
inline constexpr int kRadixBins = 1 << kRadixBits;
inline constexpr int kRadixThreads = 512;
inline constexpr int kKeyGroup = 8;  // neighbouring items that a thread takes

// The sizes of sorting network that are compiled for TopkRegime::kLanes.
constexpr int kept_by_each_lane(long_index_t k) {
  if (k <= 2) return 2;
  return k <= 8 ? 8 : kLanesTopkK;
}

struct TopkShape {
  constexpr int Width() const { return kVectorBytes / element_bytes; }
  constexpr long_index_t RowBytes() const { return length * element_bytes; }
  constexpr long_index_t PerWinner() const { return length / k; }
  // Of a contiguous row's summary: what one lane reads.
  constexpr int ShortestRun() const { return Width() * kRunVectorsPerLane; }
  constexpr bool Contiguous() const { return step == 1; }

  long_index_t rows = 1;
  long_index_t length = 1;
  long_index_t k = 1;
  long_index_t step = 1;  // between the elements of a row
  bool sorted = true;
  int element_bytes = 4;
  int key_bytes = 4;
  int key_bits = 32;
  int state_bytes = 0;  // of a softmax over whole rows
};

// The kernels that a call site has compiled. A static shape leaves out those that it can't reach.
struct TopkKernels {
  bool tiny = true;
  bool lanes = true;
  int kept = 0;          // the one size of TopkRegime::kLanes, or 0 for all
  bool few_keys = true;  // this and the next are the two sizes of TopkRegime::kWave
  bool many_keys = true;
  bool block = true;
  bool summary = true;
  bool radix = true;
};

// All that a plan depends on.
struct TopkSetting {
  const TopkShape& shape;
  const DeviceProperties& device;
  TopkTuning tuning;
  TopkKernels kernels;
};

// Where a block's first bound on the k-th best comes from.
enum class FirstBound { kNone, kSample, kOwnSummary, kStoredSummary };

struct BlockTopkPlan {
  constexpr int SharedBytes() const { return kBlockTopkFixedBytes + first_bytes + second_bytes; }

  FirstBound first_bound = FirstBound::kNone;
  int capacity = 0;  // of a list
  // Of the two lists. The first holds the block's own summary or sample before it is needed, and
  // whichever the winners aren't in holds the map of their positions.
  int first_bytes = 0;
  int second_bytes = 0;
  int sample_rank = 0;  // of the sample that is the bound
  int sort_limit = 0;   // a longer list is shortened before it is sorted
  bool sorts = true;
};

// The k-th best key is the `need`-th best of those in a range that starts at `low`.
struct alignas(16) RadixWindow {
  std::uint64_t low;
  long_index_t need;
};

// A tile's keys that are above the k-th best, and those that equal it.
struct alignas(16) TileCounts {
  long_index_t above;
  long_index_t ties;
};

struct RadixTopkPlan {
  // In the histograms of one round.
  constexpr long_index_t BinsPerRow() const {
    return long_index_t{passes} * histogram_parts * kRadixBins;
  }

  int passes = 0;  // of a round, to find the k-th best key
  int key_bits = 0;
  int run_bits = 0;
  int tiles_per_row = 0;
  int histogram_parts = 0;  // tiles take turns among these, so that 32-bit counts suffice

  bool wide_positions = false;
};

// Offsets in bytes.
struct TopkScratch {
  std::size_t summary_keys = 0;
  std::size_t summary_states = 0;
  std::size_t histograms = 0;
  std::size_t histogram_bytes = 0;
  std::size_t windows = 0;
  std::size_t tile_counts = 0;
  Array<std::size_t, 2> list_keys = {};
  Array<std::size_t, 2> list_positions = {};
  std::size_t bytes = 0;
};

struct TopkPlan {
  TopkRegime regime = TopkRegime::kRadix;
  int threads = 256;
  int lane_bits = 0;  // 2^lane_bits lanes share a short row, or a strided row's run
  int keys_per_lane = 0;
  SummaryShape summary;
  int summary_threads = 0;  // 0 where no kernel stores a summary
  long_index_t summary_blocks_per_row = 0;
  BlockTopkPlan block;
  RadixTopkPlan radix;
  TopkScratch scratch;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
