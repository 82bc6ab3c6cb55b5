// How a tile is written: as runs of the sink, gathered from shared memory element by element.
//
// A long run is cut into laps, which share one table of offsets into shared memory. Writing part of
// a sector is slow, so where laps meet, the earlier one goes on to the end of its sector. It does
// that into the next tile as well, if reading a few more steps of the source is all that takes.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/source_runs.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct SinkRuns {
  WAVEKIT_HOST_DEVICE constexpr int LapCount() const { return starts.Count() * laps.Divisor(); }

  TileWalk starts;
  TileWalk elements;  // of a lap
  long_index_t step = 1;
  RunLength length;
  FastDivisor32 laps;
  int lap_length = 1;
  int lap_bytes = 0;  // from one lap to the next in shared memory
  int sector = 1;     // in elements; 1 where laps end as they fall
  // A run goes on through `joined_tiles` tiles, whose blocks are `tiles_between` apart, for
  // `joined_length` elements in all.
  FastDivisor32 joined_tiles;
  FastDivisor32 tiles_between;
  long_index_t joined_length = 0;
  int element_bytes = 0;   // from one element to the next there, if that is constant
  int table_length = 0;    // 0 if it is
  int window = 0;          // table entries for each vector: enough for every alignment that occurs
  FastDivisor32 vectors;   // the most in a lap, or 1
  bool has_edges = false;  // elements outside them
  bool splits_sectors = false;
};

// The axes from `axis` inwards make a run. A lap takes `steps` of it, each of `inner` elements.
struct SinkCut {
  int axis;
  int inner;
  int steps;
};

constexpr int steps_per_lap(int inner, int extent, const CopyEnds& ends, int threads) {
  // A thread keeps to one vector of a lap, and a lap may overrun by a sector.
  const int longest = threads * ends.sink_width - kSectorBytes / ends.sink_bytes;
  // Short laps keep the table small, and laps of whole sectors keep a thread's alignment.
  constexpr int kLongestForAlignment = 1024;
  const int wanted = math::max(kBankCount * ends.sink_width / inner, 1);
  const int unit = steps_per_sector(inner * ends.sink_bytes);
  if (extent * inner <= math::min(longest, wanted * inner * 3 / 2)) return extent;
  const bool takes_unit = unit * inner <= math::min(longest, kLongestForAlignment);
  return even_part(extent, takes_unit ? math::max(wanted, unit) : wanted, unit);
}

constexpr SinkCut cut_sink_runs(const TileShape& shape, const CopyEnds& ends, int threads) {
  const long_index_t step = shape.Stride(shape.Rank() - 1, kSink);
  for (int axis = shape.Rank() - 1, inner = 1;; --axis) {
    const int steps = steps_per_lap(inner, shape.Extent(axis), ends, threads);
    if (axis == 0 || steps < shape.Length(axis) ||
        shape.Stride(axis - 1, kSink) != step * inner * steps) {
      return {axis, inner, steps};
    }
    inner *= steps;
  }
}

// Has every low bit that is set in any lap's first address, of which `first` is one. So it is a
// multiple of a power of two only if they all are.
constexpr long_index_t lap_starts(const TileShape& shape, const SinkCut& cut, long_index_t first) {
  long_index_t starts = first | shape.TileSteps(kSink);
  for (int axis = 0; axis < cut.axis; ++axis) {
    if (shape.Extent(axis) > 1) starts |= shape.Stride(axis, kSink);
  }
  return starts | (cut.steps < shape.Extent(cut.axis) ? cut.inner * cut.steps : 0);
}

// Decides where laps end, and widens the part of the source that the tile reads to match.
constexpr void join_sink_runs(TileShape& shape, const SinkCut& cut, long_index_t starts, int sector,
                              SinkRuns& runs) {
  runs.step = shape.Stride(shape.Rank() - 1, kSink);
  runs.joined_length = shape.Extent(cut.axis) * cut.inner;
  if (runs.step != 1 || starts % sector == 0) return;
  runs.splits_sectors = true;
  const int overrun = math::integer_divide_ceil(sector - 1, cut.inner);
  const long_index_t tiles = shape.TileCount(cut.axis);
  const bool joins = tiles > 1 && tiles <= INT32_MAX && 3 * overrun <= shape.Extent(cut.axis);
  if (joins) {
    shape.ReadMore(cut.axis, overrun);
    runs.joined_tiles = FastDivisor32{static_cast<int>(tiles)};
    runs.joined_length = shape.Length(cut.axis) * cut.inner;
  }
  if (joins || cut.steps < shape.Extent(cut.axis)) runs.sector = sector;
}

constexpr bool plan_sink_runs(const TileShape& shape, const SinkCut& cut, long_index_t starts,
                              int width, const SharedLayout& shared, SinkRuns& runs) {
  runs.lap_length = cut.inner * cut.steps;
  const int longest = runs.lap_length + runs.sector - 1;
  Dimensions<2> lap;
  for (int axis = cut.axis; axis < shape.Rank(); ++axis) {
    const int count =
        axis == cut.axis ? math::integer_divide_ceil(longest, cut.inner) : shape.Extent(axis);
    lap.Append({count, {{0, shared.strides[axis]}}});
  }
  lap.Merge();
  runs.element_bytes = static_cast<int>(lap.Innermost().strides[1]);
  runs.table_length = lap.Rank() > 1 ? longest : 0;
  while (lap.Rank() > 0) {
    const Dimension<2> axis = lap.RemoveInnermost();
    runs.elements.Append({static_cast<int>(axis.length), axis.strides});
  }
  runs.length = {cut.inner * shape.Extent(cut.axis), cut.inner * shape.LastExtent(cut.axis),
                 shape.Mark(cut.axis)};
  runs.laps = FastDivisor32{math::integer_divide_ceil(shape.Extent(cut.axis), cut.steps)};
  runs.lap_bytes = cut.steps * shared.strides[cut.axis];
  // Neighbouring lanes take runs that are neighbours in shared memory.
  for (const int axis : shape.Order(kSource)) {
    if (axis >= cut.axis) continue;
    runs.starts.Append({shape.Extent(axis),
                        {{shape.Stride(axis, kSink), shared.strides[axis]}},
                        shape.Mark(axis),
                        shape.LastExtent(axis)});
  }
  const bool aligned = starts % width == 0;
  const bool whole_vectors = (runs.lap_length | runs.length.whole | runs.length.last) % width == 0;
  runs.window = aligned ? width + 1 : 2 * width - 1;
  runs.vectors = FastDivisor32{math::max(longest / width, 1)};
  runs.has_edges = runs.step != 1 || !aligned || !whole_vectors;
  return runs.starts.Fits() && runs.elements.Fits();
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
