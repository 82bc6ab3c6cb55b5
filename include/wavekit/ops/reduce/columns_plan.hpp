// The plan of the kernel that reduces long, wide columns straight from memory.
#pragma once

#include "wavekit/ops/common/row_problem.hpp"
#include "wavekit/ops/reduce/outputs.hpp"
#include "wavekit/ops/reduce/plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A thread has this many lines in flight, and folds them at once.
inline constexpr int kColumnBatch = 8;

// The columns that a thread takes: 8 bytes of each line, but few enough to fit its registers.
constexpr int column_width(int vector_width) {
  return math::min(math::max(vector_width / 2, 1), 4);
}

struct ReduceColumnsPlan {
  OutputTiles outputs;  // a tile is a strip of columns
  FastDivisor strip_count;
  RowParts parts;
  long_index_t stride;  // between lines
  long_index_t step;    // between one lane's lines
  FastDivisor32 per_lane;
  ThreadGrid threads;  // a column of these takes one vector of each line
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
    suits = columns_.strides[0] == 1 && problem.along.Rank() == 1 &&
            (whole_vectors || types.reads_gaps) &&
            columns_.length * types.StoredBytes() >= tuning.wide_column_bytes &&
            lines_.length >= long_index_t{period_} * tuning.long_column_length &&
            magnitude(lines_.strides[0]) > width_;
  }

  constexpr ReduceColumnsPlan Plan(const ReduceTypes& types, const DeviceProperties& device,
                                   ReduceTuning tuning) const {
    tuning.block_size = math::min(tuning.block_size, kMaxBlockSize / 2);  // for 48 KiB of partials
    const long_index_t useful_lanes = WholePeriods(lines_.length / (4 * kColumnBatch));
    const int narrowest = math::max(tuning.strip_bytes / 2 / types.StoredBytes() / width_, 2);
    const auto least_lanes = static_cast<int>(
        WholePeriods(math::min(LanesToFill(device), useful_lanes, tuning.block_size / narrowest)));
    const int spare = aligned_ ? 0 : width_ - 1;
    const int most = tuning.block_size / least_lanes * width_ - spare;
    const long_index_t even = math::integer_divide_ceil(
        columns_.length, math::integer_divide_ceil(columns_.length, most));
    const auto strip = static_cast<int>(math::min(
        aligned_ ? math::integer_least_multiple(even, 8 * width_) : even, most, columns_.length));
    const int threads = math::integer_divide_ceil(strip + spare, width_);
    const auto lanes =
        static_cast<int>(math::min(WholePeriods(tuning.block_size / threads), useful_lanes));

    ReduceColumnsPlan plan{};
    plan.outputs = {columns_.length, strip};
    plan.strip_count = FastDivisor{plan.outputs.CountFor(output_count_)};
    plan.stride = lines_.strides[0];
    plan.step = lanes * plan.stride;
    plan.per_lane = FastDivisor32{lanes};
    plan.threads = {threads, lanes};
    tuning.block_size = math::integer_least_multiple(threads * lanes, device.wave_size);
    const long_index_t line_bytes = long_index_t{strip} * types.StoredBytes();
    // A part must be long beside its partial results.
    constexpr int kUsualPartialBytes = 2048;
    tuning.unsplit_bytes = static_cast<int>(
        math::min(long_index_t{tuning.unsplit_bytes} *
                      math::max(strip * types.partial_bytes / kUsualPartialBytes, 1),
                  INT32_MAX));
    const int batch = lanes * kColumnBatch;
    plan.parts = {lines_.length, lines_.length,
                  count_parts(plan.strip_count.Divisor(), lines_.length * line_bytes,
                              batch * line_bytes, device, tuning),
                  batch};
    plan.launch = {.grid = plan.strip_count.Divisor() * plan.parts.count,
                   .block = tuning.block_size,
                   .shared_bytes = lanes * strip * types.partial_bytes};
    return plan;
  }

  bool suits = false;  // whether this beats tiles

 private:
  // Each lane costs a partial result for every column, though less than a split does. So there are
  // just enough to fill the device once, if some number nearly does, or else twice.
  constexpr long_index_t LanesToFill(const DeviceProperties& device) const {
    const long_index_t slots = count_resident_threads(device) * width_;
    const long_index_t once = WholePeriods(slots / output_count_);
    const long_index_t filled = once * output_count_;
    if (filled <= slots && filled >= slots - slots / 5) return once;
    return math::integer_least_multiple(math::integer_divide_ceil(2 * slots, output_count_),
                                        period_);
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
