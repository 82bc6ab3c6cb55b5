// Lengths and strides whose rank is known only at run time: the form that host code plans with.
#pragma once

#include <cstdint>
#include <string>

#include "wavekit/core/array.hpp"
#include "wavekit/core/error.hpp"
#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr int kMaxRank = 32;
inline constexpr int kDynamicRank = -1;

// With Rank = kDynamicRank, it holds any rank up to kMaxRank.
template <int Rank>
struct StridedLayout {
  static_assert(Rank <= kMaxRank, "A tensor has at most 32 axes.");
  static constexpr int kCapacity = Rank == kDynamicRank ? kMaxRank : Rank;

  // Sizes that overflow wrap here, and the operations refuse them.
  WAVEKIT_HOST_DEVICE constexpr void Pack() {
    std::uint64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
      strides[axis] = static_cast<long_index_t>(stride);
      stride *= static_cast<std::uint64_t>(lengths[axis] > 0 ? lengths[axis] : 1);
    }
  }

  WAVEKIT_HOST_DEVICE constexpr long_index_t ElementCount() const {
    long_index_t count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= lengths[axis];
    return count;
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsPacked() const {
    long_index_t stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
      if (lengths[axis] != 1 && strides[axis] != stride) return false;
      stride *= lengths[axis];
    }
    return true;
  }

  template <class Index>
  WAVEKIT_HOST_DEVICE constexpr long_index_t CalculateOffset(const Index& index) const {
    long_index_t offset = 0;
    for (int axis = 0; axis < (Rank == kDynamicRank ? rank : Rank); ++axis) {
      offset += index[axis] * strides[axis];
    }
    return offset;
  }

  int rank = Rank == kDynamicRank ? 0 : Rank;
  Array<long_index_t, kCapacity> lengths = {};
  Array<long_index_t, kCapacity> strides = {};
};

using Layout = StridedLayout<kDynamicRank>;

namespace detail {

template <class T>
inline constexpr bool kIsStridedLayout = false;
template <int Rank>
inline constexpr bool kIsStridedLayout<StridedLayout<Rank>> = true;

// "{2, 3, 5}", for messages.
inline std::string list_text(const Array<long_index_t, kMaxRank>& values, int count) {
  std::string text = "{";
  for (int i = 0; i < count; ++i) text += join_text(i > 0 ? ", " : "", values[i]);
  return text + "}";
}

inline std::string shape_text(const Layout& layout) {
  return list_text(layout.lengths, layout.rank);
}

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
