// From a row-major position over some Dimensions to the offset in each of K tensors.
#pragma once

#include <type_traits>

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/tensor/dimensions.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <int K, class Int = long_index_t>
using Offsets = Array<Int, K>;

// With lengths {4, 3, 2} and strides {100, 10, 1}, position p has the offset
// p * 1 + p / 2 * 8 + p / 6 * 70: each further dimension adds what its step has beyond the steps
// inside it. The divisions are multiplications, and don't wait for each other.
//
// The outermost length isn't used, so positions may go past it. A small MaxRank keeps a kernel's
// arguments small and unrolls the loop. Int must hold every position and offset.
template <int K, int MaxRank = kMaxDimensions, class Int = long_index_t>
class IndexMap {
  // Single terms may overflow where their sum doesn't.
  using Unsigned = std::make_unsigned_t<Int>;

 public:
  constexpr IndexMap() = default;

  // There are at most MaxRank dimensions, and no length is 0.
  constexpr explicit IndexMap(const Dimensions<K>& dimensions) {
    const Dimension<K> innermost = dimensions.Innermost();
    for (int tensor = 0; tensor < K; ++tensor)
      strides_[tensor] = static_cast<Unsigned>(innermost.strides[tensor]);
    long_index_t positions = 1;
    for (int i = dimensions.Rank() - 1; i > 0; --i, ++outer_rank_) {
      const auto& [length, strides] = dimensions[i];
      positions *= length;
      const BasicFastDivisor<Int> divisor{static_cast<Int>(positions)};
      shifts_[outer_rank_] = divisor.Shift();
      outer_[outer_rank_].reciprocal = divisor.Reciprocal();
      for (int tensor = 0; tensor < K; ++tensor) {
        outer_[outer_rank_].jumps[tensor] =
            static_cast<Unsigned>(dimensions[i - 1].strides[tensor] - length * strides[tensor]);
      }
    }
  }

  WAVEKIT_HOST_DEVICE constexpr Offsets<K, Int> operator()(Int position) const {
    Offsets<K, Unsigned> offsets{};
    AddMultiple(offsets, position, strides_);
    if constexpr (MaxRank <= kMaxUnrolledRank) {
      // Unused dimensions have jumps of 0, which are cheaper than a branch if they are few.
      WAVEKIT_UNROLL
      for (int i = 0; i < MaxRank - 1; ++i) {
        if ((i < 2 && sizeof(Int) == 4) || i < outer_rank_) AddDimension(offsets, position, i);
      }
    } else {
      WAVEKIT_NO_UNROLL
      for (int i = 0; i < outer_rank_; ++i) AddDimension(offsets, position, i);
    }
    return offsets;
  }

 private:
  static constexpr int kMaxUnrolledRank = 8;

  // A FastDivisor here would pad each entry, and kernels take two maps in 4 KiB of parameters.
  struct Outer {
    Unsigned reciprocal;
    Offsets<K, Unsigned> jumps;
  };

  WAVEKIT_HOST_DEVICE static constexpr void AddMultiple(Offsets<K, Unsigned>& offsets, Int factor,
                                                        const Offsets<K, Unsigned>& steps) {
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < K; ++tensor)
      offsets[tensor] += static_cast<Unsigned>(factor) * steps[tensor];
  }

  WAVEKIT_HOST_DEVICE constexpr void AddDimension(Offsets<K, Unsigned>& offsets, Int position,
                                                  int i) const {
    const BasicFastDivisor<Int> positions{0, outer_[i].reciprocal, shifts_[i]};
    AddMultiple(offsets, positions.Divide(position), outer_[i].jumps);
  }

  Offsets<K, Unsigned> strides_ = {};     // of the innermost dimension
  Array<Outer, MaxRank - 1> outer_ = {};  // the others, from the inside out
  Array<int, MaxRank - 1> shifts_ = {};
  int outer_rank_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI
