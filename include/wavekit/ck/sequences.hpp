// Composable Kernel's further functions of sequences. A function object that they take has no
// state.
#pragma once

#include <type_traits>

#include "wavekit/ck/vocabulary.hpp"

namespace ck::math::inline WAVEKIT_ABI {

template <class T>
struct equal {
  WAVEKIT_HOST_DEVICE constexpr bool operator()(T x, T y) const { return x == y; }
};

}  // namespace ck::math::inline WAVEKIT_ABI

namespace ck::inline WAVEKIT_ABI {
namespace detail {

template <class F, class First, class... Others>
struct SequenceTransform {
  static_assert(((Others::kSize == First::kSize) && ...), "The sequences differ in size.");

  template <index_t Position>
  static constexpr index_t kAt = F{}(First::At(Position), Others::At(Position)...);

  template <index_t... Positions>
  WAVEKIT_HOST_DEVICE static constexpr Sequence<kAt<Positions>...> At(Sequence<Positions...>) {
    return {};
  }
};

// The positions in a sorted sequence at which each run of equal values starts.
template <class Sorted, class Equal, class Positions = wavekit::detail::Indices<Sorted::kSize>>
struct RunStarts;

template <class Sorted, class Equal, index_t... Positions>
struct RunStarts<Sorted, Equal, Sequence<Positions...>> {
  template <index_t Position>
  static constexpr bool kStarts =
      Position == 0 || !Equal{}(Sorted::At(Position - 1), Sorted::At(Position));

  using type = sequence_merge<
      std::conditional_t<kStarts<Positions>, Sequence<Positions>, Sequence<>>...>::type;
};

}  // namespace detail

template <class F, index_t N>
WAVEKIT_HOST_DEVICE constexpr auto generate_sequence_v2(F f, Number<N> size) {
  return wavekit::generate_sequence(f, size);
}

template <index_t N, class F>
struct sequence_gen {
  using type = decltype(wavekit::generate_sequence(F{}, Number<N>{}));
};

// The first `Position` elements, and the rest.
template <class Values, index_t Position>
struct sequence_split {
  using left_type = decltype(Values::Extract(wavekit::detail::Indices<Position>{}));
  using right_type = decltype(Values::Extract(
      typename arithmetic_sequence_gen<Position, Values::kSize, 1>::type{}));
};

template <class Values, class Positions>
WAVEKIT_HOST_DEVICE constexpr auto pick_sequence_elements_by_ids(Values, Positions positions) {
  return Values::Extract(positions);
}

// Element by element, over sequences of one size.
template <class F, class First, class... Others>
WAVEKIT_HOST_DEVICE constexpr auto transform_sequences(F, First, Others...) {
  return detail::SequenceTransform<F, First, Others...>::At(
      wavekit::detail::Indices<First::kSize>{});
}

// Element i is `Combine{}(element i of Values, element i + 1)`, with Init after the last.
template <class Values, class Combine, index_t Init>
struct sequence_reverse_inclusive_scan {
  using type = Sequence<>;
};

template <index_t First, index_t... Rest, class Combine, index_t Init>
struct sequence_reverse_inclusive_scan<Sequence<First, Rest...>, Combine, Init> {
  using Later = sequence_reverse_inclusive_scan<Sequence<Rest...>, Combine, Init>::type;
  static constexpr index_t kFirst = Combine{}(First, Later::PushBack(Number<Init>{}).At(0));
  using type = decltype(Later::PushFront(Number<kFirst>{}));
};

template <index_t... Values, class Combine, index_t Init>
WAVEKIT_HOST_DEVICE constexpr auto reverse_inclusive_scan_sequence(Sequence<Values...>, Combine,
                                                                   Number<Init>) {
  return typename sequence_reverse_inclusive_scan<Sequence<Values...>, Combine, Init>::type{};
}

template <class Values, class Combine, index_t Init>
WAVEKIT_HOST_DEVICE constexpr auto reverse_exclusive_scan_sequence(Values values, Combine combine,
                                                                   Number<Init> init) {
  return ck::reverse_inclusive_scan_sequence(values, combine, init).PushBack(init).PopFront();
}

template <class Values, class Combine, index_t Init>
WAVEKIT_HOST_DEVICE constexpr auto inclusive_scan_sequence(Values, Combine combine,
                                                           Number<Init> init) {
  return ck::reverse_inclusive_scan_sequence(Values::Reverse(), combine, init).Reverse();
}

template <class Values, class Combine, index_t Init>
WAVEKIT_HOST_DEVICE constexpr auto exclusive_scan_sequence(Values, Combine combine,
                                                           Number<Init> init) {
  return ck::reverse_exclusive_scan_sequence(Values::Reverse(), combine, init).Reverse();
}

// Sorts, and keeps the first of equal values. Element i of `type` is element sorted2unsorted_map[i]
// of Values.
template <class Values, class Less, class Equal>
struct sequence_unique_sort {
  using Sort = sequence_sort<Values, Less>;
  using sorted2unsorted_map = decltype(Sort::sorted2unsorted_map::Extract(
      typename detail::RunStarts<typename Sort::type, Equal>::type{}));
  using type = decltype(Values::Extract(sorted2unsorted_map{}));
};

}  // namespace ck::inline WAVEKIT_ABI
