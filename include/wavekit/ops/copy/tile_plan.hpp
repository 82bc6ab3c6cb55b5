// Divides a copy into tiles, one for each block.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/policy.hpp"
#include "wavekit/ops/copy/sink_runs.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The size of a run's or a lap's entry in shared memory.
inline constexpr int kRunEntryBytes = 16;

// A plan with no threads means that no tile suits the problem.
struct TilePlan {
  AxisWalk<24, long_index_t, INT32_MAX> tiles;  // gives addresses in the sink and the source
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
  // A static plan for any outermost length covers `chunk` steps of that axis, and is repeated. The
  // last repeat ends where the tensors do, so it may write some elements a second time.
  int chunk = 0;
  Offsets<2> chunk_strides = {};  // of one step
};

// Tiles go in the sink's order. But two that share the source's sectors must run while those are
// in cache, so their axis comes early if it has to.
constexpr bool plan_tile_order(const TileShape& shape, int run_axis, TilePlan& plan) {
  constexpr int kTilesInCache = 256;
  const auto append = [&](int axis) {
    if (axis == run_axis) plan.sink.tiles_between = FastDivisor32{plan.tiles.Count()};
    const auto count = static_cast<int>(shape.TileCount(axis));
    const Offsets<2> steps{{shape.TileStep(axis, kSink), shape.TileStep(axis, kSource)}};
    plan.tiles.Append({count, steps, shape.Mark(axis), count - 1});
  };
  int waiting = shape.FirstCut(kSource);
  int early = -1;
  for (const int axis : shape.Order(kSink)) {
    const long_index_t count = shape.TileCount(axis);
    if (count > INT32_MAX) return false;
    if (axis == waiting) waiting = -1;
    if (waiting >= 0 && count * plan.tiles.Count() > kTilesInCache &&
        shape.TileCount(waiting) <= kTilesInCache) {
      early = waiting;
      waiting = -1;
      append(early);
    }
    if (axis != early) append(axis);
  }
  return plan.tiles.Fits();
}

// Looks at one element that each lane of the first waves gathers. Conflicts cost small elements
// the most, and a closer look is worth the host's time where there are many tiles of those.
constexpr TileDescriptor choose_tile_descriptor(const TilePlan& plan, const CopyEnds& ends) {
  constexpr int kManyTiles = 2000;
  const SinkRuns& runs = plan.sink;
  const int width = ends.sink_width;
  const bool matters = ends.staged_bytes < kBankBytes && plan.tiles.Count() >= kManyTiles;
  // With few tiles the host is the slower side, and half a wave shows the worst conflicts.
  constexpr int kFewTiles = 64;
  const int usual_lanes = plan.tiles.Count() <= kFewTiles ? kBankCount / 2 : kBankCount;
  const int lanes = matters ? BankSample::kMaxAccesses * kBankCount : usual_lanes;
  BankSample sample{ends.staged_bytes};
  for (int lane = 0, number = 0; lane < lanes && number < runs.LapCount(); ++number) {
    const auto [run, lap] = runs.laps.DivideWithRemainder(number);
    const Offsets<2> start = runs.starts(run).offsets;
    const long_index_t first = plan.tile_origin + start[1] + lap * runs.lap_bytes;
    const auto head =
        static_cast<int>(-(start[0] + lap * runs.lap_length) & (math::max(runs.sector, width) - 1));
    for (int i = 0; i < runs.vectors.Divisor() && lane < lanes; ++i, ++lane) {
      const int access = lane / kBankCount;
      const int position = head + i * width;
      if (position >= runs.lap_length) continue;
      const long_index_t within = runs.elements(position + access * 5 % width).offsets[1];
      sample.Add(access, static_cast<int>(first + within));
    }
  }
  return sample.BestDescriptor();
}

// Returns false if the shape won't do.
constexpr bool lay_out_tile(TileShape shape, const CopyEnds& ends, TilePlan& plan) {
  const SinkCut cut = cut_sink_runs(shape, ends, plan.threads);
  const long_index_t starts = lap_starts(shape, cut, ends.sink_origin + plan.origins[kSink]);
  join_sink_runs(shape, cut, starts, kSectorBytes / ends.sink_bytes, plan.sink);
  SharedLayout shared;
  if (!plan_source_runs(shape, ends, ends.source_origin + plan.origins[kSource], plan.source,
                        shared) ||
      !plan_sink_runs(shape, cut, starts, ends.sink_width, shared, plan.sink)) {
    return false;
  }
  const int windows = math::integer_divide_ceil(plan.sink.table_length, ends.sink_width);
  plan.tile_origin = shared.origin;
  plan.source_entries = shared.size;
  plan.sink_entries = plan.source_entries + plan.source.starts.Count() * kRunEntryBytes;
  plan.table = plan.sink_entries + plan.sink.LapCount() * kRunEntryBytes;
  plan.shared_bytes = plan.table + windows * plan.sink.window * static_cast<int>(sizeof(int));
  return plan_tile_order(shape, cut.axis, plan);
}

// Fewer and longer runs leave fewer sectors that two blocks share. Joined runs of wide elements
// lose as much by the shorter reads.
constexpr bool wants_longer_runs(const SinkRuns& runs, const CopyEnds& ends) {
  constexpr int kLongRunBytes = 1024;
  return runs.splits_sectors && runs.joined_length * ends.sink_bytes < kLongRunBytes &&
         (runs.joined_tiles.Divisor() == 1 || ends.sink_bytes < kBankBytes);
}

constexpr TilePlan plan_tiles(const CopyProblem& problem, const CopyEnds& ends,
                              const DeviceProperties& device, const CopyTuning& tuning) {
  const int tile_bytes =
      tuning.TileBytesFor(problem.dimensions.Count() * ends.staged_bytes, device);
  // Gaps and short runs can make a tile much larger than its elements.
  const int most_shared_bytes = tile_bytes + kMaxTileBytes * 3 / 4;
  const int most_vectors =
      math::max(tile_bytes / kVectorBytes, kLoadsInFlight * tuning.tile_threads);
  int sink_run_percent = tuning.output_run_percent;
  bool favours_sink = false;
  for (int elements = tile_bytes / ends.staged_bytes; elements > 1;) {
    const TileShape shape(problem.dimensions, ends, elements, sink_run_percent);
    TilePlan plan;
    plan.origins = problem.origins;
    plan.threads = tuning.tile_threads;
    if (!lay_out_tile(shape, ends, plan) || plan.shared_bytes > most_shared_bytes) {
      elements = shape.Volume() * 3 / 4;
    } else if (!favours_sink && wants_longer_runs(plan.sink, ends)) {
      favours_sink = true;
      sink_run_percent *= 3;
    } else if (plan.source.VectorCount() > most_vectors) {
      elements = shape.Volume() * most_vectors / plan.source.VectorCount();
    } else if (plan.tiles.Count() > device.MaxGrid(plan.threads)) {
      break;
    } else {
      plan.tile = choose_tile_descriptor(plan, ends);
      return plan;
    }
  }
  return {};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
