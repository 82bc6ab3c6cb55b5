// Axes that K tensors are walked along together, sorted and merged into as few as possible.
#pragma once

#include <concepts>

#include "wavekit/core/array.hpp"
#include "wavekit/tensor/address_range.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A copy adds one for the words of an element.
inline constexpr int kMaxDimensions = kMaxRank + 1;

namespace detail {

constexpr long_index_t magnitude(long_index_t stride) { return stride < 0 ? -stride : stride; }

// Sorts strides from the innermost to the outermost, where 0 goes.
constexpr long_index_t step_order(long_index_t stride) {
  return stride == 0 ? INT64_MAX : magnitude(stride);
}

// A stable sort, for the few axes of a tensor. Unlike std::stable_sort, it is constexpr.
template <class T, class Precedes>
constexpr void insertion_sort(T* items, int count, const Precedes& precedes) {
  for (int i = 1; i < count; ++i) {
    const T moving = items[i];
    int place = i;
    for (; place > 0 && precedes(moving, items[place - 1]); --place)
      items[place] = items[place - 1];
    items[place] = moving;
  }
}

}  // namespace detail

template <int K>
struct Dimension {
  long_index_t length = 1;
  Array<long_index_t, K> strides = {};  // one for each tensor
};

// Outermost first.
template <int K>
class Dimensions {
 public:
  constexpr int Rank() const { return rank_; }
  constexpr const Dimension<K>& operator[](int i) const { return dimensions_[i]; }

  // Of length 1, with strides of 0, if there is none.
  constexpr Dimension<K> Innermost() const {
    return rank_ > 0 ? dimensions_[rank_ - 1] : Dimension<K>{};
  }

  constexpr long_index_t Count() const {
    long_index_t count = 1;
    for (int i = 0; i < rank_; ++i) count *= dimensions_[i].length;
    return count;
  }

  // Whether a tensor's elements lie next to each other, in order.
  constexpr bool IsContiguous(int tensor) const {
    long_index_t stride = 1;
    for (int i = rank_ - 1; i >= 0; --i) {
      if (dimensions_[i].strides[tensor] != stride) return false;
      stride *= dimensions_[i].length;
    }
    return true;
  }

  // Of a tensor's elements, from the one at index 0. No length may be 0.
  constexpr AddressRange Range(int tensor) const {
    AddressRange range{0, 1};
    for (int i = 0; i < rank_; ++i) {
      const long_index_t last = (dimensions_[i].length - 1) * dimensions_[i].strides[tensor];
      (last < 0 ? range.begin : range.end) += last;
    }
    return range;
  }

  // With the strides of just these tensors.
  template <std::convertible_to<int>... Tensors>
  constexpr Dimensions<sizeof...(Tensors)> Of(Tensors... tensors) const {
    Dimensions<sizeof...(Tensors)> chosen;
    for (int i = 0; i < rank_; ++i)
      chosen.Append({dimensions_[i].length, {{dimensions_[i].strides[tensors]...}}});
    return chosen;
  }

  // Whether every step of a tensor is a multiple of `multiple` elements.
  constexpr bool StridesDivideBy(int tensor, long_index_t multiple) const {
    for (int i = 0; i < rank_; ++i) {
      if (dimensions_[i].strides[tensor] % multiple != 0) return false;
    }
    return true;
  }

  // Adds a new innermost dimension, unless its length is 1.
  constexpr void Append(const Dimension<K>& dimension) {
    if (dimension.length != 1) dimensions_[rank_++] = dimension;
  }

  // There is at least one dimension.
  constexpr void SetOutermostLength(long_index_t length) {
    dimensions_[0].length = length;
    if (length == 1) Remove(0);
  }

  constexpr Dimension<K> Remove(int position) {
    const Dimension<K> removed = dimensions_[position];
    for (int i = position + 1; i < rank_; ++i) dimensions_[i - 1] = dimensions_[i];
    --rank_;
    return removed;
  }

  constexpr Dimension<K> RemoveInnermost() {
    return rank_ > 0 ? Remove(rank_ - 1) : Dimension<K>{};
  }

  // Stable, with one tensor's smallest step innermost. Its strides of 0 go outermost.
  constexpr void SortBy(int tensor) {
    detail::insertion_sort(dimensions_.begin(), rank_, [tensor](const auto& a, const auto& b) {
      return detail::step_order(a.strides[tensor]) > detail::step_order(b.strides[tensor]);
    });
  }

  // Joins neighbours that are one run in every tensor. The row-major order is unchanged.
  constexpr void Merge() {
    int kept = 0;
    for (int i = 0; i < rank_; ++i) {
      Dimension<K> inner = dimensions_[i];
      bool joins = kept > 0;
      for (int tensor = 0; joins && tensor < K; ++tensor) {
        joins = dimensions_[kept - 1].strides[tensor] == inner.strides[tensor] * inner.length;
      }
      if (joins) inner.length *= dimensions_[--kept].length;
      dimensions_[kept++] = inner;
    }
    rank_ = kept;
  }

 private:
  int rank_ = 0;
  Array<Dimension<K>, kMaxDimensions> dimensions_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI
