// From row-major positions to indices.
#pragma once

#include <cstdint>

#include "wavekit/core/array.hpp"
#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/platform/launch_config.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <int Rank>
class RowMajor {
 public:
  using Index = Array<long_index_t, Rank>;
  // For transforms, whose tensors have no axis too long for it.
  using ShortIndex = Array<std::uint32_t, Rank>;

  // The indices of evenly spaced positions, if they are evenly spaced too.
  struct Line {
    WAVEKIT_DEVICE ShortIndex operator[](int i) const {
      ShortIndex index = first;
      WAVEKIT_UNROLL
      for (int axis = 0; axis < Rank; ++axis) index[axis] += i * step[axis];
      return index;
    }

    ShortIndex first;
    ShortIndex step;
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
    return Digits<Index>(position, lengths_);
  }

  WAVEKIT_DEVICE ShortIndex ShortIndexAt(long_index_t position) const {
    // Division in 32 bits takes a third of the instructions.
    if (position < INT32_MAX) return Digits<ShortIndex>(static_cast<int>(position), short_lengths_);
    return Digits<ShortIndex>(position, lengths_);
  }

  WAVEKIT_DEVICE ShortIndex ShortIndexAt(const ShortIndex& index) const { return index; }

  // Whether `count` positions from this index on differ only on the last axis.
  template <class Int>
  WAVEKIT_DEVICE bool InOneRow([[maybe_unused]] const Array<Int, Rank>& index, int count) const {
    if constexpr (Rank > 0) {
      return index[Rank - 1] + count <= static_cast<Int>(lengths_[Rank - 1].Divisor());
    } else {
      return count == 1;
    }
  }

  // If not, some lane of most waves has a vector that does, and a way round that is no use.
  template <int N>
  WAVEKIT_DEVICE bool RarelyCrossesRows() const {
    if constexpr (Rank > 0) {
      const auto length = static_cast<unsigned>(short_lengths_[Rank - 1].Divisor());
      return length % N == 0 || length > kMaxWaveSize * N;
    } else {
      return false;
    }
  }

  // For `count` vectors of N, each of which must lie along the last axis. With InRow, all must.
  template <int N, bool InRow>
  WAVEKIT_DEVICE Line LineAt(long_index_t position, long_index_t step, int count) const {
    Line line{ShortIndexAt(position), {}, Rank > 0};
    if constexpr (InRow && Rank > 0) {
      line.step[Rank - 1] = static_cast<std::uint32_t>(step);
    } else {
      line.step = ShortIndexAt(step);
    }
    WAVEKIT_UNROLL
    for (int axis = InRow && Rank > 0 ? Rank - 1 : 0; axis < Rank; ++axis) {
      const std::uint64_t last =
          line.first[axis] + std::uint64_t{line.step[axis]} * static_cast<std::uint32_t>(count - 1);
      line.exists &=
          last + (axis == Rank - 1 ? N : 1) <= static_cast<std::uint64_t>(lengths_[axis].Divisor());
    }
    return line;
  }

  template <class Int>
  WAVEKIT_DEVICE void Advance(Array<Int, Rank>& index) const {
    bool carry = true;
    WAVEKIT_UNROLL
    for (int axis = Rank - 1; axis >= 0; --axis) {
      index[axis] += carry ? 1 : 0;
      carry = index[axis] == static_cast<Int>(lengths_[axis].Divisor());
      if (carry) index[axis] = 0;
    }
  }

 private:
  template <class Result, class Int>
  WAVEKIT_DEVICE static Result Digits([[maybe_unused]] Int position,
                                      const Array<BasicFastDivisor<Int>, Rank>& lengths) {
    Result index{};
    WAVEKIT_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      const auto [outer, inner] = lengths[axis].DivideWithRemainder(position);
      index[axis] = inner;
      position = outer;
    }
    if constexpr (Rank > 0) index[0] = position;
    return index;
  }

  Array<FastDivisor, Rank> lengths_{};
  Array<FastDivisor32, Rank> short_lengths_{};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
