// Lays a tile out: as runs of the source, in shared memory, and as runs of the sink.
//
// In shared memory each axis keeps its source stride modulo the vector width, so the source's
// aligned vectors are aligned there too, however its runs fall. The sink gathers element by element.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/policy.hpp"
#include "wavekit/ops/copy/tile_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Its offsets are the address in a tensor, and the byte in shared memory.
using TileWalk = AxisWalk<12>;
using SharedStrides = Array<int, kMaxDimensions>;  // in bytes

struct RunLength {
  WAVEKIT_HOST_DEVICE constexpr int In(std::uint32_t tile_marks) const {
    return (tile_marks & mark) != 0 ? last : whole;
  }

  int whole = 1;
  int last = 1;
  std::uint32_t mark = 0;
};

// A source run is a window on memory. It may take in gaps, but never leaves the span.
struct SourceRuns {
  TileWalk starts;
  int lowest = 0;  // from a run's start to its lowest element
  RunLength length;
  FastDivisor32 vectors;  // the most in a run
  long_index_t span_begin = 0;
  long_index_t span_end = 0;
};

// A long sink run is cut into laps, which share one table of offsets into shared memory.
struct SinkRuns {
  WAVEKIT_HOST_DEVICE constexpr int LapCount() const { return starts.Count() * laps.Divisor(); }

  TileWalk starts;
  TileWalk elements;  // of a lap
  long_index_t step = 1;
  RunLength length;
  FastDivisor32 laps;
  int lap_bytes = 0;      // from one lap to the next in shared memory
  FastDivisor32 vectors;  // the most in a lap, or 1
  FastDivisor32 edges;    // the most elements outside them, if `has_edges`
  bool has_edges = false;
  int window = 0;  // table entries for each vector: enough for every alignment that occurs
};

// The size of a run's or a lap's entry in shared memory.
inline constexpr int kRunEntryBytes = 16;

struct TilePlan {
  AxisWalk<24> tiles;  // gives addresses in the sink and the source
  Offsets<2> origins = {};
  SourceRuns source;
  SinkRuns sink;
  TileDescriptor tile = make_tile_descriptor(0, 0);
  // Byte offsets in shared memory.
  int tile_origin = 0;
  int source_entries = 0;
  int sink_entries = 0;
  int table = 0;
  int shared_bytes = 0;
  int threads = 0;
};

constexpr void plan_source_span(const CopyProblem& problem, SourceRuns& runs) {
  runs.span_begin = problem.origins[kSource];
  runs.span_end = runs.span_begin + 1;
  for (int axis = 0; axis < problem.dimensions.Rank(); ++axis) {
    const Dimension<2>& dimension = problem.dimensions[axis];
    const long_index_t reach = (dimension.length - 1) * dimension.strides[kSource];
    (reach < 0 ? runs.span_begin : runs.span_end) += reach;
  }
}

// Returns false if the tile is far too large for shared memory.
constexpr bool plan_source_runs(const TileShape& shape, const CopyEnds& ends, bool aligned,
                                TilePlan& plan, SharedStrides& shared_strides) {
  SourceRuns& runs = plan.source;
  const int width = ends.source_width;
  int reach = 1;
  int cut_off = 0;
  const int* next = shape.Order(kSource).begin();
  const int* const end = shape.Order(kSource).end();
  for (; next != end; ++next) {
    const int axis = *next;
    if (shape.Extent(axis) == 1) continue;
    if (magnitude(shape.Stride(axis, kSource)) >= reach + kSectorBytes / ends.staged_bytes) break;
    const auto stride = static_cast<int>(shape.Stride(axis, kSource));
    if (shape.Extent(axis) * magnitude(stride) > SharedSpace::value) return false;
    const int span = (shape.Extent(axis) - 1) * stride;
    runs.lowest += math::min(span, 0);
    reach += math::max(span, -span);
    if (stride > 0 && shape.Mark(axis) != 0) {
      runs.length.mark = shape.Mark(axis);
      cut_off = (shape.Extent(axis) - shape.LastExtent(axis)) * stride;
    }
    shared_strides[axis] = stride * ends.staged_bytes;
  }
  runs.length = {reach, reach - cut_off, runs.length.mark};
  aligned = aligned && runs.lowest == 0;
  for (const int* axis = next; axis != end; ++axis) {
    aligned = aligned && (shape.Extent(*axis) == 1 || shape.Stride(*axis, kSource) % width == 0);
  }
  const int gap = aligned ? 0 : width - 1;  // keeps two runs out of one vector
  runs.vectors = FastDivisor32{math::integer_divide_ceil(reach + gap, width)};
  for (; next != end; ++next) {
    const long_index_t stride = shape.Stride(*next, kSource);
    if (stride == 0) continue;
    const int pitch = reach + gap + static_cast<int>((stride - reach - gap) & (width - 1));
    if (long_index_t{pitch} * shape.Extent(*next) > SharedSpace::value) return false;
    shared_strides[*next] = pitch * ends.staged_bytes;
    runs.starts.Append(shape.WithinTile(*next, {{stride, shared_strides[*next]}}));
    reach += (shape.Extent(*next) - 1) * pitch;
  }
  plan.tile_origin = math::integer_least_multiple(-runs.lowest, width) * ends.staged_bytes;
  plan.source_entries =
      math::integer_least_multiple((reach + 2 * gap) * ends.staged_bytes, kBankLineBytes);
  return runs.starts.Fits();
}

