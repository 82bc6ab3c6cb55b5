// What planning needs to know of a problem's lengths, strides and alignment.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "wavekit/ops/common/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

inline constexpr int kLineBytes = 128;

// Rows that lie in runs of memory, which are equally spaced in every tensor. A run has a segment,
// which may be one element, of each of `rows` neighbours.
struct Runs {
  constexpr long_index_t Length() const { return rows * lengths[2]; }

  // Whether each run begins where the one before it ends.
  constexpr bool Adjoin() const { return strides[1] == Length(); }

  long_index_t rows = 0;                       // if there are no such runs
  Array<long_index_t, 3> lengths = {1, 1, 1};  // of a row: two dimensions of runs, and the segment
  Array<long_index_t, 2> strides = {};
  int alignment = 1;  // in elements, of the start of every run
};

struct Geometry {
  long_index_t rows = 1;
  long_index_t length = 1;
  int rank = 1;  // of a row, whose innermost dimension is a segment
  Array<long_index_t, kMaxRank> lengths = {};
  long_index_t neighbours = 1;  // rows along the innermost dimension across

  bool rows_interleave = false;   // in the first tensor, neighbours are closer than a row's steps
  bool contiguous = false;        // each segment is
  bool same_phase = false;        // a segment is equally misaligned in every tensor
  bool aligned_segments = false;  // they are contiguous whole vectors
  bool aligned_lines = false;     // and start on a multiple of eight vectors
  bool aligned_columns = false;   // neighbours make whole vectors

  bool ragged_columns = false;  // or would if they were shifted, which is the same in every tensor

  std::uint32_t origin = 0;  // of the first tensor
  long_index_t step = 1;     // along a segment, in the first tensor

  // A slab is `slab_rows` interleaved rows that fill a range, or 0 if rows don't do that.
  // `slabs` of them follow each other without a gap.
  long_index_t slab_rows = 0;
  long_index_t slabs = 1;

  Runs runs = {};

  constexpr long_index_t SegmentLength() const { return lengths[rank - 1]; }
};

struct Reach : OffsetBounds {
  WAVEKIT_DEVICE bool Holds(long_index_t address, long_index_t length) const {
    return lowest <= address && address + length - 1 <= highest;
  }
};

template <int K>
constexpr Reach reach_of(const RowProblem<K>& problem, int tensor) {
  const OffsetBounds across = problem.across.Bounds(tensor);
  const OffsetBounds along = problem.along.Bounds(tensor);
  return {{across.lowest + along.lowest, across.highest + along.highest}};
}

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

  constexpr Runs FindRuns() const {
    Dimensions<K> along = problem_.along;
    Dimensions<K> across = problem_.across;
    Runs runs{.rows = 1};
    if (AllStepBy(along.Innermost(), 1)) runs.lengths[2] = along.RemoveInnermost().length;
    if (AllStepBy(across.Innermost(), runs.lengths[2])) runs.rows = across.RemoveInnermost().length;
    if (along.Rank() > 2) return {};
    // The longer dimension goes last, unless that would part short runs which adjoin.
    const bool swaps = along.Rank() == 2 && along[1].length < along[0].length &&
                       (along[1].strides[0] != runs.Length() || runs.Length() >= kLineBytes / 4);
    for (const int i : {swaps ? 0 : 1, swaps ? 1 : 0}) {
      const Dimension<K> dimension = along.RemoveInnermost();
      const bool overlaps = dimension.length > 1 && magnitude(dimension.strides[0]) < runs.Length();
      if (overlaps || !AllStepBy(dimension, dimension.strides[0])) return {};
      runs.lengths[i] = dimension.length;
      runs.strides[i] = dimension.strides[0];
    }
    long_index_t bits = kLineBytes | runs.strides[0] | runs.strides[1];
    for (int tensor = 0; tensor < Tensors; ++tensor) {
      bits |= origins_[tensor];
      for (int i = 0; i < across.Rank(); ++i) bits |= across[i].strides[tensor];
    }
    runs.alignment = static_cast<int>(bits & -bits);
    return runs;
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
  geometry.aligned_columns = strides.IsAlignedRun(neighbours, column_width);
  geometry.ragged_columns = one_step && step > 0 && strides.AllStepBy(neighbours, 1) &&
                            strides.SameStrides() && strides.SamePhase(column_width);
  geometry.runs = strides.FindRuns();
  geometry.origin = origins[0];
  geometry.step = step;

  if (one_step && (step == 1 || (strides.AllStepBy(neighbours, 1) && neighbours.length == step))) {
    geometry.slab_rows = step;
    const int next = problem.across.Rank() - (step == 1 ? 1 : 2);
    if (next >= 0 && strides.AllStepBy(problem.across[next], step * geometry.length)) {
      geometry.slabs = problem.across[next].length;
    }
  }
  return geometry;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
