// What cast and its gradient share.
#pragma once

#include <type_traits>

#include "wavekit/ops/copy/static_copy.hpp"
#include "wavekit/tensor/plain_strides.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Sink Inner>
struct SaturatingSink : Inner {
  template <class Result, int N>
  WAVEKIT_DEVICE Vector<typename Inner::stored_type, N> Encode(const Vector<Result, N>& results,
                                                               long_index_t address) const {
    // A constant on each branch lets a conversion be the hardware's alone.
    return saturate ? Inner::Encode(results, address, true)
                    : Inner::Encode(results, address, false);
  }

  bool saturate;
};

// Only conversions to the 8-bit floats carry the flag.
template <Source X, Sink Y>
auto with_saturation(const Y& sink, [[maybe_unused]] bool saturate) {
  using Stored = Y::stored_type;
  if constexpr (SmallFloat<Stored> && sizeof(Stored) == 1 && !kMovesAsWords<X, Y>) {
    return SaturatingSink<Y>{sink, saturate};
  } else {
    return sink;
  }
}

// A tensor of rank 0 or 1 is one row, which needs no tiles.
template <class X>
inline constexpr Tiles kTilesForCast =
    0 <= view_t<X>::kRank && view_t<X>::kRank <= 1 ? Tiles::kNever : Tiles::kWhereNeeded;

// Whether a static cast's tensors are each one row. It then needs no tiles, and so
// can work in place.
template <class Shape, Source X, Sink Y>
constexpr bool is_static_map() {
  using ByOffset = Sequence<X::kIsDirect, Y::kIsDirect>;
  if constexpr (has_static_copy<Shape, false, ByOffset>()) {
    return StaticCopy<Shape, false, ByOffset>::With(kManyElements).dimensions.Rank() <= 1;
  }
  return false;
}

template <class Policy, class From, class To, Source X, Sink Y>
void cast_between(Context& ctx, const char* operation, const Input<X>& x, const TensorInfo& y,
                  const Y& sink) {
  CopyTuning tuning = copy_tuning<Policy>();
  require_same_shape(operation, y, x);
  require_disjoint_or_in_place(operation, y, x);
  require_reachable(ctx, operation, x, y);
  // A tile also reads its neighbours' elements, which they may be writing.
  if (are_same_elements(x, y)) tuning.tile_bytes = 0;
  using Shape = shape_t<EveryAxis, From, To>;
  copy_shaped<std::conditional_t<is_static_map<Shape, X, Y>(), Shape, DynamicShape>, Policy, false,
              kTilesForCast<const From>>(ctx, make_map_problem({&y.layout, &x.layout}), x.source,
                                         sink, tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
