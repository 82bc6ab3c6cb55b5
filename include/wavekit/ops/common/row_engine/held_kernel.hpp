// Holds rows on chip from gathering their statistics to mapping them.
#pragma once

#include <type_traits>

#include "wavekit/ops/common/row_engine/panel_share.hpp"
#include "wavekit/ops/common/row_engine/shares.hpp"
#include "wavekit/ops/common/row_engine/teams.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// A plan with several parts launches the kernel twice, with partial statistics in between.
enum class Stage { kWhole, kGather, kMap };

template <class Statistic>
struct Pass {
  Stage stage = Stage::kWhole;
  // Mapping goes backwards from here, to begin with what the cache still has.
  long_index_t last_block = 0;
  Statistic* partials = nullptr;  // by tile, part and row
  long_index_t parts = 1;
};

template <Operation Op, class Tensors, Regime Kind>
class HeldKernel {
 public:
  static constexpr Holding kHolding = footprint_of<Op, Tensors>().HoldingOf(Kind);
  static constexpr int kMaxThreads = kHolding.max_threads;
  static constexpr int kAcross = kHolding.across;
  static constexpr bool kHasParts = Kind != Regime::kShortRows;
  static constexpr bool kHasRounds = Kind == Regime::kRows;
  // Short rows have few loads in flight for each thread. These fit the registers of twice as many.
  static constexpr bool kIsLight = Kind == Regime::kShortRows && Tensors::kIsPlain &&
                                   !Op::kHasMark && Op::kInputs * kHolding.along <= 4 &&
                                   sizeof(typename Op::Real) == 4;
  static constexpr int kMinBlocks = kIsLight ? 2 : 1;

  using Statistic = Op::Statistic;
  using Team =
      std::conditional_t<is_contiguous(Kind), NeighbourTeam<Op, kHasParts>, TableTeam<Op, kAcross>>;
  using Share =
      std::conditional_t<is_contiguous(Kind), ContiguousShare<Op, Tensors, Kind>,
                         std::conditional_t<Kind == Regime::kPanels, PanelShare<Op, Tensors>,
                                            StridedShare<Op, Tensors, Kind>>>;
  using Walk = Share::Walk;

  WAVEKIT_DEVICE void operator()(long_index_t earlier_blocks, const Op& op, const Tensors& tensors,
                                 const Pass<Statistic>& pass, const Walk& walk) const {
    const Stage stage = kHasParts ? pass.stage : Stage::kWhole;
    long_index_t block = earlier_blocks + get_block_1d_id();
    if (stage == Stage::kMap) block = pass.last_block - block;
    Seat seat = walk.template SeatIn<Kind>(block, get_thread_local_1d_id());
    // In a loop, finding the seat again is cheaper than keeping it in registers.
    [[maybe_unused]] const auto find_seat = [&] {
      return walk.template SeatIn<Kind>(block, forgotten(get_thread_local_1d_id()));
    };
    Share held{op, tensors, walk, seat};
    // The inputs were ready before the gathering launch let the mapping one start.
    if (stage != Stage::kMap) wait_for_previous_kernel();
    // Behind a kernel with clusters, an early start can cost more than it saves.
    if (stage == Stage::kGather || (stage == Stage::kWhole && get_cluster_size() == 1))
      allow_next_kernel();

    Array<typename Op::Row, kAcross> rows{};
    ForEachRow(walk, seat, true, [&](int i, const auto& offsets) { rows[i] = op.Begin(offsets); });
    Statistics statistics = empty_statistics<Op, kAcross>();
    if constexpr (kHasRounds) {
      WAVEKIT_NO_UNROLL
      for (int round = 0;; ++round) {
        held.Load(find_seat(), rows, round);
        if (stage == Stage::kMap) break;
        op.Merge(statistics[0], held.Gather()[0]);
        if (round + 1 == walk.Rounds()) break;
        held.Park(round);
      }
      seat = find_seat();
    } else {
      held.Load(seat, rows);
      if (stage != Stage::kMap) statistics = held.Gather();
      if constexpr (Kind == Regime::kPanels) {
        if (stage == Stage::kMap && tensors.writes) held.Prefetch();
      }
    }

    if (stage == Stage::kMap) ReadPartials(op, pass, walk, seat, statistics);
    if (stage != Stage::kMap || pass.parts > 1) {
      Team::Merge(op, seat, walk.Members(), walk.Groups(), statistics);
    }
    if (stage == Stage::kGather) return WritePartials(pass, walk, seat, statistics);
    ForEachRow(walk, seat, seat.reports,
               [&](int i, const auto& offsets) { op.Report(rows[i], statistics[i], offsets); });

    Array<typename Op::Factors, kAcross> factors{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) factors[i] = op.Finish(rows[i], statistics[i]);
    if constexpr (kHasRounds) {
      // Backwards, since the latest rounds are the likeliest to be in the cache.
      WAVEKIT_NO_UNROLL
      for (int round = walk.Rounds() - 1; tensors.writes;) {
        held.Map(factors);
        if (--round < 0) break;
        held.Load(find_seat(), rows, round, true);
      }
    } else {
      if (tensors.writes) held.Map(factors);
    }
    Team::End();
  }

 private:
  using Statistics = Array<Statistic, kAcross>;

  // Calls `visit(i, offsets)` for the seat's rows, if the operation has tensors of its own there.
  template <class Visit>
  WAVEKIT_DEVICE static void ForEachRow(const Walk& walk, const Seat& seat, bool wanted,
                                        const Visit& visit) {
    if (Op::kRowTensors == 0 || !seat.has_rows || !wanted) return;
    const Offsets<kTensorCount<Op>> offsets = walk.RowOffsets(seat);
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) visit(i, walk.RowAfter(offsets, i));
  }

  // Calls `visit(i, partial)` for the seat's rows.
  template <class Visit>
  WAVEKIT_DEVICE static void ForEachPartial(const Pass<Statistic>& pass, const Walk& walk,
                                            const Seat& seat, long_index_t part,
                                            const Visit& visit) {
    const long_index_t first =
        (seat.tile * pass.parts + part) * walk.Groups() * kAcross + seat.first_row;
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) {
      if ((seat.row_mask >> i & 1) != 0) visit(i, pass.partials[first + i]);
    }
  }

  WAVEKIT_DEVICE static void WritePartials(const Pass<Statistic>& pass, const Walk& walk,
                                           const Seat& seat, const Statistics& statistics) {
    if (!seat.in_tile || seat.member != 0) return;
    ForEachPartial(pass, walk, seat, seat.tile_block,
                   [&](int i, Statistic& partial) { partial = statistics[i]; });
  }

  WAVEKIT_DEVICE static void ReadPartials(const Op& op, const Pass<Statistic>& pass,
                                          const Walk& walk, const Seat& seat,
                                          Statistics& statistics) {
    wait_for_previous_kernel();
    // A single part is the total, which every member reads.
    WAVEKIT_NO_UNROLL
    for (int part = pass.parts > 1 ? seat.member : 0; seat.in_tile && part < pass.parts;
         part += walk.Members()) {
      ForEachPartial(pass, walk, seat, part,
                     [&](int i, Statistic partial) { op.Merge(statistics[i], partial); });
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
