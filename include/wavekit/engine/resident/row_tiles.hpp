// From a thread of a RegisterPlan to the rows that it works on.
#pragma once

#include "wavekit/collective/thread_slice.hpp"
#include "wavekit/engine/resident/register_plan.hpp"
#include "wavekit/engine/resident/row_fragment.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

struct ThreadCoordinate {
  long_index_t tile;
  long_index_t tile_block;  // which of the tile's blocks this is
  int group;
  int lane;           // within the block
  int first_row;      // of its vectors, within the tile
  unsigned row_mask;  // the rows of its vectors that are the tile's
  bool in_tile;       // false for the threads that only fill up a wave
  bool has_rows;      // false too in the groups that a last tile has no rows for
  bool reports;
};

template <int K>
constexpr Dimension<K> in_vectors(Dimension<K> dimension, int width) {
  dimension.length /= width;
  for (long_index_t& stride : dimension.strides) stride *= width;
  return dimension;
}

// The part that every layout of RegisterRowsKernel has. A group takes Across rows.
template <int K, int Across>
class RowTiles {
 public:
  constexpr RowTiles(const RowProblem<K>& problem, const RegisterPlan& plan)
      : threads_(plan.Threads()),
        blocks_per_tile_(plan.BlocksPerTile()),
        tiles_are_inner_(plan.splits > 1),
        next_row_(problem.across.Innermost().strides) {
    inner_blocks_ = FastDivisor{tiles_are_inner_ ? TileCount(problem.RowCount()) : plan.cluster};
    Dimensions<K> groups = problem.across;
    groups.Append(in_vectors(groups.RemoveInnermost(), Across));
    group_map_ = IndexMap<K>{groups};
  }

  constexpr long_index_t TileCount(long_index_t rows) const {
    return math::integer_divide_ceil(rows, TileRows());
  }

  WAVEKIT_HOST_DEVICE constexpr int TileRows() const { return threads_.Groups() * Across; }
  WAVEKIT_HOST_DEVICE constexpr const ThreadMap& Threads() const { return threads_; }
  WAVEKIT_DEVICE long_index_t BlocksPerTile() const { return blocks_per_tile_; }

  template <Regime Kind>
  WAVEKIT_DEVICE ThreadCoordinate CoordinateOf(long_index_t block, int thread,
                                               long_index_t rows) const {
    const auto [group, lane] =
        is_contiguous(Kind) ? threads_.AdjacentCoordinateOf(thread) : threads_.CoordinateOf(thread);
    ThreadCoordinate at{block, 0, group, lane, group * Across, kAllRows, true, false, false};
    if (Kind != Regime::kShortRows && BlocksPerTile() > 1) {
      const auto [outer, inner] = inner_blocks_.DivideWithRemainder(block);
      at.tile = tiles_are_inner_ ? inner : outer;
      at.tile_block = tiles_are_inner_ ? outer : inner;
    }
    at.in_tile = is_contiguous(Kind) ? group < threads_.Groups() : lane < threads_.Lanes();
    at.has_rows = at.in_tile && (at.tile * threads_.Groups() + group) * Across < rows;
    at.reports = lane == 0 && at.tile_block == 0;
    return at;
  }

  // Of the first row of the thread's group. Any row's will do for a thread that has none.
  WAVEKIT_DEVICE Offsets<K> RowOffsets(const ThreadCoordinate& at) const {
    return group_map_(at.tile * threads_.Groups() + (at.has_rows ? at.group : 0));
  }

  WAVEKIT_DEVICE Offsets<K> RowAfter(Offsets<K> offsets, int rows) const {
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < K; ++tensor) offsets[tensor] += rows * next_row_[tensor];
    return offsets;
  }

 protected:
  ThreadMap threads_;
  long_index_t blocks_per_tile_;
  // The tiles of one split run together, so that neighbours find the cache lines that they share.
  bool tiles_are_inner_;
  FastDivisor inner_blocks_;
  Offsets<K> next_row_;
  IndexMap<K> group_map_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
