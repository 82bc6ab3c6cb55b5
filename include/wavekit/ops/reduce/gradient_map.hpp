// The element-wise stage of a gradient, in which values for whole rows are repeated.
//
// A repeated tensor stops axes from merging. If that leaves a short, odd innermost one, most
// elements would be written singly. So up to three axes are walked as one, and the repeated
// tensors are gathered.
#pragma once

#include <cstdint>
#include <utility>

#include "wavekit/engine/map/run.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// From a position over up to three dimensions to the address in one tensor.
struct FlatAddresses {
  constexpr FlatAddresses(Dimensions<1> dimensions, long_index_t first) : origin(first) {
    const Dimension<1> inner = dimensions.RemoveInnermost();
    const Dimension<1> middle =
        dimensions.Rank() > 1 ? dimensions.RemoveInnermost() : Dimension<1>{};
    sheet_stride = dimensions.Innermost().strides[0];
    const long_index_t sheet = inner.length * middle.length;
    // from_sheet works in 32 bits.
    constexpr long_index_t kLimit = INT32_MAX / 8;
    const long_index_t inner_step =
        math::max(magnitude(inner.strides[0]), magnitude(middle.strides[0]), 1);
    exist = dimensions.Rank() == 1 && sheet + kVectorBytes < kLimit / inner_step &&
            magnitude(sheet_stride) < kLimit / kVectorBytes;
    if (!exist) return;
    per_sheet = FastDivisor{sheet};
    Dimensions<1> near;
    for (const Dimension<1>& dimension : {Dimension<1>{2, {sheet_stride}}, middle, inner})
      near.Append(dimension);
    from_sheet = IndexMap<1, 3, int>{near};
  }

  long_index_t origin;
  long_index_t sheet_stride;
  FastDivisor per_sheet;
  IndexMap<1, 3, int> from_sheet;  // for positions up to a vector past its end
  bool exist;
};

// A source whose addresses are positions. It loads one element at a time, at any alignment.
template <Source Inner>
struct GatheredSource {
  using stored_type = Inner::value_type;
  using value_type = stored_type;
  static constexpr bool kIsDirect = false;
  static constexpr bool kIsTransformed = false;

  WAVEKIT_HOST_DEVICE std::uint32_t Origin() const { return origin; }

  template <int N>
  WAVEKIT_DEVICE Vector<value_type, N> Fetch(long_index_t position) const {
    const auto [sheet, first] = addresses.per_sheet.DivideWithRemainder(position);
    const long_index_t start = addresses.origin + sheet * addresses.sheet_stride;
    Vector<value_type, N> values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      values.Set(i, load_one(inner, start + addresses.from_sheet(static_cast<int>(first) + i)[0]));
    }
    return values;
  }

  template <int N>
  WAVEKIT_DEVICE Vector<value_type, N> Decode(const Vector<value_type, N>& values,
                                              long_index_t /*position*/) const {
    return values;
  }

  Inner inner;
  FlatAddresses addresses;
  std::uint32_t origin;  // the sink's, so that their vectors line up
};

// As map_elements. The first `Whole` sources are of the sink's shape, and the others are repeated.
template <int Whole, int K, class Functor, Sink Y, Source... Xs>
void map_gradient(Context& ctx, const MapProblem<K>& problem, const Functor& functor, const Y& y,
                  const Xs&... xs) {
  constexpr int kWidth = kMapWidth<Y, Xs...>;
  constexpr int kShortVectors = 32;
  const auto addresses_of = [&](int tensor) {
    return FlatAddresses{problem.dimensions.Of(tensor), problem.origins[tensor]};
  };
  const long_index_t length = problem.dimensions.Innermost().length;
  const auto origin = static_cast<std::uint32_t>(y.Origin() + problem.origins[0]);
  bool gathers = length < kShortVectors * kWidth && (length | origin) % kWidth != 0;
  MapProblem<K> flat;
  Dimension<K> all{problem.dimensions.Count()};
  for (int tensor = 0; gathers && tensor < K; ++tensor) {
    all.strides[tensor] = 1;
    if (tensor <= Whole) flat.origins[tensor] = problem.origins[tensor];
    gathers =
        tensor <= Whole ? problem.dimensions.IsContiguous(tensor) : addresses_of(tensor).exist;
  }
  if (!gathers) return map_elements(ctx, problem, EachElement{functor}, y, xs...);

  flat.Append(all);
  const auto flatten = [&]<int Tensor, Source X>(Number<Tensor>, const X& x) {
    if constexpr (Tensor <= Whole) {
      return x;
    } else {
      return GatheredSource<X>{x, addresses_of(Tensor), origin};
    }
  };
  [&]<int... Is>(std::integer_sequence<int, Is...>) {
    map_elements(ctx, flat, EachElement{functor}, y, flatten(Number<Is + 1>{}, xs)...);
  }(std::make_integer_sequence<int, K - 1>{});
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
