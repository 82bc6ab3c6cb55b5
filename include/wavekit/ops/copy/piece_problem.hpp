// A whole tensor and its pieces along an axis: the checks, and the form that one launch can move.
#pragma once

#include <cstddef>
#include <vector>

#include "wavekit/ops/copy/problem.hpp"
#include "wavekit/problem/row_layouts.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

using PieceInfos = std::vector<const TensorInfo*>;

inline Axis check_piece_shapes(const char* operation, const TensorInfo& whole,
                               const PieceInfos& pieces, long_index_t given_axis) {
  if (whole.layout.rank == 0) fail(operation, whole.name, " has rank 0, and so no axis");
  const Axis axis = resolve_axis(operation, "axis", given_axis, whole.layout.rank);
  long_index_t total = 0;
  for (const TensorInfo* piece : pieces) {
    if (!same_shape_but_for(axis, piece->layout, whole.layout)) {
      fail(operation, piece->name, " has lengths ", shape_text(piece->layout), ", but ", whole.name,
           " has ", shape_text(whole.layout), ", and only axis ", axis.index, " may differ");
    }
    total += math::min(length_on(piece->layout, axis), INT64_MAX - total);
  }
  if (total != whole.layout.lengths[axis.index]) {
    fail(operation, "the pieces' lengths on axis ", axis.index, " add up to ", total, ", but ",
         whole.name, " has ", whole.layout.lengths[axis.index]);
  }
  return axis;
}

// The copy between one piece and its part of the whole, which is on side `whole_side`.
inline CopyProblem make_piece_copy(Layout whole, const Layout& piece, Axis axis, long_index_t begin,
                                   int whole_side) {
  whole.lengths[axis.index] = piece.lengths[axis.index];
  CopyProblem problem =
      whole_side == kSink ? make_map_problem({&whole, &piece}) : make_map_problem({&piece, &whole});
  problem.origins[whole_side] += begin * whole.strides[axis.index];
  return problem;
}

// The dimensions of a PieceProblem. A row is contiguous in every tensor.
enum PieceDimension : int { kAlongRow, kAcrossRows, kAcrossBatches, kPieceRank };
using PieceExtents = Array<long_index_t, kPieceRank>;

struct Piece {
  long_index_t origin;  // from the first piece's first element to this one's
  long_index_t begin;   // on the dimension that is cut
  long_index_t length;
  PieceExtents strides;
};

// It has no pieces if the tensors don't merge into this form.
struct PieceProblem {
  PieceExtents lengths{{1, 1, 1}};
  PieceExtents strides{{1, 0, 0}};
  int cut = kAlongRow;
  std::vector<Piece> pieces;
};

// No piece is empty. Each element counts as `words` elements.
inline PieceProblem make_piece_problem(const Layout& whole, const PieceInfos& pieces, Axis axis,
                                       int words) {
  PieceProblem problem;
  const auto word_bytes = static_cast<long_index_t>(pieces[0]->element_bytes / words);
  for (const TensorInfo* piece : pieces) {
    const auto distance = static_cast<long_index_t>(piece->address - pieces[0]->address);
    problem.pieces.push_back({distance / word_bytes, 0, 1, {{1, 0, 0}}});
  }
  problem.lengths[kAlongRow] = words;
  int dimension = kAlongRow;
  bool closed = false;  // after the axis that is cut, no other can join its dimension
  for (const int next : AxisOrder(whole.rank, [&](int i) { return whole.strides[i]; })) {
    if (whole.lengths[next] == 1) continue;
    const auto continues = [&](const Layout& layout, const PieceExtents& strides) {
      return layout.lengths[next] == 1 ||
             layout.strides[next] * words == strides[dimension] * problem.lengths[dimension];
    };
    bool joins = !closed && continues(whole, problem.strides);
    for (std::size_t i = 0; joins && i < pieces.size(); ++i) {
      joins = continues(pieces[i]->layout, problem.pieces[i].strides);
    }
    if (!joins) {
      if (problem.lengths[kAlongRow] == 1 || ++dimension == kPieceRank) return {};
      problem.strides[dimension] = whole.strides[next] * words;
      for (std::size_t i = 0; i < pieces.size(); ++i) {
        const Layout& layout = pieces[i]->layout;
        problem.pieces[i].strides[dimension] =
            layout.lengths[next] == 1 ? 0 : layout.strides[next] * words;
      }
    }
    closed = next == axis.index;
    if (closed) {
      problem.cut = dimension;
      long_index_t begin = 0;
      for (std::size_t i = 0; i < pieces.size(); ++i) {
        problem.pieces[i].begin = begin;
        problem.pieces[i].length = pieces[i]->layout.lengths[next] * problem.lengths[dimension];
        begin += problem.pieces[i].length;
      }
    }
    problem.lengths[dimension] *= whole.lengths[next];
  }
  return problem;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
