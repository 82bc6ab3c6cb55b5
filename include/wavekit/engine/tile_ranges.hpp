// Divides consecutive rows, or other units of work, into the tiles of a launch.
#pragma once

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TileRange {
  long_index_t run;
  long_index_t first_in_run;
  long_index_t first;  // among all units
  int count;
};

// The units come in runs of equal length, within which they are evenly spaced in memory. No tile
// crosses from one run to the next.
class TileRanges {
 public:
  constexpr TileRanges() = default;

  // A single run is taken to have no end, so that the same value serves any number of units.
  constexpr TileRanges(long_index_t units, long_index_t run_length, int tile_size)
      : run_length_(run_length == units ? kEndless : run_length),
        size_(tile_size),
        per_run_(math::integer_divide_ceil(run_length_, tile_size)) {}

  constexpr long_index_t CountFor(long_index_t units) const {
    return units / run_length_ * per_run_.Divisor() +
           math::integer_divide_ceil(units % run_length_, size_);
  }

  WAVEKIT_HOST_DEVICE constexpr int Size() const { return size_; }

  WAVEKIT_HOST_DEVICE constexpr TileRange At(long_index_t tile, long_index_t units) const {
    const long_index_t run = per_run_.Divide(tile);
    const long_index_t skipped = (tile - run * per_run_.Divisor()) * size_;
    const long_index_t left = math::min(run_length_, units) - skipped;
    return {run, skipped, run * run_length_ + skipped, static_cast<int>(math::min(left, size_))};
  }

 private:
  static constexpr long_index_t kEndless = long_index_t{1} << 61;

  long_index_t run_length_ = 1;
  int size_ = 1;
  FastDivisor per_run_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
