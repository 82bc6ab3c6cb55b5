// How the kernel that goes through shared memory cuts a problem into tiles.
//
// A tile is some consecutive units. Either a unit is a slab, and the tile one range of memory; or
// it is one row, and the tile has a range for each of its Runs.
#pragma once

#include "wavekit/engine/memory_units.hpp"
#include "wavekit/engine/resident/regime.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

struct StagedPlan {
  bool slabs = true;
  int units = 1;  // a tile
  int lanes = 1;  // a row
  // A wave takes rows this far apart, which start in different banks of shared memory.
  int spacing = 1;
  // If the rows start in few banks, their lanes begin up to this many bytes into them.
  int rotation_bytes = 0;
  bool along_segments = false;  // lanes go along a row's segments, and not from run to run
  int copy_lanes = 0;           // threads that move one range
  int widest = 1;               // these two are the Traits'
  bool in_place = true;
  int block = 0;
};

inline constexpr int kMaxStagedBlock = 512;
// A lane holds a row of up to this length in registers.
inline constexpr int kTinyLength = 8;
// A lane's sum would lose accuracy over more elements.
inline constexpr int kMaxLaneLength = 128;

constexpr StagedPlan plan_staged(const Analysis& analysis, const Traits& traits,
                                 const DeviceProperties& device, const Tuning& tuning) {
  using math::integer_divide_ceil;
  StagedPlan plan{.slabs = stages_slabs(analysis, traits)};
  const int length = static_cast<int>(analysis.length);
  const int unit_rows = plan.slabs ? static_cast<int>(analysis.slab_rows) : 1;
  const Runs& runs = analysis.runs;
  plan.along_segments = !plan.slabs && runs.lengths[2] >= runs.lengths[1];
  plan.widest = traits.widest;
  plan.in_place = traits.in_place;
  const bool contiguous = plan.slabs ? unit_rows == 1 : plan.along_segments;
  // The length of the lines that a row's lanes share.
  const auto line =
      static_cast<int>(plan.slabs ? length : math::max(runs.lengths[1], runs.lengths[2]));
  const int row_bytes = length * traits.staged_input_bytes;
  const int bank_bytes = math::gcd(line * unit_rows * traits.first_bytes, kBankLineBytes);
  const int lane_bytes = math::max(tuning.staged_lane_bytes, 1);

  int lanes = math::max(integer_divide_ceil(row_bytes, 2 * lane_bytes),
                        integer_divide_ceil(length, kMaxLaneLength));
  // Rows whose size is a multiple of many banks have bank conflicts whatever their spacing.
  if (contiguous && lanes > 1) lanes = math::max(lanes, math::min(bank_bytes / 16, line / 8));
  if ((contiguous || plan.slabs) && lanes == 1) plan.rotation_bytes = bank_bytes;
  plan.lanes = math::min(math::next_power_of_two(lanes), kMinWaveSize);

  // Larger tiles have longer ranges, and leave fewer threads idle between whole slabs.
  const bool is_lean = plan.slabs ? contiguous : length <= kTinyLength / 2;
  const int block = math::integer_least_multiple(
      math::max(math::min(tuning.block_size * (is_lean ? 1 : 2), kMaxStagedBlock), 1),
      device.wave_size);
  const int groups = block / plan.lanes;
  const long_index_t passes =
      math::min(lane_bytes * plan.lanes / row_bytes,
                analysis.rows / (long_index_t{groups} * device.multiprocessors));
  const long_index_t run = plan.slabs ? analysis.slabs : runs.rows;
  const long_index_t most =
      math::min(math::max(passes, 1) * groups, kMaxStagedBytes / (length * traits.staged_bytes));
  const long_index_t tiles = integer_divide_ceil(run, math::max(most / unit_rows, 1));
  plan.units = static_cast<int>(integer_divide_ceil(run, tiles));

  const int threads = plan.units * unit_rows * plan.lanes;
  plan.block = math::integer_least_multiple(
      integer_divide_ceil(threads, integer_divide_ceil(threads, block)), device.wave_size);
  constexpr int kLineVectors = kLineBytes / kVectorBytes;
  const auto ranges = static_cast<int>(plan.slabs ? 1 : runs.lengths[0] * runs.lengths[1]);
  plan.copy_lanes = math::max(plan.block / ranges / kLineVectors, 1) * kLineVectors;
  if (contiguous) {
    plan.spacing =
        math::gcd(4 * plan.lanes / math::gcd(bank_bytes, 4 * plan.lanes), plan.block / kBankCount);
  }
  return plan;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
