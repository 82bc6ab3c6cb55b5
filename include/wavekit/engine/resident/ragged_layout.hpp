// The slices of neighbouring rows that don't make aligned vectors.
//
// A slice's step is a multiple of the vector width, so all its items are equally misaligned. Each
// lane therefore shifts its vectors to aligned addresses. The first and last groups' vectors then
// include rows outside the tile, which are read but not written.
#pragma once

#include "wavekit/engine/resident/general_layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// The K tensors have the same strides, and are equally misaligned.
template <int K, int Width>
class RaggedLayout : public GeneralLayout<K, 1, Width> {
 public:
  constexpr RaggedLayout(const RowProblem<K>& problem, const RegisterPlan& plan)
      : GeneralLayout<K, 1, Width>(problem, plan),
        neighbours_(problem.across.Innermost().length),
        tiles_across_(math::integer_divide_ceil(neighbours_, plan.tile_rows)),
        tile_rows_(plan.tile_rows),
        origin_(plan.origin),
        step_(static_cast<std::uint32_t>(problem.along.Innermost().strides[0])) {
    if (plan.splits > 1) this->inner_blocks_ = FastDivisor{TileCount(problem.RowCount())};
    Dimensions<K> tiles = problem.across;
    Dimension<K> across = in_vectors(tiles.RemoveInnermost(), tile_rows_);
    across.length = tiles_across_.Divisor();
    tiles.Append(across);
    this->group_map_ = IndexMap<K>{tiles};
  }

  constexpr long_index_t TileCount(long_index_t rows) const {
    return rows / neighbours_ * tiles_across_.Divisor();
  }

  WAVEKIT_HOST_DEVICE constexpr int TileRows() const { return tile_rows_; }

  template <Regime Kind>
  WAVEKIT_DEVICE ThreadCoordinate CoordinateOf(long_index_t block, int thread,
                                               long_index_t row_count) const {
    ThreadCoordinate at = RowTiles<K, Width>::template CoordinateOf<Kind>(block, thread, row_count);
    const long_index_t skipped = tiles_across_.DivideWithRemainder(at.tile).remainder * tile_rows_;
    const auto address = static_cast<std::uint32_t>(this->group_map_(at.tile)[0]) +
                         static_cast<std::uint32_t>(this->LaneOf(at)) * step_;
    at.first_row -= static_cast<int>((origin_ + address) % Width);
    const auto rows = static_cast<int>(math::min(neighbours_ - skipped, tile_rows_));
    const int end = math::clamp(rows - at.first_row, 0, Width);
    if (end < Width) at.row_mask = (1U << end) - 1;
    at.row_mask &= kAllRows << math::max(-at.first_row, 0);
    at.has_rows = at.in_tile && end > 0;
    return at;
  }

  WAVEKIT_DEVICE Offsets<K> RowOffsets(const ThreadCoordinate& at) const {
    return this->RowAfter(this->group_map_(at.tile), at.first_row);
  }

 private:
  long_index_t neighbours_;
  FastDivisor tiles_across_;
  int tile_rows_;
  std::uint32_t origin_;
  std::uint32_t step_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
