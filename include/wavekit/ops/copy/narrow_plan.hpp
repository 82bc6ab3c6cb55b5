// Narrow pieces of packed tensors go through shared memory, a few of the whole's rows at a time.
// Those rows are one run in the whole, and one run in each piece.
#pragma once

#include <algorithm>

#include "wavekit/ops/copy/piece_rows.hpp"
#include "wavekit/ops/copy/policy.hpp"
#include "wavekit/ops/copy/tile_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct NarrowPiece {
  long_index_t origin;
  int begin;
  FastDivisor32 width;
  std::uint32_t row_starts;  // a bit at each multiple of the width, within a vector
};

struct NarrowPlan {
  long_index_t row_count = 0;
  int tile_rows = 0;
  int row_length = 0;
  bool has_edges = false;  // in a piece of a full tile
  TileDescriptor tile = make_tile_descriptor(0, 0);
  PieceSearch<int> vectors;
  Array<NarrowPiece, kPiecesPerLaunch> pieces = {};
  long_index_t tile_count = 0;
  int threads = 0;
  int shared_bytes = 0;
};

inline bool has_narrow_packed_pieces(const PieceProblem& problem, const CopyEnds& ends,
                                     const CopyTuning& tuning) {
  const auto count = static_cast<long_index_t>(problem.pieces.size());
  const long_index_t row_length = problem.lengths[kAlongRow];
  if (problem.cut != kAlongRow || problem.lengths[kAcrossBatches] > 1 ||
      problem.strides[kAcrossRows] != row_length || count > kPiecesPerLaunch) {
    return false;
  }
  long_index_t starts = ends.source_origin | ends.sink_origin;
  for (const Piece& piece : problem.pieces) {
    if (piece.strides[kAcrossRows] != piece.length) return false;
    starts |= piece.origin | piece.length;
  }
  const bool aligned = starts % math::min(ends.source_width, ends.sink_width) == 0;
  // Unaligned pieces gain more from this than a transpose's rows do from tiles.
  return tuning.IsShortRow(row_length * ends.staged_bytes / count / (aligned ? 1 : 4), aligned);
}

// Looks at the first element that each lane of a wave takes from the widest piece.
inline TileDescriptor choose_tile_descriptor(const NarrowPlan& plan, const CopyEnds& ends) {
  const NarrowPiece& widest =
      *std::ranges::max_element(plan.pieces, {}, [](const auto& p) { return p.width.Divisor(); });
  BankSample sample{ends.staged_bytes};
  for (int lane = 0; lane < kBankCount; ++lane) {
    const int position = lane * ends.source_width;
    const int skipped = widest.width.Divide(position) * (plan.row_length - widest.width.Divisor());
    sample.Add(0, (widest.begin + position + skipped) * ends.staged_bytes);
  }
  return sample.BestDescriptor();
}

// A plan with no threads means that the pieces are better moved row by row.
inline NarrowPlan plan_narrow_pieces(const PieceProblem& problem, const CopyEnds& ends,
                                     int whole_side, const DeviceProperties& device,
                                     const CopyTuning& tuning) {
  if (!has_narrow_packed_pieces(problem, ends, tuning)) return {};
  NarrowPlan plan;
  plan.row_count = problem.lengths[kAcrossRows];
  const long_index_t row_bytes = problem.lengths[kAlongRow] * ends.staged_bytes;
  const int tile_bytes = tuning.TileBytesFor(row_bytes * plan.row_count, device);
  if (row_bytes > tile_bytes) return {};
  // A second row halves the work at the pieces' ends, which is worth a larger tile.
  const int least_rows = 2 * row_bytes <= tile_bytes * 3 / 2 ? 2 : 1;
  plan.tile_rows = math::max(static_cast<int>(tile_bytes / row_bytes), least_rows);
  const int unit = steps_per_sector(ends.staged_bytes);
  if (plan.tile_rows > unit) plan.tile_rows -= plan.tile_rows % unit;
  plan.tile_count = math::integer_divide_ceil(plan.row_count, plan.tile_rows);
  if (plan.tile_count > device.MaxGrid(tuning.tile_threads)) return {};

  plan.row_length = static_cast<int>(problem.lengths[kAlongRow]);
  const std::uint32_t base = whole_side == kSink ? ends.source_origin : ends.sink_origin;
  for (const Piece& piece : problem.pieces) {
    const auto width = static_cast<int>(piece.length);
    const int run = width * plan.tile_rows;
    std::uint32_t row_starts = 0;
    for (int i = 0; i < ends.source_width; i += width) row_starts |= 1U << i;
    plan.pieces[plan.vectors.Count()] = {piece.origin, static_cast<int>(piece.begin),
                                         FastDivisor32{width}, row_starts};
    plan.vectors.Append(run / ends.source_width);
    plan.has_edges = plan.has_edges || ((base + piece.origin) | run) % ends.source_width != 0;
  }
  plan.tile = choose_tile_descriptor(plan, ends);
  plan.threads = tuning.tile_threads;
  plan.shared_bytes = math::integer_least_multiple(
      plan.tile_rows * static_cast<int>(row_bytes) + kVectorBytes, kBankLineBytes);
  return plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
