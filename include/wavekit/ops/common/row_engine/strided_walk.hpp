// The strands of rows with any strides and any number of dimensions.
#pragma once

#include "wavekit/ops/common/row_engine/seating.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The first Tensors of the K tensors have an element at each position of a row.
template <int Tensors, int K>
class StridedWalk : public Seating<K> {
 public:
  StridedWalk(const RowProblem<K>& problem, const HeldPlan& plan, const Holding& holding)
      : Seating<K>(problem, plan, holding), strands_(plan.strands) {
    Dimensions<Tensors + 1> members;
    const int rank = math::max(problem.along.Rank(), 1);
    for (int i = 0; i < rank; ++i) {
      const Dimension<K> along =
          i < rank - 1 ? problem.along[i] : in_vectors(problem.along.Innermost(), holding.along);
      Dimension<Tensors + 1> dimension{along.length};
      for (int tensor = 0; tensor < Tensors; ++tensor)
        dimension.strides[tensor] = along.strides[tensor];
      if (i == plan.strand_dimension) {
        dimension.length = strands_;
        dimension.strides[Tensors] = 1;
        for (int tensor = 0; tensor < Tensors; ++tensor)
          step_[tensor] = along.strides[tensor] * strands_;
        shorter_count_ = static_cast<int>(along.length / strands_);
        longer_strands_ = along.length % strands_;
      }
      members.Append(dimension);
    }
    member_map_ = OffsetMap<Tensors + 1>{members};
    member_count_ = members.Count();
  }

  WAVEKIT_DEVICE long_index_t MemberOf(const Seat& seat) const {
    return seat.tile_block * this->Members() + seat.member;
  }

  WAVEKIT_DEVICE Strand<Tensors> StrandOf(const Seat& seat, const Offsets<K>& row) const {
    const long_index_t member = MemberOf(seat);
    const Offsets<Tensors + 1> within = member_map_(member);
    Strand<Tensors> strand{{}, step_, within[Tensors], strands_, 0};
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < Tensors; ++tensor)
      strand.address[tensor] = row[tensor] + within[tensor];
    if (seat.has_rows && member < member_count_) {
      strand.count = shorter_count_ + (strand.position < longer_strands_ ? 1 : 0);
    }
    return strand;
  }

 private:
  int shorter_count_ = 0;
  long_index_t longer_strands_ = 0;
  long_index_t member_count_ = 0;
  long_index_t strands_;
  Offsets<Tensors> step_ = {};
  OffsetMap<Tensors + 1> member_map_;  // the last "offset" is the index of the strand
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
