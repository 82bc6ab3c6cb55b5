// Descriptors that amount to lengths and strides.
#pragma once

#include "wavekit/core/multi_index.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// For a StridedLayout or a tensor descriptor.
template <class Desc>
inline constexpr bool kHasPlainStrides =
    kIsStridedLayout<Desc> || requires { requires Desc::IsStrided(); };

// The lengths and strides of such a tensor descriptor. Its first offset need not be 0.
template <class Desc>
WAVEKIT_HOST_DEVICE constexpr auto to_strided_layout(const Desc& desc) {
  constexpr int kRank = Desc::GetNumOfDimension();
  StridedLayout<kRank> layout;
  layout.lengths = to_multi_index(desc.GetLengths());
  for (int axis = 0; axis != kRank; ++axis) {
    LongMultiIndex<kRank> unit{};
    unit[axis] = 1;
    layout.strides[axis] =
        desc.CalculateOffset(unit) - desc.CalculateOffset(LongMultiIndex<kRank>{});
  }
  return layout;
}

template <int Rank>
WAVEKIT_HOST_DEVICE constexpr const StridedLayout<Rank>& to_strided_layout(
    const StridedLayout<Rank>& layout) {
  return layout;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
