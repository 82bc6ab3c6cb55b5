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
  static constexpr Holding kHolding = footprint_of<Op, Tensors>().HoldingOf(Kind);
  static constexpr int kAcross = kHolding.across;
  static constexpr bool kIsRagged = Kind == Regime::kRaggedColumns;
  using Held = HeldStrand<Op, Tensors, kHolding.along, kAcross, kHolding.slots>;

 public:
  using Walk = std::conditional_t<kIsRagged, RaggedWalk<Op::kInputs + 1, kTensorCount<Op>, kAcross>,
                                  StridedWalk<Op::kInputs + 1, kTensorCount<Op>>>;

  WAVEKIT_DEVICE StridedShare(const Op& op, const Tensors& tensors, const Walk& walk,
                              const Seat& seat)
      : op_(op), tensors_(tensors), walk_(walk), mask_(seat.row_mask) {}

  WAVEKIT_DEVICE void Load(const Seat& seat, const Array<typename Op::Row, kAcross>& rows) {
    const auto strand = walk_.StrandOf(seat, walk_.RowOffsets(seat));
    if constexpr (kIsRagged) {
      held_.Fetch(tensors_, strand, walk_.Overhangs(strand) ? mask_ : kAllRows);
    } else {
      held_.Fetch(tensors_, strand);
      held_.Decode(tensors_);
    }
    marks_.Clear();
    marks_.template Find<kHolding.along>(tensors_, strand, rows);
  }

  WAVEKIT_DEVICE Held::Statistics Gather() {
    auto bases = empty_statistics<Op, kAcross>();
    held_.Raise(op_, bases);
    auto totals = bases;
    held_.Add(op_, bases, totals);
    marks_.Add(op_, totals);
    return totals;
  }

  WAVEKIT_DEVICE void Map(const Held::Factors& factors) const {
    held_.Map(op_, tensors_, factors, mask_);
    marks_.Map(op_, tensors_, factors);
  }

 private:
  const Op& op_;
  const Tensors& tensors_;
  const Walk& walk_;
  unsigned mask_;
  Held held_;
  Marks<Op, Tensors, kAcross> marks_;
};

template <Operation Op, class Tensors, Regime Kind>
class ContiguousShare {
  static constexpr Holding kHolding = footprint_of<Op, Tensors>().HoldingOf(Kind);
  using Held = HeldStrand<Op, Tensors, kHolding.along, 1, kHolding.slots, true>;

 public:
  using Walk = ContiguousWalk<Op::kInputs + 1, kTensorCount<Op>>;

  WAVEKIT_DEVICE ContiguousShare(const Op& op, const Tensors& tensors, const Walk& walk,
                                 const Seat& /*seat*/)
      : op_(op), tensors_(tensors), walk_(walk) {}

  // With `again`, the round has been gathered, and may have been parked.
  WAVEKIT_DEVICE void Load(const Seat& seat, const Array<typename Op::Row, 1>& rows, int round = 0,
                           bool again = false) {
    const auto strands = walk_.template StrandsOf<kHolding.along, Kind == Regime::kShortRows>(
        tensors_.sink, seat, round);
    const bool parked = again && walk_.IsParked(round);
    if (parked) {
      vectors_.Unpark(kExchangeBytes, strands.vectors);
    } else {
      vectors_.Fetch(tensors_, strands.vectors);
    }
    edges_ = {};  // or the last round's would take registers until they were overwritten
    edges_.Fetch(tensors_, strands.edges);
    if (!parked) vectors_.Decode(tensors_);
    edges_.Decode(tensors_);
    marks_.Clear();
    marks_.template Find<kHolding.along>(tensors_, strands.vectors, rows);
    marks_.template Find<1>(tensors_, strands.edges, rows);
  }

  WAVEKIT_DEVICE void Park(int round) const {
    if (walk_.IsParked(round)) vectors_.Park(kExchangeBytes);
  }

  WAVEKIT_DEVICE Held::Statistics Gather() {
    auto bases = empty_statistics<Op, 1>();
    vectors_.Raise(op_, bases);
    edges_.Raise(op_, bases);
    auto totals = bases;
    vectors_.Add(op_, bases, totals);
    edges_.Add(op_, bases, totals);
    marks_.Add(op_, totals);
    return totals;
  }

  WAVEKIT_DEVICE void Map(const Held::Factors& factors) const {
    vectors_.Map(op_, tensors_, factors);
    edges_.Map(op_, tensors_, factors);
    marks_.Map(op_, tensors_, factors);
  }

 private:
  const Op& op_;
  const Tensors& tensors_;
  const Walk& walk_;
  Held vectors_;
  HeldStrand<Op, Tensors, 1, 1, kEdgeSlots, true> edges_;
  Marks<Op, Tensors, 1> marks_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
