// How RegisterRowsKernel divides a problem among threads.
//
// Each of a row's lanes holds a slice of it: up to a RegisterTile's items, evenly spaced along one
// dimension. A long row's lanes are spread over the blocks of a cluster, then over iterations of a
// loop, and last over splits, whose states meet in scratch memory between two launches. A tile is
// the rows that such a set of blocks shares.
#pragma once

#include "wavekit/collective/thread_map.hpp"
#include "wavekit/engine/resident/regime.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

struct RegisterPlan {
  constexpr long_index_t BlocksPerTile() const { return splits * cluster; }
  constexpr long_index_t Lanes() const { return BlocksPerTile() * iterations * lanes; }
  constexpr ThreadMap Threads() const { return {groups, lanes, adjacent_lanes}; }

  int item_dimension = 0;
  long_index_t slices = 1;  // along that dimension, which is also the step between a slice's items
  // A block's ThreadMap. A group has one row, or one vector across rows.
  int groups = 1;
  int lanes = 1;
  int adjacent_lanes = 1;
  int block = 0;
  int cluster = 1;
  int iterations = 1;
  // The first iteration's vectors wait in shared memory. Any others but the last are read twice.
  bool spills = false;
  long_index_t splits = 1;
  bool aligned = false;  // contiguous rows have no head or tail
  // For Regime::kRaggedColumns.
  int tile_rows = 0;
  std::uint32_t origin = 0;
};

class RegisterPlanner {
 public:
  constexpr RegisterPlanner(Regime regime, const Analysis& analysis, const Traits& traits,
                            const DeviceProperties& device, const Tuning& tuning)
      : regime_(regime),
        analysis_(analysis),
        tile_(traits.TileOf(regime)),
        device_(device),
        tuning_(tuning),
        element_bytes_(traits.ElementBytes()),
        state_bytes_(traits.state_bytes),
        has_large_state_(traits.HasLargeState()),
        shuffle_lanes_(traits.any_wave_size ? kMinWaveSize : device.wave_size),
        largest_block_(Waves(tuning.largest_block_size, tile_.max_threads)),
        block_(Waves(tuning.block_size * (is_contiguous(regime) ? 1 : 2), largest_block_)),
        solo_block_(math::max(
            Waves(tuning.solo_block_size * (is_contiguous(regime) ? 1 : 2), largest_block_),
            block_)),
        largest_cluster_(
            math::max(math::min(tuning.largest_cluster_size, device.max_cluster_size), 1)) {}

  constexpr RegisterPlan Plan() const {
    if (regime_ == Regime::kRaggedColumns) return RaggedColumns();
    const int dimension = ItemDimension();
    long_index_t others = 1;
    for (int i = 0; i < analysis_.rank; ++i) others *= i == dimension ? 1 : Units(i);
    others = math::max(others, 1);
    const long_index_t needed = math::max(Slices(dimension), 1) * others;

    // If a slice takes one element of each short segment, a segment's lanes are best kept adjacent.
    const bool short_segments = dimension < analysis_.rank - 1 &&
                                analysis_.SegmentLength() * element_bytes_ < kLineBytes / 2;
    RegisterPlan plan;
    if (tile_.along > 1) {
      plan = AlongRows(needed);
    } else if (regime_ == Regime::kColumns || analysis_.rows_interleave) {
      plan = AcrossRows(needed, 1);
    } else if (short_segments && analysis_.SegmentLength() <= block_) {
      plan = AcrossRows(needed, static_cast<int>(math::max(analysis_.SegmentLength(), 1)));
    } else {
      plan = AlongRows(math::max(needed, math::min(analysis_.length, kMinWaveSize / 2)));
    }
    plan.item_dimension = dimension;
    plan.slices = plan.Lanes() / others;
    plan.block = BlockOf(plan);
    plan.aligned =
        analysis_.aligned_segments && (plan.lanes < kMinWaveSize || analysis_.aligned_lines);
    return plan;
  }

 private:
  // Whole waves, from one up to `most` threads.
  constexpr int Waves(int threads, int most) const {
    return math::max(math::min(threads, most) / device_.wave_size, 1) * device_.wave_size;
  }

  constexpr int BlockOf(const RegisterPlan& plan) const {
    return math::integer_least_multiple(plan.groups * plan.lanes, device_.wave_size);
  }

