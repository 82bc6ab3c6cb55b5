// How the kernels that hold rows in registers share them out.
//
// A row's elements go to its members, each of which holds a strand of them: evenly spaced along one
// dimension, the strand dimension. A tile is the rows of `groups` vectors across, and a member is
// one thread of one of the tile's blocks in one round.
#pragma once

#include "wavekit/ops/common/row_engine/regime.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Shared memory that comes before a parked round.
inline constexpr int kExchangeBytes = 1408;

struct HeldPlan {
  int strand_dimension = 0;
  long_index_t strands = 1;  // along that dimension, which is also the step within each
  // A block's threads are numbered by outer member, then group, then inner member.
  int inner_members = 1;
  int groups = 1;
  int members = 1;  // in one block and round
  int block = 0;
  int cluster = 1;
  int rounds = 1;
  bool parks =
      false;  // the first round waits in shared memory; any others but the last are read twice
  long_index_t parts = 1;  // blocks whose statistics meet in scratch memory, between launches
  long_index_t tiles = 1;
  bool aligned = false;  // contiguous rows needn't look for their aligned vectors

  int tile_rows = 0;         // where they are not simply those of the groups
  std::uint32_t origin = 0;  // in Regime::kRaggedColumns

  constexpr long_index_t BlocksPerTile() const { return parts * cluster; }
  constexpr long_index_t Members() const { return BlocksPerTile() * rounds * members; }
};

class HeldPlanner {
 public:
  constexpr HeldPlanner(Regime regime, const Geometry& geometry, const Footprint& footprint,
                        const DeviceProperties& device, const Tuning& tuning)
      : regime_(regime),
        geometry_(geometry),
        holding_(footprint.HoldingOf(regime)),
        device_(device),
        tuning_(tuning),
        element_bytes_(footprint.ElementBytes()),
        statistic_bytes_(footprint.statistic_bytes),
        has_large_statistic_(footprint.HasLargeStatistic()),
        largest_block_(Waves(tuning.largest_block_size, holding_.max_threads)),
        block_(Waves(tuning.block_size * (is_contiguous(regime) ? 1 : 2), largest_block_)),
        solo_block_(math::max(
            Waves(tuning.solo_block_size * (is_contiguous(regime) ? 1 : 2), largest_block_),
            block_)),
        largest_cluster_(
            math::max(math::min(tuning.largest_cluster_size, device.max_cluster_size), 1)) {}

  constexpr HeldPlan Plan() const {
    if (regime_ == Regime::kRaggedColumns) return RaggedColumns();
    const int dimension = StrandDimension();
    long_index_t others = 1;
    for (int i = 0; i < geometry_.rank; ++i) others *= i == dimension ? 1 : Units(i);
    others = math::max(others, 1);
    const long_index_t needed = math::max(Strands(dimension), 1) * others;

    // Short segments that strands cross are to their row what one element is to a column.
    const bool short_segments = dimension < geometry_.rank - 1 &&
                                geometry_.SegmentLength() * element_bytes_ < kLineBytes / 2;
    HeldPlan plan;
    if (holding_.along > 1) {
      plan = AlongRows(needed);
    } else if (regime_ == Regime::kColumns || geometry_.rows_interleave) {
      plan = AcrossRows(needed, 1);
    } else if (short_segments && geometry_.SegmentLength() <= block_) {
      plan = AcrossRows(needed, static_cast<int>(math::max(geometry_.SegmentLength(), 1)));
    } else {
      plan = AlongRows(math::max(needed, math::min(geometry_.length, kMinWaveSize / 2)));
    }
    plan.strand_dimension = dimension;
    plan.strands = plan.Members() / others;
    plan.block = BlockOf(plan);
    plan.tiles = math::integer_divide_ceil(Groups(), plan.groups);
    plan.aligned =
        geometry_.aligned_segments && (plan.members < kMinWaveSize || geometry_.aligned_lines);
    return plan;
  }

 private:
  // Whole waves, from one up to `most` threads.
  constexpr int Waves(int threads, int most) const {
    return math::max(math::min(threads, most) / device_.wave_size, 1) * device_.wave_size;
  }

