// The slices of rows with any strides and any number of dimensions.
#pragma once

#include "wavekit/engine/resident/row_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// A row's lanes are numbered as its elements are, except that one dimension has only `plan.slices`
// steps. A lane's items then cover the rest of that dimension, `plan.slices` steps apart.
template <int K, int Along, int Across>
class GeneralLayout : public RowTiles<K, Across> {
 public:
  constexpr GeneralLayout(const RowProblem<K>& problem, const RegisterPlan& plan)
      : RowTiles<K, Across>(problem, plan), slices_(plan.slices) {
    Dimensions<K + 1> lanes;
    const int rank = math::max(problem.along.Rank(), 1);
    for (int i = 0; i < rank; ++i) {
      const Dimension<K> along =
          i < rank - 1 ? problem.along[i] : in_vectors(problem.along.Innermost(), Along);
      Dimension<K + 1> dimension{along.length};
      for (int tensor = 0; tensor < K; ++tensor) dimension.strides[tensor] = along.strides[tensor];
      if (i == plan.item_dimension) {
        dimension.length = slices_;
        dimension.strides[K] = 1;
        for (int tensor = 0; tensor < K; ++tensor) step_[tensor] = along.strides[tensor] * slices_;
        shorter_count_ = static_cast<int>(along.length / slices_);
        longer_slices_ = along.length % slices_;
      }
      lanes.Append(dimension);
    }
    lane_count_ = lanes.Count();
    if (lane_count_ > 0) lane_map_ = IndexMap<K + 1>{lanes};
  }

  // Among those of all the tile's blocks.
  WAVEKIT_DEVICE long_index_t LaneOf(const ThreadCoordinate& at) const {
    return at.tile_block * this->Threads().Lanes() + at.lane;
  }

  WAVEKIT_DEVICE ThreadSlice<K> SliceOf(const ThreadCoordinate& at, const Offsets<K>& row) const {
    const long_index_t lane = LaneOf(at);
    const Offsets<K + 1> within = lane_map_(lane);
    ThreadSlice<K> slice{{}, step_, within[K], slices_, 0};
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < K; ++tensor) slice.address[tensor] = row[tensor] + within[tensor];
    if (at.has_rows && lane < lane_count_)
      slice.count = shorter_count_ + (slice.position < longer_slices_ ? 1 : 0);
    return slice;
  }

 private:
  int shorter_count_ = 0;
  long_index_t longer_slices_ = 0;  // the first so many have one more item
  long_index_t lane_count_ = 0;
  long_index_t slices_;
  Offsets<K> step_ = {};
  IndexMap<K + 1> lane_map_;  // the last "offset" is the number of the slice
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
