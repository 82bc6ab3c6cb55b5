// Holds rows in registers from gathering their statistics to mapping them.
#pragma once

#include <type_traits>

#include "wavekit/ops/common/row_engine/shares.hpp"
#include "wavekit/ops/common/row_engine/teams.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// A plan with several parts launches the kernel twice, with partial statistics in between.
enum class Stage { kWhole, kGather, kMap };

template <class Statistic>
struct Pass {
  Stage stage = Stage::kWhole;
  long_index_t first_block = 0;
  long_index_t block_step = 1;
  Statistic* partials = nullptr;  // by tile, part and row
  long_index_t parts = 1;
};

template <Operation Op, class Tensors, Regime Kind>
struct HeldKernel {
  static constexpr Holding kHolding = kFootprintOf<Op, Tensors>.HoldingOf(Kind);
  static constexpr int kMaxThreads = kHolding.max_threads;
  static constexpr int kAcross = kHolding.across;
  // Short rows are never in clusters, rounds or parts.
  static constexpr bool kIsShort = Kind == Regime::kShortRows;

  using Statistic = Op::Statistic;
  using Team =
      std::conditional_t<is_contiguous(Kind), NeighbourTeam<Op, !kIsShort>, TableTeam<Op, kAcross>>;
  using Share = std::conditional_t<is_contiguous(Kind), ContiguousShare<Op, Tensors, Kind>,
                                   StridedShare<Op, Tensors, Kind>>;
  using Walk = Share::Walk;

  WAVEKIT_DEVICE void operator()(long_index_t earlier_blocks, const Op& op, const Tensors& tensors,
                                 const Pass<Statistic>& pass, const Walk& walk) const {
    const Stage stage = kIsShort ? Stage::kWhole : pass.stage;
    const int rounds = Share::Rounds(walk);
    const long_index_t block = earlier_blocks + get_block_1d_id();
    const Seat seat = walk.template SeatIn<Kind>(
        stage == Stage::kMap ? pass.first_block + block * pass.block_step : block);
    const Offsets<kTensorCount<Op>> offsets = walk.RowOffsets(seat);
    // The inputs were ready before the gathering launch let the mapping one start.
    if (stage != Stage::kMap) wait_for_previous_kernel();
    if (stage == Stage::kGather) allow_next_kernel();

    Array<typename Op::Row, kAcross> rows{};
    Array<Statistic, kAcross> statistics{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) {
      rows[i] = op.Begin(walk.RowAfter(offsets, i));
      statistics[i] = Op::Empty();
    }
    Share held;
    int round = 0;
    WAVEKIT_NO_UNROLL
    do {
      held.Load(tensors, walk, seat, offsets, round);
      if (stage == Stage::kMap) break;
      const Array<Statistic, kAcross> gathered = held.Gather(op, rows);
      WAVEKIT_UNROLL
      for (int i = 0; i < kAcross; ++i) {
        if (round == 0) {
          statistics[i] = gathered[i];
        } else {
          op.Merge(statistics[i], gathered[i]);
        }
      }
    } while (++round < rounds);

    const auto partials_of = [&](long_index_t part) {
      return pass.partials +
             ((seat.tile * pass.parts + part) * walk.Groups() + seat.group) * kAcross;
    };
    if (stage == Stage::kMap) {
      wait_for_previous_kernel();
      WAVEKIT_NO_UNROLL
      for (int part = seat.member; seat.in_tile && part < pass.parts; part += walk.Members()) {
        WAVEKIT_UNROLL
        for (int i = 0; i < kAcross; ++i) op.Merge(statistics[i], partials_of(part)[i]);
      }
    }
    Team::Merge(op, seat, walk.Members(), walk.Groups(), statistics);
    if (stage == Stage::kGather) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kAcross; ++i) {
        if (seat.in_tile && seat.member == 0) partials_of(seat.tile_block)[i] = statistics[i];
      }
      return;
    }

    Array<typename Op::Factors, kAcross> factors{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) {
      if (seat.has_rows && seat.member == 0 && seat.tile_block == 0)
        op.Report(rows[i], statistics[i]);
      factors[i] = op.Finish(rows[i], statistics[i]);
    }
    // Backwards, since the latest rounds are the likeliest to be in the cache.
    WAVEKIT_NO_UNROLL
    for (round = rounds - 1; tensors.writes;) {
      held.Map(op, tensors, factors);
      if (--round < 0) break;
      held.Load(tensors, walk, seat, offsets, round);
    }
    Team::End();
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
