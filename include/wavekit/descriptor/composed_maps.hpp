// Index maps side by side, and one on top of another. Both are index maps themselves.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/index_maps.hpp"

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

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, kLowerRank> Lower(
      [[maybe_unused]] const Array<I, kRank>& upper, [[maybe_unused]] bool& valid) const {
    Array<I, kLowerRank> lower{};
    (Scatter(Part<Is>().Lower(Gather(upper, Uppers{}), valid), lower, Lowers{}), ...);
    return lower;
  }

 private:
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

  template <class I, index_t N>
  WAVEKIT_HOST_DEVICE constexpr Array<I, kLowerRank> Lower(const Array<I, N>& upper,
                                                           bool& valid) const {
    return this->template Parameter<0>().Lower(this->template Parameter<1>().Lower(upper, valid),
                                               valid);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
