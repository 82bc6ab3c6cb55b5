// From a row-major position over some Dimensions to the address in each of K tensors, on the
// device.
#pragma once

#include <cstdint>

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/ops/common/dimensions.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <int K>
using Offsets = Array<long_index_t, K>;

// The usual single dimension costs one multiplication a tensor, and each further one a division.
template <int K>
class OffsetMap {
 public:
  OffsetMap() = default;

  // No length may be 0.
  explicit OffsetMap(const Dimensions<K>& dimensions) {
    if (dimensions.Rank() > 0) outermost_strides_ = dimensions[0].strides;
    for (int i = dimensions.Rank() - 1; i > 0; --i) {
      const FastDivisor length{dimensions[i].length};
      shifts_[inner_rank_] = length.Shift();
      inner_[inner_rank_++] = {length.Divisor(), length.Reciprocal(), dimensions[i].strides};
    }
  }

  WAVEKIT_HOST_DEVICE Offsets<K> operator()(long_index_t position) const {
    Offsets<K> offsets{};
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < inner_rank_; ++i) {
      const FastDivisor length{inner_[i].length, inner_[i].reciprocal, shifts_[i]};
      const auto [outer, index] = length.DivideWithRemainder(position);
      WAVEKIT_UNROLL
      for (int tensor = 0; tensor < K; ++tensor)
        offsets[tensor] += index * inner_[i].strides[tensor];
      position = outer;
    }
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < K; ++tensor)
      offsets[tensor] += position * outermost_strides_[tensor];
    return offsets;
  }

 private:
  // A FastDivisor here would pad each entry, and kernels take two maps in 4 KiB of parameters.
  struct Inner {
    long_index_t length;
    std::uint64_t reciprocal;
    Offsets<K> strides;
  };

  int inner_rank_ = 0;
  Offsets<K> outermost_strides_ = {};
  Array<Inner, kMaxDimensions - 1> inner_ = {};
  Array<int, kMaxDimensions - 1> shifts_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
