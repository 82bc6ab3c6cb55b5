// The row engine's kernels, and which of them suits a problem.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/ops/common/row_engine/geometry.hpp"
#include "wavekit/ops/common/row_engine/tuning.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

enum class Regime {
  kShortRows,      // a few lanes a row, with a vector or two each
  kRows,           // lanes, a block or a cluster hold a row as vectors
  kSegments,       // the same for rows of several dimensions, in aligned segments
  kColumns,        // each vector has one element from each of several rows
  kRaggedColumns,  // the same at any alignment
  kScalars,        // any strides
  kStaged,         // a range at any alignment goes through shared memory
};

WAVEKIT_HOST_DEVICE constexpr bool is_contiguous(Regime regime) {
  return regime == Regime::kShortRows || regime == Regime::kRows;
}

inline constexpr int kLineBytes = 128;

// What one thread holds in registers: `slots` vectors that run along a row or across rows.
struct Holding {
  int along;
  int across;
  int slots;
  int bytes;
  int max_threads;  // a block, for that to fit
};

// What planning needs to know of a call's types.
struct Footprint {
  static constexpr int kRegistersPerThread = 32;
  static constexpr int kHeldBytesPerThread = 4 * kRegistersPerThread;
  static constexpr int kMostRowsPerThread = 4;
  // So that a block's statistics fit in any device's shared memory.
  static constexpr int kStatisticBytesPerThread = 64;
  static constexpr int kHeldElementsPerThread = 64;
  static constexpr int kShortRowSlots = 2;

  int width;  // elements in a vector of every tensor
  int inputs;
  int first_bytes;  // an element of the first input
  int held_bytes;   // an element, over all inputs
  int real_bytes;
  int statistic_bytes;
  bool has_mark;
  bool is_plain;                   // vectors may be read that reach over a row's neighbours
  long_index_t static_length = 0;  // of the last axis
  int staged_bytes = held_bytes + real_bytes;  // an element, with its result

  constexpr int ElementBytes() const { return kVectorBytes / width; }
  constexpr bool HasLargeStatistic() const { return statistic_bytes > 8; }

  constexpr Holding HoldingOf(Regime regime) const {
    const int elements = math::min(kHeldBytesPerThread / math::next_power_of_two(held_bytes),
                                   kHeldElementsPerThread);
    Holding holding{1, 1, 0, 0, real_bytes > 4 ? kMaxBlockSize / 2 : kMaxBlockSize};
    if (regime == Regime::kScalars) {
      holding.slots = math::min(elements, kRegistersPerThread / inputs);
    } else if (regime == Regime::kColumns || regime == Regime::kRaggedColumns) {
      holding.across =
          math::min(width, kMostRowsPerThread, kStatisticBytesPerThread / statistic_bytes);
      holding.slots = elements / holding.across;
      if (HasLargeStatistic()) holding.max_threads = kMaxBlockSize / 2;
    } else {
      holding.along = width;
      holding.slots = math::max(elements / width, 1);
      if (regime == Regime::kShortRows) holding.slots = math::min(holding.slots, kShortRowSlots);
    }
    // These would otherwise spill registers.
    if (regime == Regime::kRows && real_bytes == 4 && held_bytes > inputs * ElementBytes()) {
      // With half the threads, a transform that widens its values has as many loads in flight.
      holding.max_threads = kMaxBlockSize / 2;
      holding.slots *= 2;
    } else if (regime == Regime::kRows && real_bytes == 4 && (has_mark || !is_plain)) {
      holding.max_threads = kMaxBlockSize * 3 / 4;
    }
    holding.bytes = holding.along * holding.across * holding.slots * held_bytes;
    return holding;
  }
};

template <class Op, class Tensors>
inline constexpr Footprint kFootprintOf = {Tensors::kWidth,
                                           Op::kInputs,
                                           sizeof(typename Tensors::First::value_type),
                                           Tensors::kHeldBytes,
                                           sizeof(typename Op::Real),
                                           sizeof(typename Op::Statistic),
                                           Op::kHasMark,
                                           Tensors::kIsPlain};

// The most that a staged tile may need for the rows that can't be parted.
inline constexpr int kMaxStagedBytes = 48 * 1024;
inline constexpr int kMaxStagedLength = 2048;

constexpr bool fits_staged(const Footprint& footprint, long_index_t length, long_index_t rows) {
  return length <= kMaxStagedLength && rows * length * footprint.staged_bytes <= kMaxStagedBytes;
}

// Whether a staged tile is whole slabs, and not a piece of each step along the rows.
constexpr bool stages_slabs(const Geometry& geometry, const Footprint& footprint) {
  constexpr int kWorthwhileRun = 1024;
  const long_index_t run_rows = geometry.slabs * geometry.slab_rows;
  return geometry.slab_rows > 0 && fits_staged(footprint, geometry.length, geometry.slab_rows) &&
         (run_rows == geometry.rows || run_rows * geometry.length >= kWorthwhileRun);
}

constexpr Regime vector_regime(long_index_t length, const Footprint& footprint,
                               const Tuning& tuning) {
  const int most = kMinWaveSize * footprint.HoldingOf(Regime::kShortRows).slots * footprint.width;
  const bool is_short =
      length <= most && length * footprint.ElementBytes() <= tuning.short_row_bytes;
  return is_short ? Regime::kShortRows : Regime::kRows;
}

constexpr Regime best_regime(const Geometry& geometry, const Footprint& footprint,
                             const Tuning& tuning) {
  constexpr int kCoalescedBytes = 64;
  constexpr int kRaggedNeighbours = 24;  // with fewer, too many vectors overhang
  const int bytes = footprint.ElementBytes();
  const bool slabs = stages_slabs(geometry, footprint);
  if (geometry.aligned_segments &&
      (geometry.rank == 1 || geometry.SegmentLength() * bytes >= kCoalescedBytes)) {
    return geometry.rank == 1 ? vector_regime(geometry.length, footprint, tuning)
                              : Regime::kSegments;
  }
  if (geometry.contiguous && geometry.rank == 1) {
    const bool is_short = geometry.length * footprint.held_bytes <= tuning.staged_row_bytes;
    if (slabs && (is_short || !geometry.same_phase)) return Regime::kStaged;
    return geometry.same_phase ? vector_regime(geometry.length, footprint, tuning)
                               : Regime::kScalars;
  }
  const Holding columns = footprint.HoldingOf(Regime::kColumns);
  const bool whole_lines = geometry.aligned_columns && geometry.slab_rows * bytes >= kLineBytes;
  if (slabs && !whole_lines) return Regime::kStaged;
  // Registers would have too few bytes in flight.
  const bool few =
      geometry.aligned_columns
          ? geometry.length * columns.across * footprint.held_bytes <= tuning.tiny_column_bytes
          : geometry.length * footprint.held_bytes <= tuning.staged_column_bytes;
  if (few && geometry.contiguous_columns && geometry.neighbours >= kMaxWaveSize &&
      fits_staged(footprint, geometry.length, 2 * kMaxWaveSize)) {
    return Regime::kStaged;
  }
  if (geometry.aligned_columns) return Regime::kColumns;
  const bool ragged =
      geometry.ragged_columns && footprint.is_plain && geometry.neighbours >= kRaggedNeighbours &&
      geometry.length * geometry.neighbours >= kMinWaveSize * columns.slots * columns.across;
  return ragged ? Regime::kRaggedColumns : Regime::kScalars;
}

// A static length has the kernel for packed rows of that length, and the one for any strides.
constexpr bool is_compiled(Regime regime, const Footprint& footprint, const Tuning& tuning) {
  const long_index_t length = footprint.static_length;
  if (regime == Regime::kSegments && footprint.has_mark) return false;
  if (regime == Regime::kRaggedColumns && !footprint.is_plain) return false;
  if (length == 0 || regime == Regime::kScalars) return true;
  Footprint widest = footprint;
  widest.staged_bytes = footprint.held_bytes + footprint.real_bytes;
  const Geometry packed{.length = length,
                        .contiguous = true,
                        .same_phase = true,
                        .aligned_segments = length % footprint.width == 0,
                        .slab_rows = 1};
  return regime == best_regime(packed, widest, tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