  constexpr int BlockOf(const HeldPlan& plan) const {
    return math::integer_least_multiple(plan.groups * plan.members, device_.wave_size);
  }

  constexpr long_index_t Groups() const { return geometry_.rows / holding_.across; }

  constexpr long_index_t Units(int dimension) const {
    return geometry_.lengths[dimension] / (dimension == geometry_.rank - 1 ? holding_.along : 1);
  }

  constexpr long_index_t Strands(int dimension) const {
    return math::integer_divide_ceil(Units(dimension), holding_.slots);
  }

  // The one that fills the slots best, unless it would leave too few lanes side by side.
  constexpr int StrandDimension() const {
    int best = 0;
    double best_fill = 0;
    for (int i = 0; i < geometry_.rank && Units(i) > 0; ++i) {
      double fill = static_cast<double>(Units(i)) / static_cast<double>(Strands(i));
      if (i == geometry_.rank - 1 && !geometry_.rows_interleave) {
        const long_index_t side_by_side = Strands(i) * holding_.along * element_bytes_;
        fill *= math::min(static_cast<double>(side_by_side) / kLineBytes, 1.0);
      }
      if (fill >= best_fill) best = i;
      best_fill = math::max(best_fill, fill);
    }
    return best;
  }

  // Whether a round fits in shared memory for all the threads that the registers allow.
  constexpr bool CanPark() const {
    constexpr int kOverheadBytes = 16 * 1024;
    return holding_.max_threads * holding_.bytes + kOverheadBytes <= device_.shared_bytes_per_block;
  }

  // Spreads `needed` members, in multiples of `unit` a block, over a block, a cluster, rounds and
  // launches: the first of these that is enough.
  constexpr HeldPlan Spread(long_index_t needed, int unit, int groups) const {
    using math::integer_divide_ceil;
    const long_index_t units = integer_divide_ceil(needed, unit);
    const auto blocks_of = [&](int threads) {
      return integer_divide_ceil(units, math::max(threads / (unit * groups), 1));
    };
    HeldPlan plan{.groups = groups};
    if (blocks_of(solo_block_) > 1) {
      plan.cluster = static_cast<int>(math::min(blocks_of(block_), largest_cluster_));
    }
    const bool has_rounds = regime_ == Regime::kRows && tuning_.rounds > 1 &&
                            geometry_.rows * plan.cluster >= device_.multiprocessors;
    // Parking keeps blocks small, so that a multiprocessor has some that load while others compute.
    // It also halves the number of merges, which matters if statistics are large.
    const bool parks =
        has_rounds && CanPark() &&
        (blocks_of(solo_block_) > plan.cluster || (has_large_statistic_ && plan.cluster >= 4));
    if (parks) {
      plan.cluster =
          static_cast<int>(math::min(integer_divide_ceil(blocks_of(block_), 2), plan.cluster));
    } else if (plan.cluster == kMaxClusterSize && 2 * blocks_of(solo_block_) <= plan.cluster) {
      plan.cluster /= 2;  // the largest clusters are the hardest to place
    }
    const int largest = plan.cluster == 1
                            ? largest_block_
                            : math::max(Waves(largest_block_ / 2, largest_block_), solo_block_);
    const long_index_t rounds =
        math::max(integer_divide_ceil(blocks_of(largest), plan.cluster), parks ? 2 : 1);
    if (rounds == 1 || (has_rounds && rounds <= tuning_.rounds)) {
      plan.rounds = static_cast<int>(rounds);
      plan.parks = parks;
    } else {
      plan.cluster = 1;
      plan.parts = blocks_of(block_);
    }
    plan.members =
        unit * static_cast<int>(integer_divide_ceil(units, plan.BlocksPerTile() * plan.rounds));
    return plan;
  }

