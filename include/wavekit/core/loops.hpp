// Loops that are unrolled at compile time, so that the body gets its index as a type.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

// These expand into an initialiser, because compilers limit a fold expression's length.
WAVEKIT_CALLS_ANY_FUNCTION
template <class F, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr void call_with_each([[maybe_unused]] F& f, Sequence<Is...>) {
  [[maybe_unused]] const bool calls[] = {true, (static_cast<void>(f(Number<Is>{})), true)...};
}

WAVEKIT_CALLS_ANY_FUNCTION
template <class Nest, class F, index_t... Is>
WAVEKIT_HOST_DEVICE constexpr void call_with_each_index([[maybe_unused]] F& f, Sequence<Is...>) {
  [[maybe_unused]] const bool calls[] = {
      true, (static_cast<void>(f(typename Nest::template Index<Is>{})), true)...};
}

template <class Lengths, class Order, class Dimensions = Indices<Lengths::Size()>>
struct LoopNest;

template <class Lengths, class Order, index_t... Ds>
struct LoopNest<Lengths, Order, Sequence<Ds...>> {
  static constexpr index_t kIterations = (1 * ... * Lengths::At(Ds));

  WAVEKIT_HOST_DEVICE static constexpr index_t IndexOn(index_t dimension, index_t iteration) {
    for (index_t faster = Order::Find(dimension) + 1; faster < Order::kSize; ++faster) {
      iteration /= Lengths::At(Order::At(faster));
    }
    return iteration % Lengths::At(dimension);
  }

  template <index_t Iteration>
  using Index = Sequence<IndexOn(Ds, Iteration)...>;
};

}  // namespace detail

// Calls f(Number<Begin>{}), f(Number<Begin + Step>{}) and so on, stopping short of End.
template <index_t Begin, index_t End, index_t Step = 1>
struct static_for {
  template <class F>
  WAVEKIT_HOST_DEVICE constexpr void operator()(F&& f) const {
    detail::call_with_each(f, typename arithmetic_sequence_gen<Begin, End, Step>::type{});
  }
};

// Calls f with each index below Lengths, as a Sequence. Order lists the slowest dimension first.
template <class Lengths, class Order = detail::Indices<Lengths::Size()>>
struct static_ford {
  static_assert(Order::kSize == Lengths::kSize && is_valid_sequence_map<Order>::value,
                "The order must list each dimension once.");

  template <class F>
  WAVEKIT_HOST_DEVICE constexpr void operator()(F&& f) const {
    using Nest = detail::LoopNest<Lengths, Order>;
    detail::call_with_each_index<Nest>(f, detail::Indices<Nest::kIterations>{});
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI
