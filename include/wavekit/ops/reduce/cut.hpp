// How the outputs of a reduction, and the positions of a row, are dealt out.
#pragma once

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct Slice {
  long_index_t first;
  int count;
};

// Positions come in runs, within which they are evenly spaced in memory. Each run is cut into
// slices of one size, bar the last.
class Cut {
 public:
  constexpr Cut() = default;

  constexpr Cut(long_index_t positions, long_index_t run, int size)
      : run_(run),
        size_(static_cast<int>(math::min(size, run))),
        per_run_(math::integer_divide_ceil(run, size)),
        count_(positions / run * per_run_.Divisor()) {}

  WAVEKIT_HOST_DEVICE constexpr long_index_t Count() const { return count_; }
  WAVEKIT_HOST_DEVICE constexpr int Size() const { return size_; }

  WAVEKIT_HOST_DEVICE constexpr Slice operator[](long_index_t slice) const {
    if (slice == 0) return {0, size_};
    if (per_run_.Divisor() == 1) return {slice * size_, size_};
    const long_index_t run = per_run_.Divide(slice);
    const long_index_t skipped = (slice - run * per_run_.Divisor()) * size_;
    return {run * run_ + skipped, static_cast<int>(math::min(run_ - skipped, size_))};
  }

 private:
  long_index_t run_ = 1;
  int size_ = 1;
  FastDivisor per_run_;
  long_index_t count_ = 0;
};

// A row is walked in steps. Consecutive steps form a part, and each part gives a partial result.
struct RowParts {
  // A position within a part fits an int, with room for a batch of vectors past its end.
  static constexpr int kMaxLength = 1 << 30;

  constexpr RowParts() = default;

  // Makes no more than `wanted` parts, unless they would be too long.
  constexpr RowParts(const Cut& row_steps, long_index_t wanted)
      : steps(row_steps),
        steps_per_part(static_cast<int>(math::min(math::integer_divide_ceil(steps.Count(), wanted),
                                                  kMaxLength / steps.Size()))),
        count(steps_per_part > 0 ? math::integer_divide_ceil(steps.Count(), steps_per_part) : 1) {}

  WAVEKIT_HOST_DEVICE constexpr Slice StepsOf(long_index_t part) const {
    const long_index_t first = part * steps_per_part;
    return {first, static_cast<int>(math::min(steps.Count() - first, steps_per_part))};
  }

  Cut steps;
  int steps_per_part = 1;
  long_index_t count = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