  // Neighbouring threads work on the same row.
  constexpr HeldPlan AlongRows(long_index_t needed) const {
    // With two slots for edges, it takes a vector's worth of lanes to cover them.
    if (holding_.along > 1 && !geometry_.aligned_segments)
      needed = math::max(needed, holding_.along);
    // One lane alone would write half a sector at a time.
    needed = math::max(needed, math::min(geometry_.length / holding_.along, 2));
    // A small problem is over sooner if each thread holds less.
    const long_index_t spare = long_index_t{device_.multiprocessors} * block_ / geometry_.rows;
    const int most = regime_ == Regime::kShortRows ? device_.wave_size : block_;
    needed = math::max(needed, math::min(spare, geometry_.length / holding_.along, most));
    HeldPlan plan;
    if (needed <= device_.wave_size) {
      plan.members = math::next_power_of_two(static_cast<int>(needed));
      plan.groups = static_cast<int>(math::min(block_ / plan.members, geometry_.rows));
    } else {
      plan = Spread(needed, device_.wave_size, 1);
    }
    plan.inner_members = plan.members;
    return plan;
  }

  // The sides of a tile waste more where they cut through cache lines.
  constexpr int TileBytes() const {
    const auto on_half_lines = [&](long_index_t elements) {
      return elements * element_bytes_ % (kLineBytes / 2) == 0;
    };
    return tuning_.column_bytes *
           (on_half_lines(geometry_.origin) && on_half_lines(geometry_.step) ? 1 : 2);
  }

  // So that the table in which members meet fits in shared memory.
  constexpr int MostGroups() const {
    return math::min(device_.shared_bytes_per_block / (4 * holding_.across * statistic_bytes_),
                     block_);
  }

  // After `inner_members` threads, the next work on the next row.
  constexpr HeldPlan AcrossRows(long_index_t needed, int inner_members) const {
    long_index_t groups =
        math::max(TileBytes() / (inner_members * holding_.across * element_bytes_), 1);
    const long_index_t neighbours = geometry_.neighbours / holding_.across;
    if (neighbours < 2 * groups) groups = neighbours;
    groups *= math::max(block_ / (groups * needed), 1);
    groups = math::min(groups, Groups(), block_ / inner_members, MostGroups());
    HeldPlan plan = Spread(needed, inner_members, static_cast<int>(groups));
    plan.inner_members = inner_members;
    return plan;
  }

  constexpr HeldPlan RaggedColumns() const {
    const int width = holding_.across;
    const long_index_t period = width / math::gcd(geometry_.step, width);
    const long_index_t needed = math::integer_least_multiple(Strands(0), period);
    long_index_t most = math::max(TileBytes() / (width * element_bytes_), 2);
    if (most * needed <= solo_block_) {
      // Widens the tile to a size of block that leaves few of a multiprocessor's threads idle.
      const long_index_t threads =
          math::max(math::integer_least_multiple(most * needed, device_.wave_size), block_);
      const auto resident = static_cast<int>(kMaxBlockSize / threads);
      most = math::max(Waves(kMaxBlockSize / resident, solo_block_) / needed, most);
    }
    // A tile that spans the whole run has no sides in memory, which is worth more than a
    // narrow tile unless it makes a cluster larger.
    const long_index_t whole = math::integer_divide_ceil(geometry_.neighbours + width - 1, width);
    const bool clustered =
        whole * needed > solo_block_ && most * needed <= solo_block_ * largest_cluster_;
    if (2 * whole <= 3 * most && !clustered) most = math::max(most, whole);
    most = math::min(most, MostGroups());
    // The first and last groups overhang, by one vector less one row between them.
    const long_index_t tiles =
        math::integer_divide_ceil(geometry_.neighbours, (most - 1) * width + 1);
    const auto rows = static_cast<int>(math::integer_divide_ceil(geometry_.neighbours, tiles));
    HeldPlan plan = Spread(needed, 1, math::integer_divide_ceil(rows + width - 1, width));
    plan.strands = plan.Members() / period * period;
    plan.block = BlockOf(plan);
    plan.tiles = geometry_.rows / geometry_.neighbours *
                 math::integer_divide_ceil(geometry_.neighbours, rows);
    plan.tile_rows = rows;
    plan.origin = geometry_.origin;
    return plan;
  }

  Regime regime_;
  const Geometry& geometry_;
  Holding holding_;
  const DeviceProperties& device_;
  const Tuning& tuning_;
  int element_bytes_;
  int statistic_bytes_;
  bool has_large_statistic_;
  int largest_block_;
  int block_;
  int solo_block_;
  int largest_cluster_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
