// What cast and its gradient share.
#pragma once

#include <type_traits>

#include "wavekit/ops/copy/copy.hpp"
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

// Whether a tensor's type shows that its elements are one run.
template <class T>
constexpr bool is_one_run() {
  using Desc = view_t<T>::descriptor_type;
  constexpr int kRank = view_t<T>::kRank;
  if constexpr (kRank == 0 || kRank == 1) {
    return true;
  } else if constexpr (kIsStridedLayout<Desc>) {
    return false;
  } else if constexpr (Desc::IsKnownAtCompileTime() && Desc::IsStrided()) {
    return to_strided_layout(Desc{}).IsPacked();
  } else {
    return false;
  }
}

template <class X, class Y>
inline constexpr Tiles kTilesForCast =
    is_one_run<X>() && is_one_run<Y>() ? Tiles::kNever : Tiles::kWhereNeeded;

template <Tiles Use, Source X, Sink Y>
void cast_between(Context& ctx, const char* operation, const Input<X>& x, const TensorInfo& y,
                  const Y& sink, CopyTuning tuning) {
  require_same_shape(operation, y, x);
  require_disjoint_or_in_place(operation, y, x);
  require_reachable(ctx, operation, x, y);
  // A tile also reads its neighbours' elements, which they may be writing.
  if (are_same_elements(x, y)) tuning.tile_bytes = 0;
  copy_elements<Use>(ctx, make_map_problem({&y.layout, &x.layout}), x.source, sink, tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