// How many steps along an axis a lap takes, given the elements in one step.
constexpr int steps_per_lap(int step_length, int extent, const CopyEnds& ends, int threads, int lap) {
  const int most = threads * ends.sink_width / step_length;
  const int wanted = math::min(lap, threads) * ends.sink_width / step_length;
  const int unit = steps_per_sector(step_length * ends.sink_bytes);
  if (extent <= wanted) return extent;
  if (wanted >= unit) return wanted / unit * unit;
  return math::min(extent, unit <= math::min(most, 2 * wanted + 1) ? unit : math::max(wanted, 1));
}

constexpr bool plan_sink_runs(const TileShape& shape, const CopyEnds& ends, bool aligned,
                              const SharedStrides& shared_strides, TilePlan& plan, int lap_wanted) {
  SinkRuns& runs = plan.sink;
  const int width = ends.sink_width;
  runs.step = shape.Stride(shape.Rank() - 1, kSink);
  int outermost = shape.Rank();
  for (bool goes_on = true; goes_on && outermost > 0;) {
    const int axis = outermost - 1;
    const int inner = runs.length.whole;
    if (shape.Stride(axis, kSink) / inner != runs.step || shape.Stride(axis, kSink) % inner != 0) {
      break;
    }
    const int steps = steps_per_lap(inner, shape.Extent(axis), ends, plan.threads, lap_wanted);
    runs.elements.Append({steps, {{0, shared_strides[axis]}}});
    runs.length = {inner * shape.Extent(axis), inner * shape.LastExtent(axis), shape.Mark(axis)};
    runs.laps = FastDivisor32{math::integer_divide_ceil(shape.Extent(axis), steps)};
    runs.lap_bytes = steps * shared_strides[axis];
    goes_on = steps == shape.Length(axis);
    outermost = axis;
  }
  // Neighbouring lanes take runs that are neighbours in shared memory.
  for (const int axis : shape.Order(kSource)) {
    if (axis >= outermost || shape.Extent(axis) == 1) continue;
    runs.starts.Append(shape.WithinTile(axis, {{shape.Stride(axis, kSink), shared_strides[axis]}}));
    aligned = aligned && shape.Stride(axis, kSink) % width == 0;
  }
  const int lap = runs.elements.Count();
  const bool whole_vectors = (lap | runs.length.whole | runs.length.last) % width == 0;
  aligned = aligned && (runs.laps.Divisor() == 1 || lap % width == 0);
  runs.vectors = FastDivisor32{math::max(lap / width, 1)};
  runs.has_edges = runs.step != 1 || !aligned || !whole_vectors;
  const int edges = aligned || whole_vectors ? width : 2 * width - 2;
  runs.edges = FastDivisor32{runs.step != 1 ? lap : math::min(lap, edges)};
  runs.window = aligned ? width + 1 : 2 * width - 1;
  return runs.starts.Fits() && runs.elements.Fits();
}

