// The pieces that make up a tile, which is smaller than its box at the end of an axis.
#pragma once

#include "wavekit/engine/streaming/tile_shape.hpp"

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
      const long_index_t last = (box[axis] - 1) * shape.strides[axis];
      (last < 0 ? extent_before : extent_after) += magnitude(last);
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
    const auto side = [&](int axis, int groups) {
      return PieceSide{shape.strides[axis], static_cast<int>(staged.pitches[axis]), groups};
    };
    // Memory is slower in short bursts, but a piece shouldn't have more lanes than vectors.
    constexpr int kUsualWorkers = 16;
    const auto vectors = static_cast<int>(staged.piece_length / shape.types.vector_width);
    layout.lanes =
        math::max(block_size / places(inner_axis) / places(outer_axis),
                  1 << math::log2_floor(math::min(math::max(vectors, 1), kUsualWorkers)));
    const int groups = block_size / layout.lanes;
    layout.inner = side(inner_axis, math::min(places(inner_axis), groups));
    layout.outer = side(outer_axis, groups / layout.inner.groups);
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
  long_index_t extent_before = 0;
  long_index_t extent_after = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
