// An index that carries its offset along as it moves.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class Index, index_t Rank>
struct TensorCoordinate {
  Array<Index, Rank> index;
  Index offset;

  WAVEKIT_HOST_DEVICE constexpr Array<Index, Rank> GetIndex() const { return index; }
  WAVEKIT_HOST_DEVICE constexpr Index GetOffset() const { return offset; }
};

template <class Index, index_t Rank>
struct TensorCoordinateStep {
  Array<Index, Rank> index_diff;
  // Set for a strided descriptor, where it is the same from every index.
  Index offset_diff;

  WAVEKIT_HOST_DEVICE constexpr Array<Index, Rank> GetIndexDiff() const { return index_diff; }
};

template <Descriptor Desc, Container C>
WAVEKIT_HOST_DEVICE constexpr auto make_tensor_coordinate(Desc desc, C index) {
  TensorCoordinate<typename Desc::Index, Desc::GetNumOfDimension()> coordinate{};
  coordinate.index = to_multi_index(index);
  coordinate.offset = desc.CalculateOffset(coordinate.index);
  return coordinate;
}

template <Descriptor Desc, Container C>
WAVEKIT_HOST_DEVICE constexpr auto make_tensor_coordinate_step([[maybe_unused]] Desc desc,
                                                               C index_diff) {
  TensorCoordinateStep<typename Desc::Index, Desc::GetNumOfDimension()> step{};
  step.index_diff = to_multi_index(index_diff);
  if constexpr (Desc::IsStrided()) {
    step.offset_diff = desc.CalculateOffset(step.index_diff) -
                       desc.CalculateOffset(make_zero_multi_index<Desc::GetNumOfDimension()>());
  }
  return step;
}

// A coordinate may leave the tensor and come back.
template <Descriptor Desc, class Index, index_t Rank>
WAVEKIT_HOST_DEVICE constexpr void move_tensor_coordinate(
    [[maybe_unused]] Desc desc, TensorCoordinate<Index, Rank>& coordinate,
    const TensorCoordinateStep<Index, Rank>& step) {
  coordinate.index += step.index_diff;
  if constexpr (Desc::IsStrided()) {
    coordinate.offset += step.offset_diff;
  } else {
    coordinate.offset = desc.CalculateOffset(coordinate.index);
  }
}

// False outside the lengths, and in padding.
template <Descriptor Desc, class Index, index_t Rank>
WAVEKIT_HOST_DEVICE constexpr bool coordinate_has_valid_offset(
    Desc desc, const TensorCoordinate<Index, Rank>& coordinate) {
  return desc.IsValidIndex(coordinate.index);
}

}  // namespace wavekit::inline WAVEKIT_ABI
