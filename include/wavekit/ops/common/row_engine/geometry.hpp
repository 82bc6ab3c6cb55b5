// What planning needs to know of a problem's lengths, strides and alignment.
#pragma once

#include <cstdint>

#include "wavekit/ops/common/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

struct Geometry {
  long_index_t rows = 1;
  long_index_t length = 1;
  int rank = 1;  // of a row, whose innermost dimension is a segment
  Array<long_index_t, kMaxRank> lengths = {};
  long_index_t neighbours = 1;  // rows along the innermost dimension across

  bool rows_interleave = false;     // in the first tensor, neighbours are closer than a row's steps
  bool contiguous = false;          // each segment is
  bool same_phase = false;          // a segment is equally misaligned in every tensor
  bool aligned_segments = false;    // they are contiguous whole vectors
  bool aligned_lines = false;       // and start on a multiple of eight vectors
  bool contiguous_columns = false;  // neighbours are adjacent, in rows of one dimension and stride
  bool aligned_columns = false;     // neighbours make whole vectors

  bool ragged_columns = false;  // or would if they were shifted, which is the same in every tensor
  std::uint32_t origin = 0;     // of the first tensor
  long_index_t step = 1;        // along a segment, in the first tensor

  // A slab is `slab_rows` interleaved rows that fill a range, or 0 if rows don't do that.
  // `slabs` of them follow each other without a gap.
  long_index_t slab_rows = 0;
  long_index_t slabs = 1;

  constexpr long_index_t SegmentLength() const { return lengths[rank - 1]; }
};

// Asks questions of the first `Tensors` tensors of a problem together.
template <int Tensors, int K>
class StrideSurvey {
 public:
  constexpr StrideSurvey(const RowProblem<K>& problem, const Array<std::uint32_t, Tensors>& origins)
      : problem_(problem), origins_(origins) {}

  static constexpr bool AllStepBy(const Dimension<K>& dimension, long_index_t stride) {
    bool all = true;
    for (int i = 0; i < Tensors; ++i) all = all && dimension.strides[i] == stride;
    return all;
  }

  // Whether the tensors are equally misaligned wherever a step of a dimension leads.
  constexpr bool SamePhase(int width) const {
    bool same = true;
    for (int i = 1; i < Tensors; ++i) {
      same = same && (origins_[i] - origins_[0]) % width == 0;
      ForEachDimension([&](const Dimension<K>& dimension) {
        same = same && (dimension.strides[i] - dimension.strides[0]) % width == 0;
      });
    }
    return same;
  }

  constexpr bool SameStrides() const {
    bool same = true;
    ForEachDimension([&](const Dimension<K>& dimension) {
      same = same && AllStepBy(dimension, dimension.strides[0]);
    });
    return same;
  }

  // Whether `run` is whole aligned vectors wherever the other dimensions lead.
  constexpr bool IsAlignedRun(const Dimension<K>& run, int width) const {
    int odd_steps = 0;
    ForEachDimension([&](const Dimension<K>& dimension) {
      odd_steps += dimension.strides[0] % width != 0 ? 1 : 0;
    });
    return AllStepBy(run, 1) && run.length % width == 0 && origins_[0] % width == 0 &&
           odd_steps == 1 && SamePhase(width);
  }

 private:
  template <class Visit>
  constexpr void ForEachDimension(const Visit& visit) const {
    for (int i = 0; i < problem_.across.Rank(); ++i) visit(problem_.across[i]);
    for (int i = 0; i < problem_.along.Rank(); ++i) visit(problem_.along[i]);
  }

  const RowProblem<K>& problem_;
  Array<std::uint32_t, Tensors> origins_;
};

// `origins` are those of the sources and the sink, and the widths are of their vectors.
template <int Tensors, int K>
constexpr Geometry survey(const RowProblem<K>& problem,
                          const Array<std::uint32_t, Tensors>& origins, int row_width,
                          int column_width) {
  const StrideSurvey<Tensors, K> strides{problem, origins};
  const Dimension<K> segment = problem.along.Innermost();
  const Dimension<K> neighbours = problem.across.Innermost();
  Geometry geometry{problem.RowCount(), problem.RowLength(), math::max(problem.along.Rank(), 1)};
  geometry.lengths[0] = 1;
  for (int i = 0; i < problem.along.Rank(); ++i) geometry.lengths[i] = problem.along[i].length;
  geometry.neighbours = neighbours.length;
  if (geometry.length == 0) return geometry;

  const long_index_t step = segment.length == 1 ? 1 : segment.strides[0];
  const bool one_step =
      geometry.rank == 1 && (segment.length == 1 || strides.AllStepBy(segment, step));
  geometry.rows_interleave = neighbours.strides[0] != 0 &&
                             (step == 0 || magnitude(neighbours.strides[0]) < magnitude(step));
  geometry.contiguous = segment.length == 1 || strides.AllStepBy(segment, 1);
  geometry.same_phase = strides.SamePhase(row_width);
  geometry.aligned_segments = strides.IsAlignedRun(segment, row_width);
  geometry.aligned_lines = origins[Tensors - 1] % (8 * row_width) == 0 &&
                           problem.across.StridesDivideBy(Tensors - 1, 8 * row_width);
  geometry.contiguous_columns = one_step && step > 0 && strides.AllStepBy(neighbours, 1);
  geometry.aligned_columns = strides.IsAlignedRun(neighbours, column_width);
  geometry.ragged_columns =
      geometry.contiguous_columns && strides.SameStrides() && strides.SamePhase(column_width);
  geometry.origin = origins[0];
  geometry.step = step;

  if (one_step && (step == 1 || (geometry.contiguous_columns && neighbours.length == step))) {
    geometry.slab_rows = step;
    const int next = problem.across.Rank() - (step == 1 ? 1 : 2);
    if (next >= 0 && strides.AllStepBy(problem.across[next], step * geometry.length)) {
      geometry.slabs = problem.across[next].length;
    }
  }
  return geometry;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