// Tiles that share sectors or pages, in either tensor, run close together.
constexpr bool plan_tile_order(const TileShape& shape, TilePlan& plan, Array<bool, 2>& aligned,
                               const CopyEnds& ends, int order) {
  const auto step = [&](int axis, int side) {
    return shape.TileCount(axis) > 1 ? shape.Stride(axis, side) * shape.Extent(axis) : 0;
  };
  const auto nearness = [&](int axis) {
    if (order == 1) return step(axis, kSink);
    if (order == 2) return magnitude(step(axis, kSource));
    return math::min(step(axis, kSink), magnitude(step(axis, kSource)));
  };
  for (const int axis : AxisOrder(shape.Rank(), nearness)) {
    if (shape.TileCount(axis) > INT32_MAX) return false;
    const auto count = static_cast<int>(shape.TileCount(axis));
    const Offsets<2> steps{{step(axis, kSink), step(axis, kSource)}};
    plan.tiles.Append({count, steps, shape.Mark(axis), count - 1});
    aligned[kSink] = aligned[kSink] && steps[kSink] % ends.sink_width == 0;
    aligned[kSource] = aligned[kSource] && steps[kSource] % ends.source_width == 0;
  }
  return plan.tiles.Fits();
}

// Looks at the first element that each lane of the first wave gathers.
constexpr TileDescriptor choose_tile_descriptor(const TilePlan& plan, const CopyEnds& ends) {
  const SinkRuns& runs = plan.sink;
  BankSample sample{ends.staged_bytes};
  for (int lane = 0, number = 0; lane < kBankCount && number < runs.LapCount(); ++number) {
    const int run = runs.laps.Divide(number);
    const int lap = number - run * runs.laps.Divisor();
    const Offsets<2> start = runs.starts(run).offsets;
    const auto head = static_cast<int>(-start[0] & (ends.sink_width - 1));
    for (int i = 0; i < runs.vectors.Divisor() && lane < kBankCount; ++i, ++lane) {
      const long_index_t within = runs.elements(head + i * ends.sink_width).offsets[1];
      sample.Add(static_cast<int>(plan.tile_origin + start[1] + lap * runs.lap_bytes + within));
    }
  }
  return sample.BestDescriptor();
}

// A plan with no threads means that no tile suits the problem.
constexpr TilePlan plan_tiles(const CopyProblem& problem, const CopyEnds& ends,
                              const DeviceProperties& device, const CopyTuning& tuning) {
  const int tile_bytes =
      tuning.TileBytesFor(problem.dimensions.Count() * ends.staged_bytes, device);
  // Gaps and short runs can make a tile much larger than its elements.
  const int most_shared_bytes = tile_bytes + kMaxTileBytes * 3 / 4;
  for (int elements = tile_bytes / ends.staged_bytes; elements > 1; elements /= 2) {
    const TileShape shape(problem.dimensions, ends, elements, tuning.output_run_percent);
    TilePlan plan;
    plan.origins = problem.origins;
    plan.threads = tuning.tile_threads;
    Array<bool, 2> aligned{{(ends.sink_origin + plan.origins[kSink]) % ends.sink_width == 0,
                            (ends.source_origin + plan.origins[kSource]) % ends.source_width == 0}};
    SharedStrides shared_strides{};
    if (!plan_tile_order(shape, plan, aligned, ends, tuning.order) ||
        plan.tiles.Count() > device.MaxGrid(plan.threads)) {
      break;
    }
    if (!plan_source_runs(shape, ends, aligned[kSource], plan, shared_strides) ||
        !plan_sink_runs(shape, ends, aligned[kSink], shared_strides, plan, tuning.lap)) {
      continue;
    }
    const int windows = math::integer_divide_ceil(plan.sink.elements.Count(), ends.sink_width);
    plan.sink_entries = plan.source_entries + plan.source.starts.Count() * kRunEntryBytes;
    plan.table = plan.sink_entries + plan.sink.LapCount() * kRunEntryBytes;
    plan.shared_bytes = plan.table + windows * plan.sink.window * static_cast<int>(sizeof(int));
    if (plan.shared_bytes > most_shared_bytes) continue;
    plan_source_span(problem, plan.source);
    plan.tile = choose_tile_descriptor(plan, ends);
    return plan;
  }
  return {};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
