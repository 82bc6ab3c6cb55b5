// From a position among a few axes to two offsets, in 32-bit arithmetic.
#pragma once

#include <cstdint>

#include "wavekit/ops/common/offset_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct WalkAxis {
  int count;
  Offsets<2> strides;
  // An index from `first_marked` on sets `mark`. A tile hangs over the end of an axis where the
  // tile's position and the position within it both have that axis's mark.
  std::uint32_t mark = 0;
  int first_marked = 0;
};

struct WalkPlace {
  Offsets<2> offsets;
  std::uint32_t marks;
};

template <int Capacity>
class AxisWalk {
 public:
  // Adds an axis that is slower than the others. One that doesn't fit makes the walk unusable.
  constexpr void Append(const WalkAxis& axis) {
    if (axis.count == 1) return;
    if (rank_ == Capacity || axis.count > INT32_MAX / count_) {
      fits_ = false;
      return;
    }
    steps_[rank_++] = {FastDivisor32{axis.count}, axis.mark, axis.first_marked, axis.strides};
    count_ *= axis.count;
  }

  constexpr bool Fits() const { return fits_; }
  WAVEKIT_HOST_DEVICE constexpr int Count() const { return count_; }

  WAVEKIT_HOST_DEVICE constexpr WalkPlace operator()(int position) const {
    WalkPlace place{};
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < rank_; ++i) {
      const Step& step = steps_[i];
      const int outer = step.count.Divide(position);
      const auto index = static_cast<std::uint32_t>(position - outer * step.count.Divisor());
      place.offsets[0] += index * step.strides[0];
      place.offsets[1] += index * step.strides[1];
      if (static_cast<int>(index) >= step.first_marked) place.marks |= step.mark;
      position = outer;
    }
    return place;
  }

 private:
  struct Step {
    FastDivisor32 count;
    std::uint32_t mark;
    int first_marked;
    Offsets<2> strides;
  };

  int rank_ = 0;
  int count_ = 1;
  bool fits_ = true;
  Array<Step, Capacity> steps_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
