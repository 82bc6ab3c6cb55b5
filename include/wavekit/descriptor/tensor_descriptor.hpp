// The layout of a tensor: lengths, and a map from an index to an offset in memory.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/composed_maps.hpp"
#include "wavekit/descriptor/lengths.hpp"
#include "wavekit/descriptor/tensor_adaptor.hpp"
#include "wavekit/descriptor/transforms.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Empty if it is made of constants. Offsets are 32-bit if it is, its element space fits and the
// index is 32-bit; otherwise they are 64-bit.
template <class Map, class SpaceSize>
struct TensorDescriptor : detail::IndexSpace<Map, SpaceSize> {
  using detail::IndexSpace<Map, SpaceSize>::IndexSpace;

  // The distance from the lowest offset to the highest, plus one; 0 if there is no element.
  WAVEKIT_HOST_DEVICE constexpr SpaceSize GetElementSpaceSize() const
    requires(!IntegralConstant<SpaceSize>)
  {
    return this->template Parameter<1>();
  }
  WAVEKIT_HOST_DEVICE static constexpr SpaceSize GetElementSpaceSize()
    requires IntegralConstant<SpaceSize>
  {
    return {};
  }

  // The offset of an invalid index means nothing.
  template <Container C>
    requires(!detail::IndexSpace<Map, SpaceSize>::kIsConstant)
  WAVEKIT_HOST_DEVICE constexpr auto CalculateOffset(C index) const {
    return this->ToBottom(index)[0];
  }
  template <Container C>
    requires(detail::IndexSpace<Map, SpaceSize>::kIsConstant)
  WAVEKIT_HOST_DEVICE static constexpr auto CalculateOffset(C index) {
    return TensorDescriptor{}.ToBottom(index)[0];
  }
};

namespace detail {

template <class T>
inline constexpr bool kIsDescriptor = false;

template <class Map, class SpaceSize>
inline constexpr bool kIsDescriptor<TensorDescriptor<Map, SpaceSize>> = true;

template <class Map, class SpaceSize>
WAVEKIT_HOST_DEVICE constexpr auto make_descriptor(const Map& map, SpaceSize space_size) {
  return TensorDescriptor<Map, SpaceSize>(map, space_size);
}

template <class Lengths, class Strides, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr auto strided_span([[maybe_unused]] const Lengths& lengths,
                                                [[maybe_unused]] const Strides& strides,
                                                Sequence<Is...>) {
  const auto has_elements = math::min(Number<1>{}, lengths[Number<Is>{}]...);
  const auto span = (Number<1>{} + ... +
                     ((widen(lengths[Number<Is>{}]) - Number<1>{}) *
                      math::max(widen(strides[Number<Is>{}]), -widen(strides[Number<Is>{}]))));
  return detail::to_length(has_elements * span);
}

}  // namespace detail

template <class T>
concept Descriptor = detail::kIsDescriptor<std::remove_cvref_t<T>>;

template <Container Lengths, Container Strides>
WAVEKIT_HOST_DEVICE constexpr auto make_naive_tensor_descriptor(const Lengths& lengths,
                                                                const Strides& strides) {
  return detail::make_descriptor(
      make_embed_transform(lengths, strides),
      detail::strided_span(detail::to_lengths(lengths), detail::to_lengths(strides),
                           detail::Indices<Lengths::Size()>{}));
}

// Row-major, with no gaps.
template <Container Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_naive_tensor_descriptor_packed(const Lengths& lengths) {
  return detail::make_descriptor(make_unmerge_transform(lengths), detail::product(lengths));
}

// Row-major, with each row starting at a multiple of `align` elements.
template <Container Lengths, Integer Align>
WAVEKIT_HOST_DEVICE constexpr auto make_naive_tensor_descriptor_aligned(const Lengths& lengths,
                                                                        Align align) {
  const auto padded = generate_tuple(
      [&](auto i) {
        if constexpr (decltype(i)::value + 1 == Lengths::Size()) {
          return math::integer_least_multiple(detail::widen(lengths[i]), detail::widen(align));
        } else {
          return lengths[i];
        }
      },
      Number<Lengths::Size()>{});
  return make_naive_tensor_descriptor(lengths, detail::packed_strides(padded));
}

// Transform i turns the dimensions old_dims[i] into new_dims[i]; both are Tuples of Sequences.
template <class Map, class SpaceSize, class Transforms, class OldDims, class NewDims>
WAVEKIT_HOST_DEVICE constexpr auto transform_tensor_descriptor(TensorDescriptor<Map, SpaceSize> old,
                                                               const Transforms& transforms,
                                                               OldDims, NewDims) {
  using Stage = detail::ParallelMap<Transforms, OldDims, NewDims>;
  return detail::make_descriptor(detail::chain_maps(old.GetMap(), Stage(transforms)),
                                 old.GetElementSpaceSize());
}

}  // namespace wavekit::inline WAVEKIT_ABI
