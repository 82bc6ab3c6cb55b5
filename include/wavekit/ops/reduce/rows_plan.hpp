// The plan of the kernel that gives each row a group of lanes. It takes any problem.
#pragma once

#include "wavekit/ops/common/row_problem.hpp"
#include "wavekit/ops/reduce/plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The vectors that a lane has in flight.
inline constexpr int kRowBatch = 4;

struct ReduceRowsPlan {
  RowParts parts;
  FastDivisor row_count;
  long_index_t stride;  // within a step
  int lane_bits;        // a group has 2^lane_bits lanes
  int spacing;          // between one lane's vectors
  long_index_t blocks;
  int block_size;
  int shared_bytes;
};

constexpr int count_row_lanes(const RowProblem<1>& problem, const ReduceTypes& types,
                              const DeviceProperties& device, const ReduceTuning& tuning) {
  const Dimension<1> run = problem.along.Innermost();
  // Neighbouring lanes are better spent on neighbouring rows if those are closer.
  const long_index_t row_stride = magnitude(problem.across.Innermost().strides[0]);
  if (problem.RowCount() >= device.wave_size && row_stride < magnitude(run.strides[0])) return 1;

  const auto vectors = [&](long_index_t length) {
    return math::integer_divide_ceil(length, types.vector_width);
  };
  const long_index_t for_one_batch = math::integer_divide_ceil(vectors(run.length), kRowBatch);
  int lanes =
      math::next_power_of_two(static_cast<int>(math::min(for_one_batch, tuning.block_size)));
  // Fewer lanes spend less of their time on starting and on combining.
  while (lanes > tuning.min_lanes &&
         problem.RowCount() >= 2 * count_resident_threads(device) / (lanes / 2) &&
         vectors(problem.RowLength()) <= long_index_t{lanes} / 2 * tuning.vectors_per_lane) {
    lanes /= 2;
  }
  return lanes;
}

constexpr ReduceRowsPlan plan_rows(const RowProblem<1>& problem, const ReduceTypes& types,
                                   const DeviceProperties& device, const ReduceTuning& tuning) {
  const int lanes = count_row_lanes(problem, types, device, tuning);
  const int groups = tuning.block_size / lanes;
  const long_index_t rows = problem.RowCount();
  const long_index_t length = problem.RowLength();
  const long_index_t run = math::max(problem.along.Innermost().length, 1);

  const long_index_t block_rows = math::min(rows, groups);
  long_index_t wanted = count_parts(math::integer_divide_ceil(rows, groups),
                                    block_rows * length * types.StoredBytes(),
                                    tuning.block_size * kRowBatch * kVectorBytes, device, tuning);
  // A block that has more groups than there are rows takes several parts of each.
  if (wanted > 1) wanted *= groups / block_rows;
  const long_index_t step = math::integer_least_multiple(
      math::integer_divide_ceil(run, math::max(wanted / math::max(length / run, 1), 1)),
      lanes * kRowBatch * types.vector_width);
  const RowParts parts{{length, run, static_cast<int>(math::min(step, RowParts::kMaxLength))},
                       wanted};
  return {.parts = parts,
          .row_count = FastDivisor{rows},
          .stride = run > 1 ? problem.along.Innermost().strides[0] : 1,
          .lane_bits = math::log2_floor(lanes),
          .spacing = lanes * types.vector_width,
          .blocks = math::integer_divide_ceil(rows * parts.count, groups),
          .block_size = tuning.block_size,
          .shared_bytes = lanes > device.wave_size
                              ? tuning.block_size / device.wave_size * types.partial_bytes
                              : 0};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
