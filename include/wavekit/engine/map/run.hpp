// Element-wise operations on any number of sources and one sink, of any rank and strides:
//
//   map_elements(ctx, make_map_problem({&y.layout, &a.layout, &b.layout}), EachElement{Add{}},
//                y.sink, a.source, b.source);
//
// The functor is called as `functor(Number<N>{}, vectors...)`, with a Vector of N values from each
// source, and returns a Vector of N results. It sees the tensors' own elements only.
#pragma once

#include <cstddef>
#include <utility>

#include "wavekit/engine/grid.hpp"
#include "wavekit/engine/map/kernel.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Adapts `result = functor(values...)`, which takes one value of each source in its compute type.
template <class Functor>
struct EachElement {
  template <index_t N, class... Values>
  WAVEKIT_DEVICE auto operator()(Number<N> /*width*/, const Vector<Values, N>&... values) const {
    return Apply<N>(type_convert<compute_type_t<Values>>(values)...);
  }

  template <index_t N, class... Vectors>
  WAVEKIT_DEVICE auto Apply(const Vectors&... vectors) const {
    Vector<decltype(functor(vectors[0]...)), N> results{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) results.Set(i, functor(vectors[i]...));
    return results;
  }

  Functor functor;
};

template <class Functor>
EachElement(Functor) -> EachElement<Functor>;

// The widest element sets the length of the vectors. Structs don't count.
template <Sink Y, Source... Xs>
inline constexpr int kMapWidth = math::min(
    kVectorWidth<Y>, (Element<typename Xs::stored_type> ? kVectorWidth<Xs> : kVectorBytes)...);

template <int N, int Items, int... Is>
MapKernel<N, Items, (Is + 1)...> map_kernel_for(std::integer_sequence<int, Is...> /*sources*/);

template <class Rows, class Functor, Sink Y, Source... Xs>
void launch_map(Context& ctx, const Rows& rows, const Functor& functor, const Y& y,
                const Xs&... xs) {
  // A thread takes two items unless one gives it a full vector to wait for.
  constexpr int kWidth = kMapWidth<Y, Xs...>;
  constexpr int kItems = ((kVectorWidth<Xs> == kWidth) || ...) ? 1 : 2;
  using Kernel =
      decltype(map_kernel_for<kWidth, kItems>(std::make_integer_sequence<int, sizeof...(Xs)>{}));
  constexpr long_index_t kPerBlock = Kernel::kMaxThreads * kItems;
  launch_blocks(ctx, Kernel{},
                {.grid = math::integer_divide_ceil(rows.ItemCount(), kPerBlock),
                 .block = Kernel::kMaxThreads,
                 .early_start = true},
                rows, functor, y, xs...);
}

// The sink may be the same elements as a source.
template <class Functor, Sink Y, Source... Xs>
void map_elements(Context& ctx, const MapProblem<1 + sizeof...(Xs)>& problem,
                  const Functor& functor, const Y& y, const Xs&... xs) {
  if (problem.dimensions.Count() == 0) return;
  const MapRows<1 + sizeof...(Xs)> rows(problem, {{y.Origin(), xs.Origin()...}},
                                        kMapWidth<Y, Xs...>);
  launch_map(ctx, rows, functor, y, xs...);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
