// A list of integers held in a type.
#pragma once

#include <type_traits>
#include <utility>

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/number.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <index_t... Is>
struct Sequence;

namespace detail {

template <class Integers>
struct SequenceFromIntegers;

template <index_t... Is>
struct SequenceFromIntegers<std::integer_sequence<index_t, Is...>> {
  using type = Sequence<Is...>;
};

// Sequence<0, ..., N - 1>
template <index_t N>
using Indices = typename SequenceFromIntegers<std::make_integer_sequence<index_t, N>>::type;

template <class F, index_t... Is>
struct TransformedSequence {
  using type = Sequence<F{}(Is)...>;
};

}  // namespace detail

// Whether a sequence holds each of 0 to Size() - 1 once.
template <class Map, class Positions = detail::Indices<Map::Size()>>
struct is_valid_sequence_map;

template <class Map, index_t... Is>
struct is_valid_sequence_map<Map, Sequence<Is...>>
    : integral_constant<bool, ((Map::Find(Is) >= 0) && ...)> {};

template <class Map, class Positions = detail::Indices<Map::Size()>>
struct sequence_map_inverse;

template <class Map, index_t... Is>
struct sequence_map_inverse<Map, Sequence<Is...>> {
  static_assert(is_valid_sequence_map<Map>::value, "Only a permutation has an inverse.");
  using type = Sequence<Map::Find(Is)...>;
};

template <index_t... Is>
struct Sequence {
  using value_type = index_t;
  static constexpr index_t kSize = sizeof...(Is);

  WAVEKIT_HOST_DEVICE static constexpr bool IsKnownAtCompileTime() { return true; }
  WAVEKIT_HOST_DEVICE static constexpr Number<kSize> Size() { return {}; }

  WAVEKIT_HOST_DEVICE static constexpr index_t At(index_t i) {
    const Array<index_t, kSize> values{{Is...}};
    return values[i];
  }

  template <index_t I>
  WAVEKIT_HOST_DEVICE static constexpr auto At(Number<I>) {
    static_assert(0 <= I && I < kSize, "The position is outside the Sequence.");
    return Number<At(I)>{};
  }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr auto operator[](I i) const {
    return At(i);
  }

  // The first position of a value, or -1.
  WAVEKIT_HOST_DEVICE static constexpr index_t Find(index_t value) {
    for (index_t i = 0; i < kSize; ++i) {
      if (At(i) == value) return i;
    }
    return -1;
  }

  WAVEKIT_HOST_DEVICE static constexpr auto Front() { return At(Number<0>{}); }
  WAVEKIT_HOST_DEVICE static constexpr auto Back() { return At(Number<kSize - 1>{}); }

  template <index_t... Xs>
  WAVEKIT_HOST_DEVICE static constexpr Sequence<Xs..., Is...> PushFront(Sequence<Xs...>) {
    return {};
  }

  template <index_t... Xs>
  WAVEKIT_HOST_DEVICE static constexpr Sequence<Xs..., Is...> PushFront(Number<Xs>...) {
    return {};
  }

  template <index_t... Xs>
  WAVEKIT_HOST_DEVICE static constexpr Sequence<Is..., Xs...> PushBack(Sequence<Xs...>) {
    return {};
  }

  template <index_t... Xs>
  WAVEKIT_HOST_DEVICE static constexpr Sequence<Is..., Xs...> PushBack(Number<Xs>...) {
    return {};
  }

  WAVEKIT_HOST_DEVICE static constexpr auto PopFront() {
    return Stride<1, 1>(detail::Indices<kSize - 1>{});
  }
  WAVEKIT_HOST_DEVICE static constexpr auto PopBack() {
    return Stride<0, 1>(detail::Indices<kSize - 1>{});
  }
  WAVEKIT_HOST_DEVICE static constexpr auto Reverse() {
    return Stride<kSize - 1, -1>(detail::Indices<kSize>{});
  }

  template <index_t... Positions>
  WAVEKIT_HOST_DEVICE static constexpr auto Extract(Sequence<Positions...>) {
    static_assert(((0 <= Positions && Positions < kSize) && ...),
                  "A position is outside the Sequence.");
    return Sequence<At(Positions)...>{};
  }

  template <index_t... Positions>
  WAVEKIT_HOST_DEVICE static constexpr auto Extract(Number<Positions>...) {
    return Extract(Sequence<Positions...>{});
  }

  template <index_t Position, index_t Value>
  WAVEKIT_HOST_DEVICE static constexpr auto Modify(Number<Position>, Number<Value>) {
    static_assert(0 <= Position && Position < kSize, "The position is outside the Sequence.");
    return Replace<Position, Value>(detail::Indices<kSize>{});
  }

  // F is a constexpr function object without state.
  template <class F>
  WAVEKIT_HOST_DEVICE static constexpr typename detail::TransformedSequence<F, Is...>::type
  Transform(F) {
    return {};
  }

  // Element i of the result is element new2old[i] of this.
  template <class Map>
  WAVEKIT_HOST_DEVICE static constexpr auto ReorderGivenNew2Old(Map new2old) {
    static_assert(Map::kSize == kSize && is_valid_sequence_map<Map>::value,
                  "The order must list each position of the Sequence once.");
    return Extract(new2old);
  }

  // Element i of this is element old2new[i] of the result.
  template <class Map>
  WAVEKIT_HOST_DEVICE static constexpr auto ReorderGivenOld2New(Map) {
    return ReorderGivenNew2Old(typename sequence_map_inverse<Map>::type{});
  }

 private:
  template <index_t First, index_t Step, index_t... Js>
  WAVEKIT_HOST_DEVICE static constexpr auto Stride(Sequence<Js...>) {
    return Sequence<At(First + (Step * Js))...>{};
  }

