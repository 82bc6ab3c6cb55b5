// The row engine's kernels, and what planning needs to know of a call's types.
#pragma once

#include "wavekit/collective/staging.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

enum class Regime {
  kShortRows,      // a few lanes a row, with a few vectors each
  kRows,           // lanes, a block or a cluster hold a row as vectors
  kSegments,       // the same for rows of several dimensions, in aligned segments
  kColumns,        // each vector has one element from each of several rows
  kRaggedColumns,  // the same for narrow elements at any alignment
  kPanels,         // vectors at any alignment and in several dimensions, held in shared memory
  kScalars,        // any strides
  kStaged,         // short rows at any alignment go through shared memory
};

WAVEKIT_HOST_DEVICE constexpr bool is_contiguous(Regime regime) {
  return regime == Regime::kShortRows || regime == Regime::kRows;
}

// What one thread holds in registers: `slots` vectors that run along a row or across rows.
struct Holding {
  int along;
  int across;
  int slots;
  int bytes;
  int max_threads;  // a block, for that to fit
};

struct Footprint {
  static constexpr int kRegistersPerThread = 32;
  static constexpr int kHeldBytesPerThread = 4 * kRegistersPerThread;
  static constexpr int kMostRowsPerThread = 4;
  // So that a block's statistics fit in any device's shared memory.
  static constexpr int kStatisticBytesPerThread = 80;
  static constexpr int kHeldElementsPerThread = 64;
  static constexpr int kShortRowSlots = 2;

  int width;   // elements in a vector of every tensor
  int widest;  // and the most in a vector of any
  int inputs;
  // An element of all inputs together: in memory, in registers and when staged.
  int stored_bytes;
  int held_bytes;
  int input_bytes;
  int first_bytes;  // of the first input alone, when staged
  int real_bytes;
  int statistic_bytes;
  bool has_mark;
  bool is_direct;  // no tensor needs indices
  bool is_plain;   // nor has a transform, and the operation has no tensors of its own

  long_index_t static_length = 0;               // of the last axis
  int staged_bytes = input_bytes + real_bytes;  // an element, with its result
  bool in_place = true;

  constexpr int ElementBytes() const { return kVectorBytes / width; }
  constexpr bool HasLargeStatistic() const { return statistic_bytes > 8; }

  // How many rows a thread can gather statistics for.
  constexpr int MostRows() const {
    return math::min(width, 1 << math::log2_floor(kStatisticBytesPerThread / statistic_bytes));
  }

  // Wider elements are quick enough one by one.
  constexpr bool HasRaggedColumns() const {
    return is_plain && ElementBytes() < 4 && real_bytes == 4;
  }

  constexpr Holding HoldingOf(Regime regime) const {
    const int elements = math::min(kHeldBytesPerThread / math::next_power_of_two(held_bytes),
                                   kHeldElementsPerThread);
    Holding holding{1, 1, 0, 0, real_bytes > 4 ? kMaxBlockSize / 2 : kMaxBlockSize};
    if (regime == Regime::kPanels) {
      holding.max_threads = kMaxBlockSize / 2;
    } else if (regime == Regime::kScalars) {
      holding.slots = math::min(elements, kRegistersPerThread / inputs);
    } else if (regime == Regime::kColumns || regime == Regime::kRaggedColumns) {
      holding.across = math::min(MostRows(), kMostRowsPerThread);
      holding.slots = elements / holding.across;
      if (HasLargeStatistic()) holding.max_threads = kMaxBlockSize / 2;
    } else {
      holding.along = width;
      holding.slots = math::max(elements / width, 1);
      if (regime == Regime::kShortRows)
        holding.slots = math::min(holding.slots, kShortRowSlots * (is_direct ? 1 : 2));
    }
    // These would otherwise spill registers.
    if (real_bytes == 4 && !is_direct && regime != Regime::kShortRows) {
      // Half the threads that hold twice as much have as many loads in flight.
      holding.max_threads = kMaxBlockSize / 2;
      if (regime != Regime::kScalars && elements < kHeldElementsPerThread && !HasLargeStatistic())
        holding.slots *= 2;
    } else if (real_bytes == 4 && (regime == Regime::kRows ? has_mark : !is_direct)) {
      holding.max_threads = kMaxBlockSize * 3 / 4;
    }
    holding.bytes = holding.along * holding.across * holding.slots * held_bytes;
    return holding;
  }
};

template <class Op, class Tensors>
constexpr Footprint footprint_of() {
  return {.width = Tensors::kWidth,
          .widest = Tensors::kWidest,
          .inputs = Op::kInputs,
          .stored_bytes = Tensors::kStoredBytes,
          .held_bytes = Tensors::kHeldBytes,
          .input_bytes = Tensors::kStagedBytes,
          .first_bytes = sizeof(staging_t<typename Tensors::First>),
          .real_bytes = sizeof(typename Op::Real),
          .statistic_bytes = sizeof(typename Op::Statistic),
          .has_mark = Op::kHasMark,
          .is_direct = Tensors::kIsDirect,
          .is_plain = Tensors::kIsPlain && Op::kRowTensors == 0};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
