// Index maps side by side, and one on top of another. Both are index maps themselves, with
// RequireFit in place of Fits.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/basic_maps.hpp"
#include "wavekit/platform/misuse.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Map>
inline constexpr index_t kUpperRank = decltype(Map{}.UpperLengths())::Size();

// Map i takes the upper dimensions Uppers[i] to the lower dimensions Lowers[i].
template <class Maps, class Lowers, class Uppers, class Positions = Indices<Maps::Size()>>
struct ParallelMap;

template <class... Maps, class... Lowers, class... Uppers, index_t... Is>
struct ParallelMap<Tuple<Maps...>, Tuple<Lowers...>, Tuple<Uppers...>, Sequence<Is...>>
    : MapParameters<Tuple<Maps...>> {
  static_assert(sizeof...(Lowers) == sizeof...(Maps) && sizeof...(Uppers) == sizeof...(Maps),
                "Each transform needs one Sequence of old dimensions and one of new dimensions.");
  static_assert(((Lowers::kSize == Maps::kLowerRank) && ...),
                "A transform is given the wrong number of old dimensions.");
  static_assert(((Uppers::kSize == kUpperRank<Maps>) && ...),
                "A transform is given the wrong number of new dimensions.");
  static_assert(is_valid_sequence_map<typename sequence_merge<Lowers...>::type>::value,
                "Each old dimension must be used exactly once.");
  static_assert(is_valid_sequence_map<typename sequence_merge<Uppers...>::type>::value,
                "The new dimensions must be numbered from 0, each exactly once.");

  using MapParameters<Tuple<Maps...>>::MapParameters;
  static constexpr index_t kLowerRank = (0 + ... + Lowers::kSize);
  static constexpr index_t kRank = (0 + ... + Uppers::kSize);
  static constexpr bool kIsStrided = (Maps::kIsStrided && ...);
  static constexpr bool kIsSmall = (Maps::kIsSmall && ...);

  WAVEKIT_HOST_DEVICE constexpr auto UpperLengths() const { return Lengths(Indices<kRank>{}); }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const { return (Part<Is>().IsOneToOne() && ...); }

  // `lower` has the lengths of the dimensions below, as constants where they are known.
  template <class Lengths>
  WAVEKIT_HOST_DEVICE constexpr void RequireFit([[maybe_unused]] const Lengths& lower) const {
    (RequirePartFits<Is>(Part<Is>(), lower, Lowers{}), ...);
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, kLowerRank> Lower(
      [[maybe_unused]] const Array<I, kRank>& upper, [[maybe_unused]] bool& valid) const {
    Array<I, kLowerRank> lower{};
    (Scatter(Part<Is>().Lower(Gather(upper, Uppers{}), valid), lower, Lowers{}), ...);
    return lower;
  }

 private:
  template <index_t I, class Map, class Lengths, index_t... Dimensions>
  WAVEKIT_HOST_DEVICE static constexpr void RequirePartFits([[maybe_unused]] const Map& map,
                                                            [[maybe_unused]] const Lengths& lower,
                                                            Sequence<Dimensions...>) {
    using Own = LowerLengths<sizeof...(Dimensions)>;
    if constexpr (Map::IsKnownAtCompileTime() &&
                  (IntegralConstant<std::remove_cvref_t<decltype(lower[Number<Dimensions>{}])>> &&
                   ...)) {
      static_assert(
          Map{}.Fits(Own{{std::remove_cvref_t<decltype(lower[Number<Dimensions>{}])>::value...}}),
          "A transform must stay within the lengths of the dimensions that it takes.");
    } else if (!map.Fits(Own{{static_cast<long_index_t>(lower[Number<Dimensions>{}])...}})) {
      platform::report_misuse("descriptor", "transform ", +I,
                              " doesn't stay within the lengths of the dimensions that it takes");
    }
  }

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr auto Part() const {
    return this->template Parameter<0>()[Number<I>{}];
  }

  template <index_t Dimension>
  WAVEKIT_HOST_DEVICE constexpr auto Length() const {
    constexpr index_t kPart = (0 + ... + (Uppers::Find(Dimension) >= 0 ? Is : 0));
    constexpr index_t kPosition = (0 + ... + (Is == kPart ? Uppers::Find(Dimension) : 0));
    return Part<kPart>().UpperLengths()[Number<kPosition>{}];
  }

  template <index_t... Dimensions>
  WAVEKIT_HOST_DEVICE constexpr auto Lengths(Sequence<Dimensions...>) const {
    return wavekit::make_tuple(Length<Dimensions>()...);
  }

  template <class I, index_t... Dimensions>
  WAVEKIT_HOST_DEVICE static constexpr Array<I, sizeof...(Dimensions)> Gather(
      [[maybe_unused]] const Array<I, kRank>& whole, Sequence<Dimensions...>) {
    return {{whole[Dimensions]...}};
  }

  template <class I, index_t N, index_t... Dimensions>
  WAVEKIT_HOST_DEVICE static constexpr void Scatter([[maybe_unused]] const Array<I, N>& part,
                                                    [[maybe_unused]] Array<I, kLowerRank>& whole,
                                                    Sequence<Dimensions...>) {
    [[maybe_unused]] index_t i = 0;
    ((whole[Dimensions] = part[i++]), ...);
  }
};

template <class Bottom, class Top>
struct ChainedMap : MapParameters<Bottom, Top> {
  static_assert(Top::kLowerRank == kUpperRank<Bottom>,
                "The transforms must use as many old dimensions as there are.");

  using MapParameters<Bottom, Top>::MapParameters;
  static constexpr index_t kLowerRank = Bottom::kLowerRank;
  static constexpr bool kIsStrided = Bottom::kIsStrided && Top::kIsStrided;
  static constexpr bool kIsSmall = Bottom::kIsSmall && Top::kIsSmall;

  WAVEKIT_HOST_DEVICE constexpr auto UpperLengths() const {
    return this->template Parameter<1>().UpperLengths();
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const {
    return this->template Parameter<0>().IsOneToOne() && this->template Parameter<1>().IsOneToOne();
  }

  template <class Lengths>
  WAVEKIT_HOST_DEVICE constexpr void RequireFit(const Lengths& lower) const {
    this->template Parameter<0>().RequireFit(lower);
  }

  template <class I, index_t N>
  WAVEKIT_HOST_DEVICE constexpr Array<I, kLowerRank> Lower(const Array<I, N>& upper,
                                                           bool& valid) const {
    return this->template Parameter<0>().Lower(this->template Parameter<1>().Lower(upper, valid),
                                               valid);
  }
};

// Fails if `top` has an index that `bottom` lacks, which would be an access out of bounds.
template <class Bottom, class Top>
WAVEKIT_HOST_DEVICE constexpr auto chain_maps(const Bottom& bottom, const Top& top) {
  const ChainedMap<Bottom, Top> chained(bottom, top);
  top.RequireFit(bottom.UpperLengths());
  return chained;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
