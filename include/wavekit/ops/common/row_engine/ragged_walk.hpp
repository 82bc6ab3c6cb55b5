// The strands of neighbouring rows that don't make aligned vectors.
//
// A strand's step is a multiple of the vector width, so all its elements are equally misaligned.
// Each member therefore shifts its vectors to aligned addresses, and the first and last of them
// reach over the sides of the tile.
#pragma once

#include <cstdint>

#include "wavekit/ops/common/row_engine/strided_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The first Tensors of the K tensors have the same strides, and are equally misaligned.
template <int Tensors, int K, int Width>
class RaggedWalk : public StridedWalk<Tensors, K> {
 public:
  RaggedWalk(const RowProblem<K>& problem, const HeldPlan& plan, const Holding& holding)
      : StridedWalk<Tensors, K>(problem, plan, holding),
        tiles_per_run_(
            math::integer_divide_ceil(problem.across.Innermost().length, plan.tile_rows)),
        run_length_(problem.across.Innermost().length),
        reach_(reach_of(problem, 0)),
        tile_rows_(plan.tile_rows),
        origin_(plan.origin),
        step_(static_cast<std::uint32_t>(problem.along.Innermost().strides[0])) {
    Dimensions<K> tiles = problem.across;
    Dimension<K> run = in_vectors(tiles.RemoveInnermost(), tile_rows_);
    run.length = tiles_per_run_.Divisor();
    tiles.Append(run);
    this->group_map_ = OffsetMap<K>{tiles};
  }

  template <Regime Kind>
  WAVEKIT_DEVICE Seat SeatIn(long_index_t block, int thread) const {
    Seat seat = Seating<K>::template SeatIn<Kind>(block, thread);
    const long_index_t in_run = tiles_per_run_.DivideWithRemainder(seat.tile).remainder;
    const auto address = static_cast<std::uint32_t>(this->group_map_(seat.tile)[0]) +
                         static_cast<std::uint32_t>(this->MemberOf(seat)) * step_;
    seat.first_row = seat.group * Width - static_cast<int>((origin_ + address) % Width);
    const auto rows = static_cast<int>(math::min(run_length_ - in_run * tile_rows_, tile_rows_));
    const int end = math::clamp(rows - seat.first_row, 0, Width);
    if (end < Width) seat.row_mask = (1U << end) - 1;
    seat.row_mask &= kAllRows << math::max(-seat.first_row, 0);
    seat.has_rows = seat.in_tile && end > 0;
    return seat;
  }

  WAVEKIT_DEVICE Offsets<K> RowOffsets(const Seat& seat) const {
    return this->RowAfter(this->group_map_(seat.tile), seat.first_row);
  }

  // Whether whole vectors would reach outside the tensors.
  WAVEKIT_DEVICE bool Overhangs(const Strand<Tensors>& strand) const {
    return !reach_.Holds(strand.address[0], (strand.count - 1) * strand.step[0] + Width);
  }

 private:
  FastDivisor tiles_per_run_;
  long_index_t run_length_;
  Reach reach_;
  int tile_rows_;
  std::uint32_t origin_;
  std::uint32_t step_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