  constexpr long_index_t Groups() const { return analysis_.rows / tile_.across; }

  constexpr long_index_t Units(int dimension) const {
    return analysis_.lengths[dimension] / (dimension == analysis_.rank - 1 ? tile_.along : 1);
  }

  constexpr long_index_t Slices(int dimension) const {
    return math::integer_divide_ceil(Units(dimension), tile_.items);
  }

  // The dimension that leaves the fewest items unused, unless it would leave too few lanes side by
  // side.
  constexpr int ItemDimension() const {
    int best = 0;
    double best_fill = 0;
    for (int i = 0; i < analysis_.rank && Units(i) > 0; ++i) {
      double fill = static_cast<double>(Units(i)) / static_cast<double>(Slices(i));
      if (i == analysis_.rank - 1 && !analysis_.rows_interleave) {
        const long_index_t side_by_side = Slices(i) * tile_.along * element_bytes_;
        fill *= math::min(static_cast<double>(side_by_side) / kLineBytes, 1.0);
      }
      if (fill >= best_fill) best = i;
      best_fill = math::max(best_fill, fill);
    }
    return best;
  }

  // Whether an iteration fits in shared memory for all the threads that the registers allow.
  constexpr bool CanSpill() const {
    const int overhead = math::max(16 * 1024, 2 * kMaxWavesPerBlock * state_bytes_);
    return tile_.max_threads * tile_.bytes + overhead <= device_.shared_bytes_per_block;
  }

  // Spreads `needed` lanes, in multiples of `unit` a block, over a block, a cluster, iterations and
  // launches: the first of these that is enough.
  constexpr RegisterPlan Spread(long_index_t needed, int unit, int groups) const {
    using math::integer_divide_ceil;
    const long_index_t units = integer_divide_ceil(needed, unit);
    const auto blocks_of = [&](int threads) {
      return integer_divide_ceil(units, math::max(threads / (unit * groups), 1));
    };
    RegisterPlan plan{.groups = groups};
    if (blocks_of(solo_block_) > 1) {
      plan.cluster = static_cast<int>(math::min(blocks_of(block_), largest_cluster_));
    }
    const bool iterates = regime_ == Regime::kRows && tuning_.iterations > 1 &&
                          analysis_.rows * plan.cluster >= device_.multiprocessors;
    // Spilling keeps blocks small, so that a multiprocessor has some that load while others
    // compute. It also halves the number of merges, which matters if states are large.
    const bool spills =
        iterates && CanSpill() &&
        (blocks_of(solo_block_) > plan.cluster || (has_large_state_ && plan.cluster >= 4));
    if (spills) {
      plan.cluster =
          static_cast<int>(math::min(integer_divide_ceil(blocks_of(block_), 2), plan.cluster));
    } else if (plan.cluster == kMaxClusterSize && 2 * blocks_of(solo_block_) <= plan.cluster) {
      plan.cluster /= 2;  // the largest clusters are the hardest to place
    }
    const int largest = plan.cluster == 1
                            ? largest_block_
                            : math::max(Waves(largest_block_ / 2, largest_block_), solo_block_);
    const long_index_t iterations =
        math::max(integer_divide_ceil(blocks_of(largest), plan.cluster), spills ? 2 : 1);
    if (iterations == 1 || (iterates && iterations <= tuning_.iterations)) {
      plan.iterations = static_cast<int>(iterations);
      plan.spills = spills;
    } else {
      plan.cluster = 1;
      plan.splits = blocks_of(block_);
    }
    plan.lanes =
        unit * static_cast<int>(integer_divide_ceil(units, plan.BlocksPerTile() * plan.iterations));
    return plan;
  }

