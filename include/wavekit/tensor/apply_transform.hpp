// Calls a user's `functor(y, x)` or `functor(y, x, index)` on a vector, and finds the type of y.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/core/multi_index.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The added operator is the better match for its object, and a worse one only beside an operator
// that takes y as `Y&`. So a call picks it just if the functor has none of those.
template <class Functor, class Y, class... Inputs>
struct WithRival : Functor {
  using Functor::operator();
  WAVEKIT_DEVICE WithRival* operator()(const Y& /*y*/, const Inputs&... /*xs*/) { return this; }
};

// nvcc settles an ambiguous call by the worst conversions. A derived object makes those equal.
template <class Base>
struct DerivedFrom : Base {};

// Whether `functor(y, inputs...)` can set y. One that takes y by value or as const would compile
// and have no effect.
// Not std::is_invocable, which under HIP doesn't see a call operator that is for the device only.
template <class Functor, class Y, class... Inputs>
WAVEKIT_HOST_DEVICE constexpr bool takes() {
  if constexpr (!requires(const Functor& f, Y& y, const Inputs&... xs) { f(y, xs...); }) {
    return false;
  } else if constexpr (!requires(const Functor& f, const Inputs&... xs) { f(Y{}, xs...); }) {
    return true;
  } else if constexpr (std::is_class_v<Functor> && !std::is_final_v<Functor>) {
    // It takes a temporary too, but that may be by a forwarding reference or another overload.
    using Both = WithRival<Functor, Y, Inputs...>;
    return !requires(DerivedFrom<Both>& f, Both* picked, Y& y, const Inputs&... xs) {
      picked = f(y, xs...);
    };
  } else {
    return false;
  }
}

template <class Functor, class Y, class X>
inline constexpr bool kMapsValues = takes<Functor, Y, X>();

template <class Functor, class Y, class X, int Rank>
inline constexpr bool kMapsIndexedValues =
    Rank != kDynamicRank && takes<Functor, Y, X, MultiIndex<(Rank > 0 ? Rank : 0)>>();

// The first candidate that the functor takes as y. Only a template takes more than one.
template <class Functor, class X, int Rank, class Y, class... Others>
constexpr auto first_accepted() {
  if constexpr (kMapsValues<Functor, Y, X> || kMapsIndexedValues<Functor, Y, X, Rank>) {
    return std::type_identity<Y>{};
  } else {
    static_assert(sizeof...(Others) > 0,
                  "A transform needs a const operator()(Y& y, X x) or (Y& y, X x, const "
                  "MultiIndex<Rank>& index), on a view whose rank is known at compile time.");
    return first_accepted<Functor, X, Rank, Others...>();
  }
}

template <class Functor, class X, int Rank, class Preferred>
using transform_result_t =
    decltype(first_accepted<Functor, X, Rank, Preferred, float, double, half_t, bhalf_t, f8_t,
                            bf8_t, f8_fnuz_t, bf8_fnuz_t, std::int8_t, std::uint8_t, std::int16_t,
                            std::uint16_t, int, unsigned, long, unsigned long, long long,
                            unsigned long long, bool>())::type;

// `access` is the source or sink underneath, which knows the index at an address. In place of the
// address, a caller may give the index of a vector that lies along the last axis.
template <class Y, class Functor, class Access, class Stored, int N, class Where>
WAVEKIT_DEVICE Vector<Y, N> apply_transform(const Functor& functor, const Access& access,
                                            const Vector<Stored, N>& stored,
                                            [[maybe_unused]] const Where& where) {
  using X = compute_type_t<Stored>;
  const Vector<X, N> xs = type_convert<X>(stored);
  Vector<Y, N> ys{};
  const auto apply = [&](int i, const auto&... index) {
    Y y{};
    const X x = xs[i];
    functor(y, x, index...);
    ys(i) = y;
  };
  if constexpr (kMapsValues<Functor, Y, X>) {
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) apply(i);
  } else {
    const auto& order = access.Order();
    auto index = order.ShortIndexAt(where);
    constexpr int kRank = decltype(index)::Size();
    const auto narrowed = [&](int steps) {
      MultiIndex<kRank> narrow{};
      WAVEKIT_UNROLL
      for (int axis = 0; axis < kRank; ++axis) {
        narrow(axis) = static_cast<index_t>(index[axis]) + (axis == kRank - 1 ? steps : 0);
      }
      return narrow;
    };
    if (N == 1 || !std::is_integral_v<Where> ||
        (order.template RarelyCrossesRows<N>() && order.InOneRow(index, N))) {
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) apply(i, narrowed(i));
    } else {
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) {
        apply(i, narrowed(0));
        order.Advance(index);
      }
    }
  }
  return ys;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
