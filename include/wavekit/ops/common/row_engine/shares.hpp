// All that one thread holds of its rows in one round.
#pragma once

#include "wavekit/ops/common/row_engine/contiguous_walk.hpp"
#include "wavekit/ops/common/row_engine/held_strand.hpp"
#include "wavekit/ops/common/row_engine/strided_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors, Regime Kind>
class StridedShare {
  static constexpr Holding kHolding = kFootprintOf<Op, Tensors>.HoldingOf(Kind);
  using Held = HeldStrand<Op, Tensors, kHolding.along, kHolding.across, kHolding.slots>;

 public:
  using Walk = StridedWalk<Op::kInputs + 1, kTensorCount<Op>>;

  WAVEKIT_DEVICE static int Rounds(const Walk& /*walk*/) { return 1; }

  WAVEKIT_DEVICE void Load(const Tensors& tensors, const Walk& walk, const Seat& seat,
                           const Offsets<kTensorCount<Op>>& row, int /*round*/) {
    held_.Load(tensors, walk.StrandOf(seat, row));
  }

  WAVEKIT_DEVICE Held::Statistics Gather(const Op& op, const Held::Rows& rows) {
    typename Held::Statistics bases = Held::Empty();
    held_.Raise(op, bases);
    typename Held::Statistics totals = bases;
    held_.Add(op, rows, bases, totals);
    return totals;
  }

  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors,
                          const Held::Factors& factors) const {
    // Tested once, since even a skipped test for each vector takes issue slots.
    if (tensors.sink.beta == 0) {
      held_.Map(op, tensors.Unblended(), factors);
    } else {
      held_.Map(op, tensors.sink, factors);
    }
  }

 private:
  Held held_;
};

template <Operation Op, class Tensors, Regime Kind>
class ContiguousShare {
  static constexpr Holding kHolding = kFootprintOf<Op, Tensors>.HoldingOf(Kind);
  static constexpr bool kIsShort = Kind == Regime::kShortRows;
  using Held = HeldStrand<Op, Tensors, kHolding.along, 1, kHolding.slots>;

 public:
  using Walk = ContiguousWalk<Op::kInputs + 1, kTensorCount<Op>>;

  WAVEKIT_DEVICE static int Rounds(const Walk& walk) { return kIsShort ? 1 : walk.Rounds(); }

  WAVEKIT_DEVICE void Load(const Tensors& tensors, const Walk& walk, const Seat& seat,
                           const Offsets<kTensorCount<Op>>& row, int round) {
    const auto strands =
        walk.template StrandsOf<kHolding.along, kIsShort>(tensors.sink, seat, row, round);
    vectors_.Load(tensors, strands.vectors);
    edges_.Load(tensors, strands.edges);
  }

  WAVEKIT_DEVICE Held::Statistics Gather(const Op& op, const Held::Rows& rows) {
    typename Held::Statistics bases = Held::Empty();
    vectors_.Raise(op, bases);
    edges_.Raise(op, bases);
    typename Held::Statistics totals = bases;
    vectors_.Add(op, rows, bases, totals);
    edges_.Add(op, rows, bases, totals);
    return totals;
  }

  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors,
                          const Held::Factors& factors) const {
    if (tensors.sink.beta == 0) {
      vectors_.Map(op, tensors.Unblended(), factors);
    } else {
      vectors_.Map(op, tensors.sink, factors);
    }
    edges_.Map(op, tensors.sink, factors);
  }

 private:
  Held vectors_;
  HeldStrand<Op, Tensors, 1, 1, kEdgeSlots> edges_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
