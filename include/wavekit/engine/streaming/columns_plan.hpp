// The plan of the kernel that reduces long, wide columns straight from memory.
#pragma once

#include "wavekit/engine/streaming/plan.hpp"
#include "wavekit/engine/tile_ranges.hpp"
#include "wavekit/problem/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A thread folds this many lines at once, and has two such batches in flight.
inline constexpr int kColumnBatch = 8;
inline constexpr int kMaxColumnBlock = 256;

// The columns that a thread takes: 8 bytes of each line, but few enough to fit its registers.
constexpr int column_width(int vector_width) {
  return math::min(math::max(vector_width / 2, 1), 4);
}

struct ReduceColumnsPlan {
  constexpr long_index_t Grid(long_index_t rows) const {
    return outputs.CountFor(rows) * splits.count;
  }

  TileRanges outputs;  // a tile is a strip of columns
  FastDivisor strip_count;
  RowSplits splits;
  long_index_t stride;  // between lines
  long_index_t step;    // between one lane's lines
  FastDivisor32 per_lane;
  ThreadMap threads;  // a column of these takes one vector of each line
  ReduceLaunch launch;
};

class ReduceColumnShape {
 public:
  // `origin` is the source's Origin().
  constexpr ReduceColumnShape(RowProblem<1> problem, long_index_t origin, const ReduceTypes& types,
                              const ReduceTuning& tuning)
      : output_count_(problem.RowCount()),
        width_(column_width(types.vector_width)),
        columns_(problem.across.RemoveInnermost()),
        lines_(problem.along.Innermost()),
        period_(width_ / static_cast<int>(math::gcd(lines_.strides[0], width_))),
        aligned_(origin % width_ == 0 && period_ == 1 &&
                 problem.across.StridesDivideBy(0, width_)) {
    const bool whole_vectors = aligned_ && columns_.length % width_ == 0;
    // A tile reads a whole sheet of lines in one go, and gives each column a thread.
    const bool fits_tile =
        columns_.length <= tuning.block_size && lines_.strides[0] == columns_.length &&
        lines_.length * columns_.length * types.StoredBytes() <= tuning.tile_bytes * 7 / 8 &&
        problem.across.Rank() > 0;
    suits = !fits_tile && columns_.strides[0] == 1 && problem.along.Rank() == 1 &&
            (whole_vectors || types.reads_gaps) &&
            columns_.length * types.StoredBytes() >= tuning.wide_column_bytes &&
            lines_.length >= long_index_t{period_} * tuning.long_column_length &&
            magnitude(lines_.strides[0]) > width_;
  }

  constexpr ReduceColumnsPlan Plan(const ReduceTypes& types, const DeviceProperties& device,
                                   const ReduceTuning& tuning) const {
    const int room = math::min(tuning.block_size, kMaxColumnBlock);
    const long_index_t useful_lanes = WholePeriods(lines_.length / (4 * kColumnBatch));
    const int spare = aligned_ ? 0 : width_ - 1;
    // The threads across a strip. One that is a little wide is better than two narrow ones.
    const int usual = math::max(tuning.strip_bytes / 2 / types.StoredBytes() / width_, 2);
    const long_index_t across = math::integer_divide_ceil(columns_.length + spare, width_);
    const long_index_t narrowest = 2 * across < 3 * usual ? math::max(across, usual) : usual;
    const auto least_lanes = static_cast<int>(
        WholePeriods(math::min(LanesToFill(device), useful_lanes, room / narrowest)));

    const int most = room / least_lanes * width_ - spare;
    const long_index_t even = math::integer_divide_ceil(
        columns_.length, math::integer_divide_ceil(columns_.length, most));
    const auto strip = static_cast<int>(math::min(
        aligned_ ? math::integer_least_multiple(even, 8 * width_) : even, most, columns_.length));
    const int threads = math::integer_divide_ceil(strip + spare, width_);
    const auto lanes = static_cast<int>(math::min(WholePeriods(room / threads), useful_lanes));

    ReduceColumnsPlan plan{};
    plan.outputs = {output_count_, columns_.length, strip};
    plan.strip_count = FastDivisor{plan.outputs.CountFor(output_count_)};
    plan.stride = lines_.strides[0];
    plan.step = lanes * plan.stride;
    plan.per_lane = FastDivisor32{lanes};
    plan.threads = {threads, lanes};
    const int block = math::integer_least_multiple(threads * lanes, device.wave_size);
    const Residency resident{device, block, kEnoughPercent, kMostPercent};
    const long_index_t line_bytes = long_index_t{strip} * types.StoredBytes();
    const long_index_t strip_bytes = lines_.length * line_bytes;
    const long_index_t strips = plan.strip_count.Divisor();
    // A split must be long beside its partial results.
    constexpr int kUsualPartialBytes = 2048;
    const long_index_t unsplit_bytes = long_index_t{tuning.unsplit_bytes} *
                                       math::max(strip * types.state_bytes / kUsualPartialBytes, 1);
    const int batch = lanes * kColumnBatch;
    plan.splits = {lines_.length, lines_.length,
                   count_splits(strips, strip_bytes, batch * line_bytes, unsplit_bytes, resident),
                   batch};
    plan.launch = {.grid = strips * plan.splits.count,
                   .block = block,
                   .shared_bytes = lanes * strip * types.state_bytes,
                   .early_start = plan.splits.count > 1 ||
                                  resident.SuitsEarlyStart(strips, strip_bytes, tuning)};
    return plan;
  }

  bool suits = false;  // whether this beats tiles

 private:
  // Of the usual resident threads. These have twice as much in flight, and more registers.
  static constexpr int kEnoughPercent = 50;
  static constexpr int kMostPercent = 75;

  // Each lane costs a partial result for every column, though less than a split does. So there are
  // just enough to keep memory busy if they can all run at once, or else enough for a few rounds.
  constexpr long_index_t LanesToFill(const DeviceProperties& device) const {
    const auto lanes_for = [&](int percent) {
      const long_index_t columns = count_resident_threads(device) * width_ * percent / 100;
      return math::integer_least_multiple(math::integer_divide_ceil(columns, output_count_),
                                          period_);
    };
    const long_index_t once = lanes_for(kEnoughPercent * 9 / 10);
    return once < lanes_for(kMostPercent) ? once : lanes_for(5 * kMostPercent / 2);
  }

  constexpr long_index_t WholePeriods(long_index_t lanes) const {
    return math::max(lanes / period_, 1) * period_;
  }

  long_index_t output_count_;
  int width_;
  Dimension<1> columns_;
  Dimension<1> lines_;
  int period_;  // after this many lines their alignment repeats
  bool aligned_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
