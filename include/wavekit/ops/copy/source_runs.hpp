// How a tile is read: as windows on the source's memory, placed in shared memory.
//
// In shared memory each axis keeps its source stride modulo the vector width, so the source's
// aligned vectors are aligned there too, however its runs fall.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/axis_walk.hpp"
#include "wavekit/ops/copy/tile_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Its offsets are the address in a tensor, and the byte in shared memory.
using TileWalk = AxisWalk<12, int, 1 << 16>;

// Runs are shorter in the last tile along the axis that has `mark`.
struct RunLength {
  WAVEKIT_HOST_DEVICE constexpr int In(std::uint32_t tile_marks) const {
    return (tile_marks & mark) != 0 ? last : whole;
  }

  int whole = 1;
  int last = 1;
  std::uint32_t mark = 0;
};

// A run may take in gaps and other tiles' elements, but never leaves the tensor.
struct SourceRuns {
  WAVEKIT_HOST_DEVICE constexpr int VectorCount() const {
    return starts.Count() * vectors.Divisor();
  }

  TileWalk starts;
  int lowest = 0;  // from a run's start to its lowest element
  RunLength length;
  FastDivisor32 vectors;  // the most in a run
};

// In elements. It only keeps the arithmetic within 32 bits: the limit in bytes is lower.
inline constexpr int kMaxTileSpan = 65536;

// In bytes.
struct SharedLayout {
  Array<int, kMaxDimensions> strides = {};
  int origin = 0;
  int size = 0;
};

// `first` is the source's Origin() plus the problem's. Returns false if the tile is far too large.
constexpr bool plan_source_runs(const TileShape& shape, const CopyEnds& ends, long_index_t first,
                                SourceRuns& runs, SharedLayout& shared) {
  const int width = ends.source_width;
  int reach = 1;
  int cut_off = 0;
  long_index_t starts = first | shape.TileSteps(kSource);
  const int* next = shape.Order(kSource).begin();
  const int* const end = shape.Order(kSource).end();
  // The innermost axes make one run, while they leave gaps of less than a sector.
  for (; next != end; ++next) {
    const int extent = shape.ReadExtent(*next);
    if (extent == 1) continue;
    const long_index_t stride = shape.Stride(*next, kSource);
    if (magnitude(stride) >= reach + kSectorBytes / ends.staged_bytes) break;
    if (reach + extent * magnitude(stride) > kMaxTileSpan) return false;
    const auto span = static_cast<int>((extent - 1) * stride);
    runs.lowest += math::min(span, 0);
    reach += math::max(span, -span);
    if (stride > 0 && shape.Mark(*next) != 0) {
      runs.length.mark = shape.Mark(*next);
      cut_off = static_cast<int>((extent - shape.LastExtent(*next)) * stride);
    }
    shared.strides[*next] = static_cast<int>(stride) * ends.staged_bytes;
  }
  runs.length.whole = reach;
  runs.length.last = reach - cut_off;
  for (const int* axis = next; axis != end; ++axis) {
    if (shape.ReadExtent(*axis) > 1) starts |= shape.Stride(*axis, kSource);
  }
  // Keeps two runs out of one vector.
  const int gap = (starts | runs.lowest) % width == 0 ? 0 : width - 1;
  runs.vectors = FastDivisor32{math::integer_divide_ceil(reach + gap, width)};
  // The other axes step from run to run.
  for (; next != end; ++next) {
    const int extent = shape.ReadExtent(*next);
    const long_index_t stride = shape.Stride(*next, kSource);
    if (extent == 1 || stride == 0) continue;
    int pitch = reach + gap + static_cast<int>((stride - reach - gap) & (width - 1));
    // With an odd number of vectors, one swizzle suits both the rows and the columns.
    if (pitch % (2 * width) == 0 && pitch * ends.staged_bytes >= kBankLineBytes) pitch += width;
    if (long_index_t{pitch} * extent > kMaxTileSpan) return false;
    shared.strides[*next] = pitch * ends.staged_bytes;
    runs.starts.Append(
        {extent, {{stride, shared.strides[*next]}}, shape.Mark(*next), shape.LastExtent(*next)});
    reach += (extent - 1) * pitch;
  }
  shared.origin = math::integer_least_multiple(-runs.lowest, width) * ends.staged_bytes;
  shared.size = math::integer_least_multiple((reach + 2 * gap) * ends.staged_bytes, kBankLineBytes);
  return runs.starts.Fits();
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
