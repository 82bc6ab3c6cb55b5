// What planning needs to know of a problem's lengths, strides and alignment.
#pragma once

#include <cstdint>

#include "wavekit/engine/memory_units.hpp"
#include "wavekit/problem/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// Rows whose elements lie in contiguous blocks of memory, called runs, which are equally spaced in
// every tensor. One run has a segment, which may be a single element, of each of `rows` neighbours.
// Softmax over axis 0 of a packed 5 x 300 matrix has five runs, each with one element of 300 rows.
struct Runs {
  constexpr long_index_t Length() const { return rows * lengths[2]; }

  long_index_t rows = 0;                       // if there are no such runs
  Array<long_index_t, 3> lengths = {1, 1, 1};  // of a row: two dimensions of runs, and the segment
  Array<long_index_t, 2> strides = {};
};

// A row's innermost dimension is called its segment, and the rows along the innermost dimension
// across are called neighbours.
struct Analysis {
  constexpr long_index_t SegmentLength() const { return lengths[rank - 1]; }

  long_index_t rows = 1;
  long_index_t length = 1;
  int rank = 1;  // of a row
  Array<long_index_t, kMaxRank> lengths = {};
  long_index_t neighbours = 1;
  bool rows_interleave = false;   // in the first tensor, neighbours are closer than a row's steps
  bool contiguous = false;        // each segment is
  bool same_alignment = false;    // a segment is equally misaligned in every tensor
  bool aligned_segments = false;  // they are contiguous whole vectors
  bool aligned_lines = false;     // and start on a multiple of eight vectors
  bool aligned_columns = false;   // neighbours make whole vectors
  bool ragged_columns = false;  // or would if they were shifted, which is the same in every tensor
  bool contiguous_columns = true;  // the per-column inputs step by 1 along a segment
  std::uint32_t origin = 0;        // of the first tensor
  long_index_t step = 1;           // along a segment, in the first tensor
  // A slab is `slab_rows` interleaved rows that fill a range, or 0 if rows don't do that.
  // `slabs` of them follow each other without a gap.
  long_index_t slab_rows = 0;
  long_index_t slabs = 1;
  Runs runs = {};
};

// Answers questions about all K tensors of a problem together. `origins` has each one's Origin().
template <int K>
class StrideAnalyzer {
 public:
  constexpr StrideAnalyzer(const RowProblem<K>& problem, const Array<std::uint32_t, K>& origins)
      : problem_(problem), origins_(origins) {}

  static constexpr bool AllStepBy(const Dimension<K>& dimension, long_index_t stride) {
    bool all = true;
    for (int i = 0; i < K; ++i) all = all && dimension.strides[i] == stride;
    return all;
  }

  // Whether the tensors are equally misaligned wherever a step of a dimension leads.
  constexpr bool SameAlignment(int width) const {
    bool same = true;
    for (int i = 1; i < K; ++i) {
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

  // Whether `inner` is whole aligned vectors wherever the other dimensions lead.
  constexpr bool IsWholeVectors(const Dimension<K>& inner, int width) const {
    int odd_steps = 0;
    ForEachDimension([&](const Dimension<K>& dimension) {
      odd_steps += dimension.strides[0] % width != 0 ? 1 : 0;
    });
    return AllStepBy(inner, 1) && inner.length % width == 0 && origins_[0] % width == 0 &&
           odd_steps == 1 && SameAlignment(width);
  }

  constexpr Runs FindRuns() const {
    Dimensions<K> along = problem_.along;
    const Dimension<K> neighbours = problem_.across.Innermost();
    Runs runs{.rows = 1};
    if (AllStepBy(along.Innermost(), 1)) runs.lengths[2] = along.RemoveInnermost().length;
    if (AllStepBy(neighbours, runs.lengths[2])) runs.rows = neighbours.length;
    if (along.Rank() > 2) return {};
    // The longer dimension goes last, unless that would separate short runs which adjoin.
    const bool swaps = along.Rank() == 2 && along[1].length < along[0].length &&
                       (along[1].strides[0] != runs.Length() || runs.Length() >= kLineBytes / 4);
    for (const int i : {swaps ? 0 : 1, swaps ? 1 : 0}) {
      const Dimension<K> dimension = along.RemoveInnermost();
      const bool overlaps = dimension.length > 1 && magnitude(dimension.strides[0]) < runs.Length();
      if (overlaps || !AllStepBy(dimension, dimension.strides[0])) return {};
      runs.lengths[i] = dimension.length;
      runs.strides[i] = dimension.strides[0];
    }
    return runs;
  }

 private:
  template <class Visit>
  constexpr void ForEachDimension(const Visit& visit) const {
    for (int i = 0; i < problem_.across.Rank(); ++i) visit(problem_.across[i]);
    for (int i = 0; i < problem_.along.Rank(); ++i) visit(problem_.along[i]);
  }

  const RowProblem<K>& problem_;
  Array<std::uint32_t, K> origins_;
};

// For the tensors that have an element at each position of each row. The widths are those of
// vectors along a row, and across rows.
template <int K>
constexpr Analysis analyze(const RowProblem<K>& problem, const Array<std::uint32_t, K>& origins,
                           int row_width, int column_width) {
  const StrideAnalyzer<K> strides{problem, origins};
  const Dimension<K> segment = problem.along.Innermost();
  const Dimension<K> neighbours = problem.across.Innermost();
  Analysis analysis{problem.RowCount(), problem.RowLength(), math::max(problem.along.Rank(), 1)};
  analysis.lengths[0] = 1;
  for (int i = 0; i < problem.along.Rank(); ++i) analysis.lengths[i] = problem.along[i].length;
  analysis.neighbours = neighbours.length;
  if (analysis.length == 0) return analysis;

  const long_index_t step = segment.length == 1 ? 1 : segment.strides[0];
  const bool one_step =
      analysis.rank == 1 && (segment.length == 1 || strides.AllStepBy(segment, step));
  analysis.rows_interleave = neighbours.strides[0] != 0 &&
                             (step == 0 || magnitude(neighbours.strides[0]) < magnitude(step));
  analysis.contiguous = segment.length == 1 || strides.AllStepBy(segment, 1);
  analysis.same_alignment = strides.SameAlignment(row_width);
  analysis.aligned_segments = strides.IsWholeVectors(segment, row_width);
  analysis.aligned_lines =
      origins[K - 1] % (8 * row_width) == 0 && problem.across.StridesDivideBy(K - 1, 8 * row_width);
  analysis.aligned_columns = strides.IsWholeVectors(neighbours, column_width);
  analysis.ragged_columns = one_step && step > 0 && strides.AllStepBy(neighbours, 1) &&
                            strides.SameStrides() && strides.SameAlignment(column_width);
  analysis.runs = strides.FindRuns();
  analysis.origin = origins[0];
  analysis.step = step;
  if (one_step && (step == 1 || (strides.AllStepBy(neighbours, 1) && neighbours.length == step))) {
    analysis.slab_rows = step;
    const int next = problem.across.Rank() - (step == 1 ? 1 : 2);
    if (next >= 0 && strides.AllStepBy(problem.across[next], step * analysis.length)) {
      analysis.slabs = problem.across[next].length;
    }
  }
  return analysis;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
