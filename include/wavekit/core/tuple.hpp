// A tuple for host and device code, in which constants take no space.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

template <class T>
concept Stateless =
    std::is_empty_v<T> && std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;

template <index_t I, class T, bool = Stateless<T>>
struct TupleSlot {
  T value{};

  constexpr TupleSlot() = default;
  WAVEKIT_CALLS_ANY_FUNCTION
  WAVEKIT_HOST_DEVICE constexpr explicit TupleSlot(const T& initial) : value(initial) {}
  WAVEKIT_HOST_DEVICE constexpr const T& Get() const { return value; }
  WAVEKIT_HOST_DEVICE constexpr T& Get() { return value; }
};

template <index_t I, class T>
struct TupleSlot<I, T, true> {
  constexpr TupleSlot() = default;
  WAVEKIT_HOST_DEVICE constexpr explicit TupleSlot(const T&) {}
  WAVEKIT_CALLS_ANY_FUNCTION
  WAVEKIT_HOST_DEVICE constexpr T Get() const { return T{}; }
};

// Assignment goes through to the variable.
template <index_t I, class T>
struct TupleSlot<I, T&, false> {
  T* target;

  WAVEKIT_HOST_DEVICE constexpr explicit TupleSlot(T& variable) : target(&variable) {}
  constexpr TupleSlot(const TupleSlot&) = default;
  WAVEKIT_HOST_DEVICE constexpr TupleSlot& operator=(const TupleSlot& other) {
    if (this != &other) *target = *other.target;
    return *this;
  }
  WAVEKIT_HOST_DEVICE constexpr T& Get() const { return *target; }
};

template <index_t I, class T, bool IsStateless>
WAVEKIT_HOST_DEVICE constexpr decltype(auto) get_slot(const TupleSlot<I, T, IsStateless>& slot) {
  return slot.Get();
}

template <index_t I, class T, bool IsStateless>
WAVEKIT_HOST_DEVICE constexpr decltype(auto) get_slot(TupleSlot<I, T, IsStateless>& slot) {
  return slot.Get();
}

template <class Positions, class... Ts>
struct TupleSlots;

template <index_t... Is, class... Ts>
struct TupleSlots<Sequence<Is...>, Ts...> : TupleSlot<Is, Ts>... {
  constexpr TupleSlots() = default;
  template <index_t N = sizeof...(Ts)>
    requires(N > 0)
  WAVEKIT_HOST_DEVICE constexpr explicit TupleSlots(const Ts&... values)
      : TupleSlot<Is, Ts>(values)... {}

  template <class Other>
  WAVEKIT_HOST_DEVICE constexpr void Assign([[maybe_unused]] const Other& other) {
    ((get_slot<Is>(*this) = other[Number<Is>{}]), ...);
  }

  template <class Other>
  WAVEKIT_HOST_DEVICE constexpr bool Equals([[maybe_unused]] const Other& other) const {
    return ((get_slot<Is>(*this) == other[Number<Is>{}]) && ...);
  }
};

}  // namespace detail

// Elements without state aren't stored, and are returned by value.
template <class... Ts>
struct Tuple : detail::TupleSlots<detail::Indices<sizeof...(Ts)>, Ts...> {
  constexpr Tuple() = default;
  // A template, so that in Tuple<> it isn't a second default constructor.
  template <index_t N = sizeof...(Ts)>
    requires(N > 0)
  WAVEKIT_HOST_DEVICE constexpr explicit(N == 1) Tuple(const Ts&... values)
      : detail::TupleSlots<detail::Indices<sizeof...(Ts)>, Ts...>(values...) {}

  WAVEKIT_HOST_DEVICE static constexpr index_t Size() { return sizeof...(Ts); }
  WAVEKIT_HOST_DEVICE static constexpr bool IsKnownAtCompileTime() {
    return (KnownAtCompileTime<Ts> && ...);
  }

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) At(Number<I>) const {
    static_assert(0 <= I && I < Size(), "The position is outside the Tuple.");
    return detail::get_slot<I>(*this);
  }

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) At(Number<I>) {
    static_assert(0 <= I && I < Size(), "The position is outside the Tuple.");
    return detail::get_slot<I>(*this);
  }

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) operator[](Number<I> i) const {
    return At(i);
  }

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) operator()(Number<I> i) {
    return At(i);
  }

  // For structured bindings.
  template <std::size_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) get() const {
    return At(Number<I>{});
  }

  template <std::size_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) get() {
    return At(Number<I>{});
  }

  template <class Other>
    requires(Other::Size() == sizeof...(Ts))
  WAVEKIT_HOST_DEVICE constexpr Tuple& operator=(const Other& other) {
    this->Assign(other);
    return *this;
  }

  template <class... Us>
    requires(sizeof...(Us) == sizeof...(Ts))
  WAVEKIT_HOST_DEVICE constexpr bool operator==(const Tuple<Us...>& other) const {
    return this->Equals(other);
  }
};

