// Chooses a PanelPlan.
#pragma once

#include <initializer_list>
#include <utility>

#include "wavekit/ops/common/memory_units.hpp"
#include "wavekit/ops/common/row_engine/panel_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

class PanelPlanner {
 public:
  constexpr PanelPlanner(const Geometry& geometry, const Footprint& footprint,
                         const DeviceProperties& device, const Tuning& tuning)
      : geometry_(geometry),
        runs_(PanelRuns(geometry.runs, footprint)),
        footprint_(footprint),
        device_(device),
        tuning_(tuning),
        width_(footprint.MostRows()),
        segment_(static_cast<int>(runs_.lengths[2])),
        period_(Period(runs_, footprint)),
        slot_bytes_(width_ * footprint.stored_bytes),
        table_bytes_((width_ + 3) * footprint.statistic_bytes),
        largest_block_(math::min(footprint.HoldingOf(Regime::kPanels).max_threads,
                                 (device.shared_bytes_per_block - kSlackBytes) /
                                     (table_bytes_ + slot_bytes_)) /
                       device.wave_size * device.wave_size) {}

  // Whether panels can hold the rows, and would be large enough to be worth a block.
  constexpr bool Suits() const {
    const int bytes = footprint_.ElementBytes();
    return runs_.rows > 0 && geometry_.same_phase &&
           MostSteps(runs_, footprint_) > (bytes < 4 ? 4 : 2) &&
           2 * device_.shared_bytes_per_multiprocessor >= 3 * tuning_.panel_bytes &&
           largest_block_ > kLongSegment + width_ &&
           (runs_.Adjoin() || runs_.Length() * bytes >= kLineBytes) &&
           16 * runs_.rows * geometry_.length * bytes >= tuning_.panel_bytes;
  }

  // The first of these that is enough: a block, a cluster, narrower tiles, a second round, parts.
  constexpr PanelPlan Plan() const {
    const int largest =
        math::clamp(2 * tuning_.panel_bytes, kSlackBytes, device_.shared_bytes_per_block);
    // A small problem is over sooner in small panels.
    const long_index_t share =
        2 * geometry_.rows * geometry_.length * footprint_.stored_bytes / device_.multiprocessors;
    const auto usual = static_cast<int>(
        math::min(math::max(share, tuning_.panel_bytes / 2), tuning_.panel_bytes, largest));
    const int tile_bytes = 2 * tuning_.column_bytes;
    const PanelPlan parts = Cut(tile_bytes, usual, 1);
    if (parts.parts == 1) return parts;
    const PanelPlan alone = Cut(tile_bytes, math::min(usual + usual / 3, largest), 1);
    if (alone.parts == 1) return alone;

    const int largest_cluster =
        math::max(math::min(tuning_.largest_cluster_size, device_.max_cluster_size), 1);
    const bool on_half_lines = runs_.alignment * footprint_.ElementBytes() >= kLineBytes / 2;
    for (const auto& [narrowing, rounds] :
         {std::pair{1, 1}, std::pair{2, 1}, std::pair{on_half_lines ? 4 : 2, 1}, std::pair{1, 2}}) {
      if (rounds > math::max(tuning_.rounds, 1)) break;
      const auto cut = [&, width = tile_bytes / narrowing, times = rounds](int bytes) {
        return Cut(width, bytes, times);
      };
      if (cut(largest).parts > largest_cluster) continue;
      // The smallest panels that will do, so that a multiprocessor has the most of them.
      int bytes = usual;
      while (cut(bytes).parts > largest_cluster)
        bytes = math::min(bytes + bytes / 8 + kSlackBytes, largest);
      PanelPlan plan = cut(bytes);
      plan.cluster = static_cast<int>(std::exchange(plan.parts, 1));
      return plan;
    }
    return parts;
  }

 private:
  static constexpr int kSlackBytes = 256;   // for rounding the tables' sizes
  static constexpr int kMostSlots = 32;     // a longer chain of additions would lose accuracy
  static constexpr int kLongSegment = 256;  // in threads
  static constexpr int kLeastLineBytes = 2 * kLineBytes;  // when joined

  // After this many runs, the misalignment repeats.
  static constexpr int Period(const Runs& runs, const Footprint& footprint) {
    return footprint.MostRows() /
           static_cast<int>(math::gcd(magnitude(runs.strides[1]), footprint.MostRows()));
  }

  // How many vectors a thread could take. With few, it spends its time on setting up.
  static constexpr long_index_t MostSteps(const Runs& runs, const Footprint& footprint) {
    const long_index_t lines =
        runs.lengths[1] * runs.Length() * footprint.ElementBytes() / kLeastLineBytes;
    const long_index_t periods = runs.lengths[1] / Period(runs, footprint);
    return runs.Adjoin() ? math::min(periods, lines) : periods;
  }

  // Long or few segments are better taken as runs of one element, which adjoin.
  static constexpr Runs PanelRuns(const Runs& runs, const Footprint& footprint) {
    const Runs elements{1, {runs.lengths[1], runs.lengths[2], 1}, {runs.strides[1], 1}};
    const bool fits =
        runs.lengths[2] * Period(runs, footprint) < kLongSegment * footprint.MostRows();
    if (runs.lengths[0] > 1 || runs.rows == 0) return fits ? runs : Runs{};
    const long_index_t enough = math::min(MostSteps(elements, footprint), kMostSlots / 2);
    return fits && MostSteps(runs, footprint) >= enough ? runs : elements;
  }

  // The size of the fewest equal shares of `length` that are at most `most`.
  static constexpr int Share(long_index_t length, long_index_t most) {
    return static_cast<int>(
        math::integer_divide_ceil(length, math::integer_divide_ceil(length, math::max(most, 1))));
  }

