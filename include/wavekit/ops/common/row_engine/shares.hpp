// All that one thread holds of its rows in one round.
#pragma once

#include <type_traits>

#include "wavekit/ops/common/row_engine/contiguous_walk.hpp"
#include "wavekit/ops/common/row_engine/held_strand.hpp"
#include "wavekit/ops/common/row_engine/marks.hpp"
#include "wavekit/ops/common/row_engine/ragged_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors, Regime Kind>
class StridedShare {
  static constexpr Holding kHolding = kFootprintOf<Op, Tensors>.HoldingOf(Kind);
  static constexpr bool kIsRagged = Kind == Regime::kRaggedColumns;

 public:
  using Held = HeldStrand<Op, Tensors, kHolding.along, kHolding.across, kHolding.slots>;
  using Walk =
      std::conditional_t<kIsRagged, RaggedWalk<Op::kInputs + 1, kTensorCount<Op>, kHolding.across>,
                         StridedWalk<Op::kInputs + 1, kTensorCount<Op>>>;

  // Which rows of the seat's vectors are the tile's.
  WAVEKIT_DEVICE static unsigned RowMask([[maybe_unused]] const Seat& seat) {
    if constexpr (kIsRagged) {
      const int end = math::max(math::min(seat.tile_rows - seat.first_row, kHolding.across), 0);
      return ((1U << end) - 1) & (Held::kAllRows << math::max(-seat.first_row, 0));
    } else {
      return Held::kAllRows;
    }
  }

  WAVEKIT_DEVICE void Load(const Tensors& tensors, const Walk& walk, const Seat& seat,
                           const Held::Rows& rows) {
    const auto strand = walk.StrandOf(seat, walk.RowOffsets(seat));
    mask_ = RowMask(seat);
    if constexpr (kIsRagged) {
      held_.Load(tensors, strand, walk.Overhangs(strand) ? mask_ : Held::kAllRows);
    } else {
      held_.Load(tensors, strand);
    }
    marks_.Clear();
    marks_.template Find<kHolding.along>(tensors, strand, rows, mask_);
  }

  WAVEKIT_DEVICE Held::Statistics Gather(const Op& op) {
    typename Held::Statistics bases = Held::Empty();
    held_.Raise(op, bases);
    typename Held::Statistics totals = bases;
    held_.Add(op, bases, totals);
    marks_.Add(op, totals);
    return totals;
  }

  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors,
                          const Held::Factors& factors) const {
    held_.Map(op, tensors, factors, mask_);
    marks_.Map(op, tensors, factors);
  }

 private:
  Held held_;
  Marks<Op, Tensors, kHolding.across> marks_;
  unsigned mask_ = 0;
};

template <Operation Op, class Tensors, Regime Kind>
class ContiguousShare {
  static constexpr Holding kHolding = kFootprintOf<Op, Tensors>.HoldingOf(Kind);

 public:
  using Held = HeldStrand<Op, Tensors, kHolding.along, 1, kHolding.slots, true>;
  using Walk = ContiguousWalk<Op::kInputs + 1, kTensorCount<Op>>;

  WAVEKIT_DEVICE static unsigned RowMask(const Seat& /*seat*/) { return Held::kAllRows; }

  // With `again`, the round has been gathered, and may have been parked.
  WAVEKIT_DEVICE void Load(const Tensors& tensors, const Walk& walk, const Seat& seat,
                           const Held::Rows& rows, int round = 0, bool again = false) {
    const auto strands = walk.template StrandsOf<kHolding.along, Kind == Regime::kShortRows>(
        tensors.sink, seat, round);
    if (again && walk.IsParked(round)) {
      vectors_.Unpark(kExchangeBytes, strands.vectors);
    } else {
      vectors_.Load(tensors, strands.vectors);
    }
    edges_.Load(tensors, strands.edges);
    marks_.Clear();
    marks_.template Find<kHolding.along>(tensors, strands.vectors, rows, 1U);
    marks_.template Find<1>(tensors, strands.edges, rows, 1U);
  }

  WAVEKIT_DEVICE void Park(const Walk& walk, int round) const {
    if (walk.IsParked(round)) vectors_.Park(kExchangeBytes);
  }

  WAVEKIT_DEVICE Held::Statistics Gather(const Op& op) {
    typename Held::Statistics bases = Held::Empty();
    vectors_.Raise(op, bases);
    edges_.Raise(op, bases);
    typename Held::Statistics totals = bases;
    vectors_.Add(op, bases, totals);
    edges_.Add(op, bases, totals);
    marks_.Add(op, totals);
    return totals;
  }

  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors,
                          const Held::Factors& factors) const {
    vectors_.Map(op, tensors, factors);
    edges_.Map(op, tensors, factors);
    marks_.Map(op, tensors, factors);
  }

 private:
  Held vectors_;
  HeldStrand<Op, Tensors, 1, 1, kEdgeSlots> edges_;
  Marks<Op, Tensors, 1> marks_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
