// How the outputs of a reduction are dealt to blocks.
#pragma once

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct OutputRange {
  long_index_t first;
  int count;
};

// Deals outputs to tiles. They come in groups, within which a tile can span them.
class OutputTiles {
 public:
  constexpr OutputTiles() = default;

  constexpr OutputTiles(long_index_t group, int size)
      : group_(group), size_(size), per_group_(math::integer_divide_ceil(group, size)) {}

  constexpr long_index_t CountFor(long_index_t outputs) const {
    return outputs / group_ * per_group_.Divisor();
  }

  WAVEKIT_HOST_DEVICE constexpr int Size() const { return size_; }

  WAVEKIT_HOST_DEVICE constexpr OutputRange operator[](long_index_t tile) const {
    const long_index_t group = per_group_.Divide(tile);
    const long_index_t skipped = (tile - group * per_group_.Divisor()) * size_;
    return {group * group_ + skipped, static_cast<int>(math::min(group_ - skipped, size_))};
  }

 private:
  long_index_t group_ = 1;
  int size_ = 1;
  FastDivisor per_group_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