  constexpr int Sector() const { return kSectorBytes / footprint_.ElementBytes(); }

  // At least `tile_bytes` wide, and wider where that fills the slots of more threads.
  constexpr int TileRows(int tile_bytes, int threads, int slots) const {
    const auto rows_for = [&](int block, long_index_t lines) {
      return math::min((block / lines - 1) * width_ / segment_, block);
    };
    const int margin = math::integer_divide_ceil(Sector(), segment_);
    const long_index_t lines =
        runs_.lengths[0] * period_ * math::integer_divide_ceil(runs_.lengths[1], period_ * slots);
    const long_index_t wanted =
        math::max(math::integer_divide_ceil(tile_bytes / footprint_.ElementBytes(), segment_),
                  rows_for(threads, lines) - margin, 1);
    const long_index_t widest = math::max(rows_for(largest_block_, period_), 1);
    // A tile that spans its runs has no sides.
    if (runs_.rows <= math::min(wanted + wanted / 4 + margin, widest))
      return static_cast<int>(runs_.rows);
    const long_index_t most = math::min(wanted, widest - margin);
    const int unit = segment_ == 1 && most >= Sector() ? Sector() : 1;
    return unit * Share(math::integer_divide_ceil(runs_.rows, unit), most / unit);
  }

  // The part of a plan that follows from the width of its tiles.
  constexpr PanelPlan Tile(int rows) const {
    using math::integer_divide_ceil;
    PanelPlan plan{{.groups = rows, .tile_rows = rows}, runs_};
    plan.in_place = footprint_.in_place;
    const bool has_sides = rows < runs_.rows;
    const int alignment = has_sides ? math::gcd(runs_.alignment, rows * segment_) : runs_.alignment;
    // For narrow elements, a margin's instructions cost more than sharing half a sector does.
    const bool pays = footprint_.ElementBytes() >= 4 || alignment < footprint_.width;
    // In place, the margin could be overwritten before it is read.
    if (has_sides && pays && !footprint_.in_place && !footprint_.has_mark) {
      const int margin = integer_divide_ceil(Sector() - math::gcd(alignment, Sector()), segment_);
      if (4 * margin <= rows) {
        plan.sector = Sector();
        plan.groups += margin;
      }
    }
    plan.joined = !has_sides && runs_.Adjoin();
    plan.vectors =
        integer_divide_ceil(plan.groups * segment_ + width_ - math::gcd(alignment, width_), width_);
    plan.tiles = geometry_.rows / runs_.rows * integer_divide_ceil(runs_.rows, rows);
    return plan;
  }

  constexpr int Slots(int bytes, int block) const {
    return math::clamp(((bytes - kSlackBytes) / block - table_bytes_) / slot_bytes_, 1, kMostSlots);
  }

  // Panels of about `bytes` of shared memory, each of which is a part.
  constexpr PanelPlan Cut(int tile_bytes, int bytes, int rounds) const {
    using math::integer_divide_ceil;
    // Joined lines have more to merge, which narrow elements have few instructions to spare for.
    const bool longer = footprint_.ElementBytes() < 4 && runs_.Adjoin() &&
                        runs_.Length() * footprint_.ElementBytes() <= tile_bytes;
    const int lane_bytes =
        math::max(tuning_.panel_lane_bytes / 2 * (longer ? 3 : 2), slot_bytes_) + table_bytes_;
    const int waves = (bytes / lane_bytes + device_.wave_size / 2) / device_.wave_size;
    const int threads = math::min(math::max(waves, 1) * device_.wave_size, largest_block_);
    PanelPlan plan = Tile(TileRows(tile_bytes, threads, Slots(bytes, threads) * rounds));

    // The threads of `period_` pieces come as one unit.
    const int unit =
        plan.joined ? period_ * plan.groups * segment_ / width_ : period_ * plan.vectors;
    const int units = math::max(threads / unit, 1);
    const auto block_of = [&](int count) {
      return math::integer_least_multiple(math::max(count * unit, plan.groups), device_.wave_size);
    };
    const int slots = Slots(bytes, block_of(units));
    const int most_steps = slots * rounds - (plan.joined ? 1 : 0);
    // A layer keeps as many threads as it needs, or as cover two lines of the cache.
    const long_index_t periods = integer_divide_ceil(runs_.lengths[1], period_);
    const int least = plan.joined ? integer_divide_ceil(kLeastLineBytes / footprint_.ElementBytes(),
                                                        unit * width_)
                                  : 1;
    const auto layer_units = static_cast<int>(math::min(
        math::max(integer_divide_ceil(periods, math::max(most_steps, 1)), least), periods, units));
    plan.spacing = layer_units * period_;
    plan.layers = Share(runs_.lengths[0], units / layer_units);
    plan.steps = Share(integer_divide_ceil(periods, layer_units), most_steps);
    if (plan.joined) plan.vectors = layer_units * unit;
    plan.block = block_of(plan.layers * layer_units);
    // A joined line that starts within a vector ends within one more.
    plan.slots = math::min(plan.steps + (plan.joined ? 1 : 0), slots);
    plan.members =
        math::min(plan.block / plan.groups,
                  integer_divide_ceil(plan.layers * plan.spacing * segment_, width_ / 2 + 1));
    plan.parts = integer_divide_ceil(runs_.lengths[0], plan.layers) *
                 integer_divide_ceil(runs_.lengths[1], plan.spacing * plan.steps);
    return plan;
  }

  const Geometry& geometry_;
  Runs runs_;
  const Footprint& footprint_;
  const DeviceProperties& device_;
  const Tuning& tuning_;
  int width_;
  int segment_;
  int period_;
  int slot_bytes_;
  int table_bytes_;  // for each thread
  int largest_block_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