  // Neighbouring threads work on the same row.
  constexpr RegisterPlan AlongRows(long_index_t needed) const {
    // With two items each for the head and tail, it takes a vector's worth of lanes to cover them.
    if (tile_.along > 1 && !analysis_.aligned_segments) needed = math::max(needed, tile_.along);
    // One lane alone would write half a sector at a time.
    needed = math::max(needed, math::min(analysis_.length / tile_.along, 2));
    // A small problem is over sooner if each thread holds less.
    const long_index_t spare = long_index_t{device_.multiprocessors} * block_ / analysis_.rows;
    const int most = regime_ == Regime::kShortRows ? shuffle_lanes_ : block_;
    needed = math::max(needed, math::min(spare, analysis_.length / tile_.along, most));
    RegisterPlan plan;
    if (needed <= shuffle_lanes_) {
      plan.lanes = math::next_power_of_two(static_cast<int>(needed));
      plan.groups = static_cast<int>(math::min(block_ / plan.lanes, analysis_.rows));
    } else {
      plan = Spread(needed, device_.wave_size, 1);
    }
    plan.adjacent_lanes = plan.lanes;
    return plan;
  }

  // The sides of a tile waste more where they cut through cache lines.
  constexpr int TileBytes() const {
    const auto on_half_lines = [&](long_index_t elements) {
      return elements * element_bytes_ % (kLineBytes / 2) == 0;
    };
    return tuning_.column_bytes *
           (on_half_lines(analysis_.origin) && on_half_lines(analysis_.step) ? 1 : 2);
  }

  // So that the table in which lanes meet fits in shared memory.
  constexpr int MostGroups() const {
    return math::min(device_.shared_bytes_per_block / (4 * tile_.across * state_bytes_), block_);
  }

  // After `adjacent_lanes` threads, the next work on the next row.
  constexpr RegisterPlan AcrossRows(long_index_t needed, int adjacent_lanes) const {
    long_index_t groups =
        math::max(TileBytes() / (adjacent_lanes * tile_.across * element_bytes_), 1);
    const long_index_t neighbours = analysis_.neighbours / tile_.across;
    if (neighbours < 2 * groups) groups = neighbours;
    groups *= math::max(block_ / (groups * needed), 1);
    groups = math::min(groups, Groups(), block_ / adjacent_lanes, MostGroups());
    RegisterPlan plan = Spread(needed, adjacent_lanes, static_cast<int>(groups));
    plan.adjacent_lanes = adjacent_lanes;
    return plan;
  }

  // A slice steps by a multiple of `period` lines, after which their alignment repeats.
  constexpr RegisterPlan RaggedColumns() const {
    const int width = tile_.across;
    const long_index_t period = width / math::gcd(analysis_.step, width);
    const long_index_t needed = math::integer_least_multiple(Slices(0), period);
    long_index_t most = math::max(TileBytes() / (width * element_bytes_), 2);
    if (most * needed <= solo_block_) {
      // Widens the tile to a size of block that leaves few of a multiprocessor's threads idle.
      const long_index_t threads =
          math::max(math::integer_least_multiple(most * needed, device_.wave_size), block_);
      const auto resident = static_cast<int>(kMaxBlockSize / threads);
      most = math::max(Waves(kMaxBlockSize / resident, solo_block_) / needed, most);
    }
    // A tile that has all the neighbours shares no cache line with another, which is worth more
    // than a narrow tile unless it makes a cluster larger.
    const long_index_t whole = math::integer_divide_ceil(analysis_.neighbours + width - 1, width);
    const bool clustered =
        whole * needed > solo_block_ && most * needed <= solo_block_ * largest_cluster_;
    if (2 * whole <= 3 * most && !clustered) most = math::max(most, whole);
    most = math::min(most, MostGroups());
    // Between them, the first and last groups' vectors stick out by `width` - 1 rows.
    const long_index_t tiles =
        math::integer_divide_ceil(analysis_.neighbours, (most - 1) * width + 1);
    const auto rows = static_cast<int>(math::integer_divide_ceil(analysis_.neighbours, tiles));
    RegisterPlan plan = Spread(needed, 1, math::integer_divide_ceil(rows + width - 1, width));
    plan.slices = plan.Lanes() / period * period;
    plan.block = BlockOf(plan);
    plan.tile_rows = rows;
    plan.origin = analysis_.origin;
    return plan;
  }

  Regime regime_;
  const Analysis& analysis_;
  RegisterTile tile_;
  const DeviceProperties& device_;
  const Tuning& tuning_;
  int element_bytes_;
  int state_bytes_;
  bool has_large_state_;
  int shuffle_lanes_;  // the most that are sure to be in one wave
  int largest_block_;
  int block_;
  int solo_block_;
  int largest_cluster_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
