// A map from one index space (the top) to another (the bottom).
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/basic_maps.hpp"
#include "wavekit/descriptor/composed_maps.hpp"
#include "wavekit/descriptor/lengths.hpp"
#include "wavekit/descriptor/transforms.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

// What adaptors and descriptors share: the top index space. Extra holds further parameters.
//
// Under nvcc, device code can copy a `static constexpr` object but can't refer to it. So where all
// is constant, the members that take an index are static, and functions take descriptors by value.
template <class Map, class... Extra>
class IndexSpace : public MapParameters<Map, Extra...> {
 public:
  using MapParameters<Map, Extra...>::MapParameters;

  static constexpr bool kIsConstant = KnownAtCompileTime<Tuple<Map, Extra...>>;

  // 32 bits only if every index and offset provably fits.
  using Index =
      std::conditional_t<Map::kIsSmall && kAllNumbers<Tuple<Extra...>>, index_t, long_index_t>;

  WAVEKIT_HOST_DEVICE static constexpr index_t GetNumOfDimension() { return kUpperRank<Map>; }

  // True if the map is affine and no index within the lengths is invalid.
  WAVEKIT_HOST_DEVICE static constexpr bool IsStrided() { return Map::kIsStrided; }

  WAVEKIT_HOST_DEVICE constexpr decltype(auto) GetMap() const {
    return this->template Parameter<0>();
  }
  WAVEKIT_HOST_DEVICE constexpr auto GetLengths() const { return GetMap().UpperLengths(); }

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr auto GetLength(Number<I> dimension) const {
    return GetLengths()[dimension];
  }

  // The number of indices, padding included.
  WAVEKIT_HOST_DEVICE constexpr auto GetElementSize() const {
    return detail::product(GetLengths());
  }

  // True only if no two valid indices map to the same place. False if in doubt.
  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const { return GetMap().IsOneToOne(); }

  // False outside the lengths, and in padding.
  template <Container C>
    requires(!kIsConstant)
  WAVEKIT_HOST_DEVICE constexpr bool IsValidIndex(const C& index) const {
    return IsValid(index);
  }
  template <Container C>
    requires(kIsConstant)
  WAVEKIT_HOST_DEVICE static constexpr bool IsValidIndex(const C& index) {
    return IndexSpace{}.IsValid(index);
  }

 protected:
  template <class C>
  WAVEKIT_HOST_DEVICE constexpr auto ToBottom(const C& index) const {
    bool valid = true;
    return GetMap().Lower(ToIndex(index), valid);
  }

 private:
  template <class C>
  WAVEKIT_HOST_DEVICE constexpr bool IsValid(const C& index) const {
    const auto top = ToIndex(index);
    bool valid = IsInside(top, Indices<GetNumOfDimension()>{});
    if constexpr (!IsStrided()) {
      if (valid) GetMap().Lower(top, valid);
    }
    return valid;
  }

  template <class C>
  WAVEKIT_HOST_DEVICE static constexpr auto ToIndex(const C& index) {
    static_assert(C::Size() == GetNumOfDimension(),
                  "The index needs one value for each dimension.");
    using Given = typename decltype(to_multi_index(index))::value_type;
    const Array<std::common_type_t<Given, Index>, GetNumOfDimension()> converted =
        to_multi_index(index);
    return converted;
  }

  template <class Top, index_t... Is>
  WAVEKIT_HOST_DEVICE constexpr bool IsInside([[maybe_unused]] const Top& top,
                                              Sequence<Is...>) const {
    return ((top[Is] >= 0 && top[Is] < GetLength(Number<Is>{})) && ...);
  }
};

}  // namespace detail

template <class Map>
struct TensorAdaptor : detail::IndexSpace<Map> {
  using detail::IndexSpace<Map>::IndexSpace;

  WAVEKIT_HOST_DEVICE static constexpr index_t GetNumOfTopDimension() {
    return detail::kUpperRank<Map>;
  }
  WAVEKIT_HOST_DEVICE static constexpr index_t GetNumOfBottomDimension() { return Map::kLowerRank; }

  template <Container C>
    requires(!detail::IndexSpace<Map>::kIsConstant)
  WAVEKIT_HOST_DEVICE constexpr auto CalculateBottomIndex(const C& top_index) const {
    return this->ToBottom(top_index);
  }
  template <Container C>
    requires(detail::IndexSpace<Map>::kIsConstant)
  WAVEKIT_HOST_DEVICE static constexpr auto CalculateBottomIndex(const C& top_index) {
    return TensorAdaptor{}.ToBottom(top_index);
  }
};

// Transform i takes the top dimensions top_dims[i] to the bottom dimensions bottom_dims[i].
template <class Transforms, class BottomDims, class TopDims>
WAVEKIT_HOST_DEVICE constexpr auto make_single_stage_tensor_adaptor(const Transforms& transforms,
                                                                    BottomDims, TopDims) {
  using Map = detail::ParallelMap<Transforms, BottomDims, TopDims>;
  return TensorAdaptor<Map>(Map(transforms));
}

// The first adaptor is at the bottom, and each one's top is the bottom of the next.
template <class Bottom, class... Above>
WAVEKIT_HOST_DEVICE constexpr auto chain_tensor_adaptors(TensorAdaptor<Bottom> bottom,
                                                         TensorAdaptor<Above>... above) {
  if constexpr (sizeof...(Above) == 0) {
    return bottom;
  } else {
    auto map = detail::chain_maps(bottom.GetMap(), chain_tensor_adaptors(above...).GetMap());
    return TensorAdaptor<decltype(map)>(map);
  }
}

// From one index, such as a thread's, to a place in a grid. Order lists the slowest dimension
// first.
template <Container Lengths, index_t... Order>
WAVEKIT_HOST_DEVICE constexpr auto make_cluster_descriptor(const Lengths& lengths,
                                                           Sequence<Order...> order) {
  static_assert(sizeof...(Order) == Lengths::Size(), "The order must list each dimension once.");
  return make_single_stage_tensor_adaptor(
      wavekit::make_tuple(make_merge_transform(wavekit::make_tuple(lengths[Number<Order>{}]...))),
      wavekit::make_tuple(order), Tuple<Sequence<0>>{});
}

template <Container Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_cluster_descriptor(const Lengths& lengths) {
  return make_cluster_descriptor(lengths, detail::Indices<Lengths::Size()>{});
}

}  // namespace wavekit::inline WAVEKIT_ABI
