// Where the elements and vectors of a static tensor lie, worked out while compiling.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr index_t kInvalidOffset = -1;

template <class Desc>
struct StaticLayout {
  static_assert(Descriptor<Desc> && KnownAtCompileTime<Desc>,
                "A static tensor needs a descriptor that is made of Numbers.");

  static constexpr index_t kRank = Desc::GetNumOfDimension();
  static constexpr index_t kSpaceSize = decltype(Desc{}.GetElementSpaceSize())::value;
  using Index = MultiIndex<kRank>;

  template <class Idx>
  WAVEKIT_HOST_DEVICE static constexpr Index IndexOf() {
    static_assert(KnownAtCompileTime<Idx>,
                  "A static tensor's index is a Sequence, or a Tuple of Numbers.");
    static_assert(Idx::Size() == kRank, "The index needs one value for each dimension.");
    return to_multi_index(Idx{});
  }

  template <class Idx>
  WAVEKIT_HOST_DEVICE static constexpr index_t OffsetOf() {
    constexpr Index kIndex = IndexOf<Idx>();
    static_assert(!Desc{}.IsValidIndex(kIndex) || Desc{}.CalculateOffset(kIndex) >= 0,
                  "A static tensor can't have negative offsets.");
    return Locate(kIndex);
  }

  WAVEKIT_HOST_DEVICE static constexpr index_t Locate(const Index& index) {
    return Desc{}.IsValidIndex(index) ? static_cast<index_t>(Desc{}.CalculateOffset(index))
                                      : kInvalidOffset;
  }

  // A vector runs along the dimension that is contiguous in memory. One that spans several whole
  // rows goes on into the rows that follow in memory.
  WAVEKIT_HOST_DEVICE static constexpr index_t LocateLane(const Index& first, index_t lanes,
                                                          index_t lane) {
    const Index lengths = to_multi_index(Desc{}.GetLengths());
    Index index = first;
    index_t dimension = DimensionWithStride(first, 1);
    if (dimension < 0) dimension = kRank - 1;
    if (dimension < 0) return lane == 0 ? Locate(first) : kInvalidOffset;
    for (index_t covered = lengths[dimension];
         1 < covered && covered < lanes && lanes % covered == 0; covered *= lengths[dimension]) {
      const index_t next = DimensionWithStride(first, covered);
      if (next < 0) break;
      index[dimension] += lane % lengths[dimension];
      lane /= lengths[dimension];
      dimension = next;
    }
    index[dimension] += lane;
    return Locate(index);
  }

  // Whether all lanes are valid, and make one aligned run.
  WAVEKIT_HOST_DEVICE static constexpr bool IsWholeVector(const Index& first, index_t lanes) {
    const index_t offset = Locate(first);
    if (offset == kInvalidOffset || offset % lanes != 0) return false;
    for (index_t lane = 1; lane < lanes; ++lane) {
      if (LocateLane(first, lanes, lane) != offset + lane) return false;
    }
    return true;
  }

  // Whether the aligned run at `first` holds its valid lanes, and no other element.
  WAVEKIT_HOST_DEVICE static constexpr bool OwnsVector(const Index& first, index_t lanes) {
    const auto offset = static_cast<index_t>(Desc{}.CalculateOffset(first));
    if (offset < 0 || offset % lanes != 0) return false;
    for (index_t lane = 0; lane < lanes; ++lane) {
      const index_t located = LocateLane(first, lanes, lane);
      if (located == kInvalidOffset ? IsInUse(offset + lane) : located != offset + lane)
        return false;
    }
    return true;
  }

  WAVEKIT_HOST_DEVICE static constexpr bool HasValidLane(const Index& first, index_t lanes) {
    for (index_t lane = 0; lane < lanes; ++lane) {
      if (LocateLane(first, lanes, lane) != kInvalidOffset) return true;
    }
    return false;
  }

 private:
  // The last such dimension, or -1.
  WAVEKIT_HOST_DEVICE static constexpr index_t DimensionWithStride(const Index& at,
                                                                   index_t stride) {
    const Index lengths = to_multi_index(Desc{}.GetLengths());
    for (index_t dimension = kRank - 1; dimension >= 0; --dimension) {
      Index next = at;
      ++next[dimension];
      if (lengths[dimension] > 1 &&
          Desc{}.CalculateOffset(next) - Desc{}.CalculateOffset(at) == stride)
        return dimension;
    }
    return -1;
  }

  WAVEKIT_HOST_DEVICE static constexpr bool IsInUse(index_t offset) {
    const auto unravel = make_cluster_descriptor(Desc{}.GetLengths());
    for (index_t i = 0; offset < kSpaceSize && i < unravel.GetElementSize(); ++i) {
      if (Locate(unravel.CalculateBottomIndex(make_multi_index(i))) == offset) return true;
    }
    return false;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
