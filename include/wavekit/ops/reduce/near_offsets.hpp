// From a position over a few dimensions to an offset, where both fit an int.
#pragma once

#include "wavekit/core/array.hpp"
#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Unlike an OffsetMap it has no loop, and its divisions don't wait for each other.
template <int Rank>
class NearOffsets {
 public:
  using Values = Array<long_index_t, Rank>;

  constexpr NearOffsets() = default;

  // Innermost first. The outermost length doesn't count, so positions may go past it.
  constexpr NearOffsets(const Values& lengths, const Values& strides) {
    long_index_t inner = 1;
    long_index_t spanned = 0;
    for (int i = 0; i < Rank; ++i) {
      if (i > 0) inner_[i - 1] = FastDivisor32{static_cast<int>(inner)};
      jumps_[i] = static_cast<int>(strides[i] - spanned);
      inner *= lengths[i];
      spanned = lengths[i] * strides[i];
    }
  }

  WAVEKIT_HOST_DEVICE constexpr int operator()(int position) const {
    int offset = position * jumps_[0];
    WAVEKIT_UNROLL
    for (int i = 1; i < Rank; ++i) offset += inner_[i - 1].Divide(position) * jumps_[i];
    return offset;
  }

 private:
  Array<FastDivisor32, Rank - 1> inner_{};  // the positions in one step of each further dimension
  Array<int, Rank> jumps_{};                // what such a step adds to the steps within it
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
