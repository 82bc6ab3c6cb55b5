// The pieces that make up a tile, which is smaller than its box at the end of an axis.
#pragma once

#include "wavekit/ops/reduce/tile_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A count that depends on how far a tile reaches along its outermost kept and reduced axes.
struct TileCount {
  WAVEKIT_DEVICE int operator()(int kept_steps, int reduced_steps) const {
    return least + kept_steps * per_kept_step + reduced_steps * per_reduced_step;
  }

  int least = 1;
  int per_kept_step = 0;
  int per_reduced_step = 0;
};

struct TilePieces {
  constexpr TilePieces() = default;

  constexpr TilePieces(const ReduceTileShape& shape, const TileBox& box, const StagedBox& staged,
                       TileAxis kept, TileAxis reduced, int block_size)
      : rows_per_step(static_cast<int>(count_rows(box) / box[kept])),
        positions_per_step(static_cast<int>(count_positions(box) / box[reduced])) {
    // Missing sides stand on the run, with one piece.
    int inner_axis = kRun;
    int outer_axis = kRun;
    for (int axis = 0; axis < kTileAxes; ++axis) {
      if (box[axis] == 1) continue;
      const long_index_t reach = (box[axis] - 1) * shape.strides[axis];
      (reach < 0 ? reach_back : reach_on) += magnitude(reach);
      const bool in_piece = axis < staged.first_outer_axis;
      const bool is_inner = axis == staged.first_outer_axis && staged.outer_axes == 2;
      if (!in_piece) (is_inner ? inner_axis : outer_axis) = axis;
      TileCount& count = in_piece ? length : is_inner ? inner : outer;
      const int growth = in_piece ? static_cast<int>(shape.strides[axis]) : 1;
      if (axis == kept) count.per_kept_step = growth;
      if (axis == reduced) count.per_reduced_step = growth;
      count.least +=
          (axis == kept || axis == reduced ? -1 : static_cast<int>(box[axis] - 1)) * growth;
    }
    const auto places = [&](int axis) {
      return math::next_power_of_two(axis == kRun ? 1 : static_cast<int>(box[axis]));
    };
    const auto side = [&](int axis, int teams) {
      return PieceSide{shape.strides[axis], static_cast<int>(staged.pitches[axis]), teams};
    };
    // Memory is slower in short bursts, but a piece shouldn't have more workers than vectors.
    constexpr int kUsualWorkers = 16;
    const auto vectors = static_cast<int>(staged.piece_length / shape.types.vector_width);
    layout.workers =
        math::max(block_size / places(inner_axis) / places(outer_axis),
                  1 << math::log2_floor(math::min(math::max(vectors, 1), kUsualWorkers)));
    const int teams = block_size / layout.workers;
    layout.inner = side(inner_axis, math::min(places(inner_axis), teams));
    layout.outer = side(outer_axis, teams / layout.inner.teams);
  }

  WAVEKIT_DEVICE PieceCounts Counts(int rows, int positions) const {
    const int kept = rows_per_step.Divide(rows);
    const int reduced = positions_per_step.Divide(positions);
    return {length(kept, reduced), inner(kept, reduced), outer(kept, reduced)};
  }

  PieceLayout layout;
  FastDivisor32 rows_per_step;
  FastDivisor32 positions_per_step;
  TileCount length;
  TileCount inner;
  TileCount outer;
  // A whole box's addresses, around that of its first element.
  long_index_t reach_back = 0;
  long_index_t reach_on = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
