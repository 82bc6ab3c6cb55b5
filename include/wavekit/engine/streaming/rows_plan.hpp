// The plan of the kernel that gives each row a group of lanes. It takes any problem.
#pragma once

#include "wavekit/engine/streaming/plan.hpp"
#include "wavekit/problem/row_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The vectors that a lane has in flight.
inline constexpr int kReduceBatch = 4;

struct ReduceRowsPlan {
  constexpr long_index_t Grid(long_index_t rows) const {
    return math::integer_divide_ceil(rows * splits.count, launch.block >> lane_bits);
  }

  RowSplits splits;
  FastDivisor row_count;
  long_index_t stride;  // within a segment
  int lane_bits;        // a group has 2^lane_bits lanes
  int spacing;          // between one lane's vectors
  ReduceLaunch launch;
};

constexpr int count_row_lanes(const RowProblem<1>& problem, const ReduceTypes& types,
                              const DeviceProperties& device, const ReduceTuning& tuning) {
  const Dimension<1> segment = problem.along.Innermost();
  // Neighbouring lanes are better spent on neighbouring rows if those are closer.
  const long_index_t row_stride = magnitude(problem.across.Innermost().strides[0]);
  const bool rows_are_closer =
      problem.RowCount() >= device.wave_size && row_stride < magnitude(segment.strides[0]);
  if (rows_are_closer || problem.RowLength() == 0) return 1;

  const long_index_t vectors = math::integer_divide_ceil(segment.length, types.vector_width);
  int lanes = math::next_power_of_two(static_cast<int>(
      math::min(math::integer_divide_ceil(vectors, kReduceBatch), tuning.block_size)));
  // Fewer lanes spend less of their time on starting and on combining, while there is work for all.
  constexpr int kMostSplits = 256;
  const long_index_t groups =
      problem.RowCount() * math::min(problem.RowLength() / segment.length, kMostSplits);
  for (; lanes > 2; lanes /= 2) {
    // Memory is slower in short bursts, which groups within a wave make.
    const int most = lanes > device.wave_size ? tuning.vectors_per_lane
                     : lanes > 8              ? 4 * kReduceBatch
                                              : kReduceBatch + 1;
    if (vectors > lanes / 2 * long_index_t{most}) break;
    if (groups < 2 * count_resident_threads(device) / (lanes / 2)) break;
  }
  return lanes;
}

constexpr ReduceRowsPlan plan_rows(const RowProblem<1>& problem, const ReduceTypes& types,
                                   const DeviceProperties& device, ReduceTuning tuning) {
  const int lanes = count_row_lanes(problem, types, device, tuning);
  // Smaller blocks give up their registers sooner.
  tuning.block_size = math::max(tuning.block_size / 2, lanes, kMaxWaveSize);
  const int groups = tuning.block_size / lanes;
  const long_index_t rows = problem.RowCount();
  const Dimension<1> segment = problem.along.Innermost();

  const long_index_t block_rows = math::min(rows, groups);
  const long_index_t blocks = math::integer_divide_ceil(rows, groups);
  const long_index_t block_bytes = block_rows * problem.RowLength() * types.StoredBytes();
  const Residency resident{device, tuning.block_size};
  long_index_t wanted =
      count_splits(blocks, block_bytes, tuning.block_size * kReduceBatch * kVectorBytes,
                   tuning.unsplit_bytes, resident);
  // A block that has more groups than there are rows takes several splits of each.
  if (wanted > 1) wanted = wanted * groups / block_rows;
  const int spacing = lanes * types.vector_width;
  const RowSplits splits{problem.RowLength(), segment.length, wanted, spacing};
  const int waves = lanes > kMinWaveSize ? tuning.block_size / kMinWaveSize : 0;
  return {.splits = splits,
          .row_count = FastDivisor{rows},
          .stride = segment.length > 1 ? segment.strides[0] : 1,
          .lane_bits = math::log2_floor(lanes),
          .spacing = spacing,
          .launch = {.grid = math::integer_divide_ceil(rows * splits.count, groups),
                     .block = tuning.block_size,
                     .shared_bytes = waves * types.state_bytes,
                     .early_start = splits.count > 1 ||
                                    resident.SuitsEarlyStart(blocks, block_bytes, tuning)}};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
