// From a thread of a HeldPlan to the rows that it works on.
#pragma once

#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/ops/common/row_engine/held_plan.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

struct Seat {
  long_index_t tile;
  long_index_t tile_block;
  int group;          // within the tile
  int member;         // within the block
  int first_row;      // of its vectors, within the tile
  unsigned row_mask;  // a bit for each row of its vectors that is the tile's
  bool in_tile;
  bool has_rows;  // false too in the groups that a last tile has no rows for
  bool reports;
};

template <int K>
constexpr Dimension<K> in_vectors(Dimension<K> dimension, int width) {
  dimension.length /= width;
  for (long_index_t& stride : dimension.strides) stride *= width;
  return dimension;
}

template <int K>
class Seating {
 public:
  Seating(const RowProblem<K>& problem, const HeldPlan& plan, const Holding& holding)
      : blocks_per_tile_(plan.BlocksPerTile()),
        inner_blocks_(plan.parts > 1 ? plan.tiles : plan.cluster),
        tiles_are_inner_(plan.parts > 1),
        inner_members_(plan.inner_members),
        groups_(plan.groups),
        members_(plan.members),
        across_(holding.across),
        last_tile_(plan.tiles - 1),
        last_groups_(
            static_cast<int>(problem.RowCount() / holding.across - last_tile_ * plan.groups)),
        next_row_(problem.across.Innermost().strides) {
    Dimensions<K> groups = problem.across;
    groups.Append(in_vectors(groups.RemoveInnermost(), holding.across));
    group_map_ = OffsetMap<K>{groups};
  }

  WAVEKIT_DEVICE int Groups() const { return groups_.Divisor(); }
  WAVEKIT_DEVICE int Members() const { return members_; }
  WAVEKIT_DEVICE long_index_t BlocksPerTile() const { return blocks_per_tile_; }

  template <Regime Kind>
  WAVEKIT_DEVICE Seat SeatIn(long_index_t block, int thread) const {
    Seat seat{block, 0, 0, 0, 0, kAllRows, true, false, false};
    if (Kind != Regime::kShortRows && BlocksPerTile() > 1) {
      const auto [outer, inner] = inner_blocks_.DivideWithRemainder(block);
      seat.tile = tiles_are_inner_ ? inner : outer;
      seat.tile_block = tiles_are_inner_ ? outer : inner;
    }

    const int line = inner_members_.Divide(thread);
    const int outer = is_contiguous(Kind) ? 0 : groups_.Divide(line);
    seat.group = line - outer * Groups();
    seat.first_row = seat.group * across_;
    seat.member = thread + (outer - line) * inner_members_.Divisor();
    seat.in_tile = is_contiguous(Kind) ? seat.group < Groups() : seat.member < members_;
    seat.has_rows = seat.in_tile && (seat.tile != last_tile_ || seat.group < last_groups_);
    seat.reports = seat.member == 0 && seat.tile_block == 0;
    return seat;
  }

  // Of the first row of the seat's group. Any row's will do for a seat that has none.
  WAVEKIT_DEVICE Offsets<K> RowOffsets(const Seat& seat) const {
    return group_map_(seat.tile * Groups() + (seat.has_rows ? seat.group : 0));
  }

  WAVEKIT_DEVICE Offsets<K> RowAfter(Offsets<K> offsets, int rows) const {
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < K; ++tensor) offsets[tensor] += rows * next_row_[tensor];
    return offsets;
  }

 protected:
  WAVEKIT_DEVICE const FastDivisor32& InnerMembers() const { return inner_members_; }
  WAVEKIT_DEVICE const FastDivisor32& GroupDivisor() const { return groups_; }

  OffsetMap<K> group_map_;

 private:
  long_index_t blocks_per_tile_;
  // Parts go tile by tile, so that neighbouring tiles meet in the cache lines that they share.
  FastDivisor inner_blocks_;
  bool tiles_are_inner_;
  FastDivisor32 inner_members_;
  FastDivisor32 groups_;
  int members_;
  int across_;
  long_index_t last_tile_;
  int last_groups_;
  Offsets<K> next_row_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
