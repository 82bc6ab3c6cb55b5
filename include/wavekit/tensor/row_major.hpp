// From row-major positions to indices.
#pragma once

#include <cstdint>

#include "wavekit/core/array.hpp"
#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <int Rank>
class RowMajor {
 public:
  using Index = Array<long_index_t, Rank>;

  // The indices of evenly spaced positions, if they are evenly spaced too.
  struct Line {
    WAVEKIT_DEVICE Index operator[](int i) const {
      Index index = first;
      WAVEKIT_UNROLL
      for (int axis = 0; axis < Rank; ++axis) index[axis] += i * step[axis];
      return index;
    }

    Index first;
    Index step;
    bool exists;
  };

  explicit RowMajor(const Layout& layout) {
    for (int axis = 0; axis < Rank; ++axis) {
      const long_index_t length = math::max(layout.lengths[axis], 1);
      lengths_[axis] = FastDivisor{length};
      short_lengths_[axis] = FastDivisor32{static_cast<int>(math::min(length, INT32_MAX))};
    }
  }

  WAVEKIT_DEVICE const FastDivisor& Length(int axis) const { return lengths_[axis]; }

  WAVEKIT_DEVICE Index IndexAt(long_index_t position) const {
    // Division in 32 bits takes a third of the instructions.
    if (position < INT32_MAX) return Digits(static_cast<int>(position), short_lengths_);
    return Digits(position, lengths_);
  }

  WAVEKIT_DEVICE Index IndexAt(const Index& index) const { return index; }

  // Whether `count` positions from this index on differ only on the last axis.
  WAVEKIT_DEVICE bool InOneRow([[maybe_unused]] const Index& index, int count) const {
    if constexpr (Rank > 0) {
      return index[Rank - 1] + count <= lengths_[Rank - 1].Divisor();
    } else {
      return count == 1;
    }
  }

  // For `count` vectors of N, each of which must lie along the last axis. With InRow, all must.
  template <int N, bool InRow>
  WAVEKIT_DEVICE Line LineAt(long_index_t position, long_index_t step, int count) const {
    Line line{IndexAt(position), {}, true};
    if constexpr (InRow && Rank > 0) {
      line.step[Rank - 1] = step;
    } else {
      line.step = IndexAt(step);
    }
    const Index last = line[count - 1];
    line.exists = InOneRow(last, N);
    WAVEKIT_UNROLL
    for (int axis = 1; axis < (InRow ? 0 : Rank - 1); ++axis) {
      line.exists &= last[axis] < lengths_[axis].Divisor();
    }
    return line;
  }

  WAVEKIT_DEVICE void Advance(Index& index) const {
    bool carry = true;
    WAVEKIT_UNROLL
    for (int axis = Rank - 1; axis >= 0; --axis) {
      index[axis] += carry ? 1 : 0;
      carry = index[axis] == lengths_[axis].Divisor();
      if (carry) index[axis] = 0;
    }
  }

 private:
  template <class Int>
  WAVEKIT_DEVICE static Index Digits([[maybe_unused]] Int position,
                                     const Array<BasicFastDivisor<Int>, Rank>& lengths) {
    Index index{};
    WAVEKIT_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      const Int outer = lengths[axis].Divide(position);
      index[axis] = position - outer * lengths[axis].Divisor();
      position = outer;
    }
    if constexpr (Rank > 0) index[0] = position;
    return index;
  }

  Array<FastDivisor, Rank> lengths_{};
  Array<FastDivisor32, Rank> short_lengths_{};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