template <class... Ts>
WAVEKIT_HOST_DEVICE constexpr Tuple<Ts...> make_tuple(Ts... values) {
  return Tuple<Ts...>(values...);
}

template <class... Ts>
WAVEKIT_HOST_DEVICE constexpr Tuple<Ts&...> tie(Ts&... variables) {
  return Tuple<Ts&...>(variables...);
}

// A Tuple, Sequence or Array.
template <class T>
concept Container = requires { Number<T::Size()>{}; };

namespace detail {

WAVEKIT_CALLS_ANY_FUNCTION
template <class F, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr auto generate_tuple_at([[maybe_unused]] F& f, Sequence<Is...>) {
  return Tuple<std::remove_cvref_t<decltype(f(Number<Is>{}))>...>{f(Number<Is>{})...};
}

WAVEKIT_CALLS_ANY_FUNCTION
template <class F, class C, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr decltype(auto) unpack_at(F& f, [[maybe_unused]] const C& container,
                                                       Sequence<Is...>) {
  return f(container[Number<Is>{}]...);
}

}  // namespace detail

// The tuple of f(Number<0>) to f(Number<N - 1>), called in that order.
template <class F, index_t N>
WAVEKIT_HOST_DEVICE constexpr auto generate_tuple(F&& f, Number<N>) {
  return detail::generate_tuple_at(f, detail::Indices<N>{});
}

// Calls f with the elements as its arguments.
template <class F, Container C>
WAVEKIT_HOST_DEVICE constexpr decltype(auto) unpack(F&& f, const C& container) {
  return detail::unpack_at(f, container, detail::Indices<C::Size()>{});
}

// Element by element, with any container of the same size. Constants stay constants.
#define WAVEKIT_TUPLE_OPERATOR(op)                                                             \
  template <class... Ts, Container C>                                                          \
  WAVEKIT_HOST_DEVICE constexpr auto operator op(const Tuple<Ts...>& x, const C& y) {          \
    static_assert(C::Size() == sizeof...(Ts), "The containers differ in size.");               \
    return generate_tuple([&](auto i) { return x[i] op y[i]; }, Number<sizeof...(Ts)>{});      \
  }                                                                                            \
  template <class... Ts, Container C>                                                          \
  WAVEKIT_HOST_DEVICE constexpr Tuple<Ts...>& operator op## = (Tuple<Ts...> & x, const C& y) { \
    return x = x op y;                                                                         \
  }

WAVEKIT_TUPLE_OPERATOR(+)
WAVEKIT_TUPLE_OPERATOR(-)
WAVEKIT_TUPLE_OPERATOR(*)
#undef WAVEKIT_TUPLE_OPERATOR

template <class... Ts, Integer Factor>
WAVEKIT_HOST_DEVICE constexpr auto operator*(const Tuple<Ts...>& x, Factor factor) {
  return generate_tuple([&](auto i) { return x[i] * factor; }, Number<sizeof...(Ts)>{});
}

template <Integer Factor, class... Ts>
WAVEKIT_HOST_DEVICE constexpr auto operator*(Factor factor, const Tuple<Ts...>& x) {
  return x * factor;
}

}  // namespace wavekit::inline WAVEKIT_ABI

template <class... Ts>
struct std::tuple_size<wavekit::Tuple<Ts...>> : std::integral_constant<std::size_t, sizeof...(Ts)> {
};

template <std::size_t I, class... Ts>
struct std::tuple_element<I, wavekit::Tuple<Ts...>> {
  using type =
      std::remove_reference_t<decltype(std::declval<wavekit::Tuple<Ts...>&>().template get<I>())>;
};
