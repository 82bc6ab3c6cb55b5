// Whether a few neighbours along one axis of a descriptor can move as one vector.
#pragma once

#include <cstdint>

#include "wavekit/core/array.hpp"
#include "wavekit/tensor/plain_strides.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The N indices from `first` on. Desc is a tensor descriptor or a StridedLayout.
template <int N, int Axis, class Desc, class Index>
class IndexRun {
 public:
  WAVEKIT_DEVICE IndexRun(const Desc& desc, const Index& first) : desc_(desc), first_(first) {}

  WAVEKIT_DEVICE bool Has(int lane) const {
    const Index index = IndexOf(lane);
    if constexpr (kIsStridedLayout<Desc>) {
      bool inside = true;
      WAVEKIT_UNROLL
      for (int axis = 0; axis < Index::Size(); ++axis) {
        inside &= static_cast<std::uint64_t>(index[axis]) <
                  static_cast<std::uint64_t>(desc_.lengths[axis]);
      }
      return inside;
    } else {
      return desc_.IsValidIndex(index);
    }
  }

  WAVEKIT_DEVICE long_index_t OffsetOf(int lane) const {
    return desc_.CalculateOffset(IndexOf(lane));
  }

  // Whether all are valid and have consecutive offsets, or else none is valid.
  WAVEKIT_DEVICE bool IsAllOrNothing() const {
    const bool present = Has(0);
    // With plain strides, the two ends tell all, unless the whole axis lies between them.
    constexpr int kStep = kHasPlainStrides<Desc> && N > 1 ? N - 1 : 1;
    bool simple = kStep == 1 || first_[Axis] >= 0 || first_[Axis] <= -N;
    WAVEKIT_UNROLL
    for (int lane = kStep; lane < N; lane += kStep) {
      simple &= Has(lane) == present && (!present || OffsetOf(lane) - OffsetOf(0) == lane);
    }
    return simple;
  }

 private:
  WAVEKIT_DEVICE Index IndexOf(int lane) const {
    Index index = first_;
    index[Axis] += lane;
    return index;
  }

  const Desc& desc_;
  Index first_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