  template <index_t Position, index_t Value, index_t... Js>
  WAVEKIT_HOST_DEVICE static constexpr auto Replace(Sequence<Js...>) {
    return Sequence<(Js == Position ? Value : Is)...>{};
  }
};

template <index_t... Xs, index_t... Ys>
WAVEKIT_HOST_DEVICE constexpr bool operator==(Sequence<Xs...>, Sequence<Ys...>) {
  return std::is_same_v<Sequence<Xs...>, Sequence<Ys...>>;
}

// Element by element, between two sequences or a sequence and a Number.
#define WAVEKIT_SEQUENCE_OPERATOR(op)                                                \
  template <index_t... Xs, index_t... Ys>                                            \
  WAVEKIT_HOST_DEVICE constexpr auto operator op(Sequence<Xs...>, Sequence<Ys...>) { \
    static_assert(sizeof...(Xs) == sizeof...(Ys), "The sequences differ in size.");  \
    return Sequence<(Xs op Ys)...>{};                                                \
  }                                                                                  \
  template <index_t... Xs, index_t Y>                                                \
  WAVEKIT_HOST_DEVICE constexpr auto operator op(Sequence<Xs...>, Number<Y>) {       \
    return Sequence<(Xs op Y)...>{};                                                 \
  }                                                                                  \
  template <index_t X, index_t... Ys>                                                \
  WAVEKIT_HOST_DEVICE constexpr auto operator op(Number<X>, Sequence<Ys...>) {       \
    return Sequence<(X op Ys)...>{};                                                 \
  }

WAVEKIT_SEQUENCE_OPERATOR(+)
WAVEKIT_SEQUENCE_OPERATOR(-)
WAVEKIT_SEQUENCE_OPERATOR(*)
WAVEKIT_SEQUENCE_OPERATOR(/)
WAVEKIT_SEQUENCE_OPERATOR(%)
#undef WAVEKIT_SEQUENCE_OPERATOR

namespace detail {

template <index_t First, index_t Step, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr Sequence<(First + (Step * Is))...> progression(Sequence<Is...>) {
  return {};
}

// Lets a fold expression join sequences.
template <index_t... Xs>
struct Joined {
  using type = Sequence<Xs...>;

  template <index_t... Ys>
  WAVEKIT_HOST_DEVICE constexpr Joined<Xs..., Ys...> operator<<(Sequence<Ys...>) const {
    return {};
  }
};

template <class Values, class Compare, class Positions = Indices<Values::Size()>>
struct SortedPositions;

template <index_t... Values, class Compare, index_t... Is>
struct SortedPositions<Sequence<Values...>, Compare, Sequence<Is...>> {
  template <index_t Value, index_t Position>
  static constexpr index_t kRank =
      (0 + ... + (Is < Position ? !Compare{}(Value, Values) : Compare{}(Values, Value)));

  using type = Sequence<kRank<Values, Is>...>;
};

template <class F, index_t... Is>
struct GeneratedSequence {
  using type = Sequence<F{}(Number<Is>{})...>;
};

template <class F, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr auto generate_sequence_at(Sequence<Is...>) {
  if constexpr ((IntegralConstant<std::invoke_result_t<F, Number<Is>>> && ...)) {
    return Sequence<std::remove_cvref_t<std::invoke_result_t<F, Number<Is>>>::value...>{};
  } else {
    return typename GeneratedSequence<F, Is...>::type{};
  }
}

}  // namespace detail

// Begin, Begin + Step and so on, stopping short of End. Step may be negative.
template <index_t Begin, index_t End, index_t Step>
struct arithmetic_sequence_gen {
  static_assert(Step != 0, "The step can't be zero.");
  static constexpr index_t kSize =
      math::max(0, Step > 0 ? math::integer_divide_ceil(End - Begin, Step)
                            : math::integer_divide_ceil(Begin - End, -Step));
  using type = decltype(detail::progression<Begin, Step>(detail::Indices<kSize>{}));
};

template <index_t Size, index_t Value>
struct uniform_sequence_gen {
  using type = decltype(detail::progression<Value, 0>(detail::Indices<Size>{}));
};

template <class... Sequences>
struct sequence_merge {
  using type = typename decltype((detail::Joined<>{} << ... << Sequences{}))::type;
};

template <class... Sequences>
WAVEKIT_HOST_DEVICE constexpr typename sequence_merge<Sequences...>::type merge_sequences(
    Sequences...) {
  return {};
}

// A stable sort. Element i of `type` is element sorted2unsorted_map[i] of Values.
template <class Values, class Compare = math::less<index_t>>
struct sequence_sort {
  using sorted2unsorted_map = typename sequence_map_inverse<
      typename detail::SortedPositions<std::remove_cv_t<Values>, Compare>::type>::type;
  using type = decltype(Values::Extract(sorted2unsorted_map{}));
};

WAVEKIT_CALLS_ANY_FUNCTION
template <index_t... Is, class F, index_t Init>
WAVEKIT_HOST_DEVICE constexpr index_t reduce_on_sequence(Sequence<Is...>, [[maybe_unused]] F f,
                                                         Number<Init>) {
  index_t result = Init;
  ((result = f(result, Is)), ...);
  return result;
}

// f takes a Number. It returns a Number or, if it has no state, an integer.
template <class F, index_t N>
WAVEKIT_HOST_DEVICE constexpr auto generate_sequence(F, Number<N>) {
  return detail::generate_sequence_at<F>(detail::Indices<N>{});
}

}  // namespace wavekit::inline WAVEKIT_ABI
