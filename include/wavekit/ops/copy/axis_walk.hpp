// From a position among a few axes to two offsets, in 32-bit arithmetic.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/tensor/index_map.hpp"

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

// Exact for a divisor from 2 to 2^16 and a dividend under 2^16, in one instruction.
class SmallDivisor {
 public:
  constexpr SmallDivisor() = default;
  constexpr explicit SmallDivisor(int divisor)
      : divisor_(divisor), reciprocal_(UINT32_MAX / divisor + 1) {}

  WAVEKIT_HOST_DEVICE constexpr int Divisor() const { return divisor_; }
  WAVEKIT_HOST_DEVICE constexpr int Divide(std::uint32_t dividend) const {
    return static_cast<int>(std::uint64_t{dividend} * reciprocal_ >> 32);
  }

 private:
  int divisor_ = 0;
  std::uint32_t reciprocal_ = 0;
};

// Second is the type of the second offset. It has at most MaxCount positions.
template <int Capacity, class Second, int MaxCount>
class AxisWalk {
  using Divisor = std::conditional_t<(MaxCount <= 1 << 16), SmallDivisor, FastDivisor32>;

 public:
  // Adds an axis that is slower than the others. One that doesn't fit makes the walk unusable.
  constexpr void Append(const WalkAxis& axis) {
    if (axis.count == 1) return;
    if (rank_ == Capacity || axis.count > MaxCount / count_) {
      fits_ = false;
      return;
    }
    steps_[rank_++] = {Divisor{axis.count}, axis.mark, axis.first_marked,
                       static_cast<Second>(axis.strides[1]), axis.strides[0]};
    count_ *= axis.count;
  }

  constexpr bool Fits() const { return fits_; }
  WAVEKIT_HOST_DEVICE constexpr int Count() const { return count_; }

  WAVEKIT_HOST_DEVICE constexpr WalkPlace operator()(int position) const {
    long_index_t first = 0;
    Second second = 0;
    std::uint32_t marks = 0;
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < rank_; ++i) {
      const Step step = steps_[i];
      const int outer = step.count.Divide(position);
      const int index = position - outer * step.count.Divisor();
      first += static_cast<std::uint32_t>(index) * step.first;
      second += static_cast<Second>(static_cast<std::uint32_t>(index)) * step.second;
      marks |= index >= step.first_marked ? step.mark : 0;
      position = outer;
    }
    return {{{first, second}}, marks};
  }

 private:
  struct Step {
    Divisor count;
    std::uint32_t mark;
    int first_marked;
    Second second;
    long_index_t first;
  };

  int rank_ = 0;
  int count_ = 1;
  bool fits_ = true;
  Array<Step, Capacity> steps_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
