// A source times the sign of a softmax's scale: -1, 0 or 1.
#pragma once

#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The sign decides the order. The magnitude comes later, where it can't make ties.
template <Source Inner>
struct SignedSource : Inner {
  using Value = Inner::value_type;

  template <int N>
  WAVEKIT_DEVICE Vector<Value, N> Decode(const Vector<typename Inner::stored_type, N>& stored,
                                         long_index_t address) const {
    const Vector<Value, N> values = Inner::Decode(stored, address);
    if (sign > 0) return values;
    using Real = compute_type_t<Value>;
    return type_convert<Value>(type_convert<Real>(values) * Vector<Real, N>::Filled(sign), false);
  }

  int sign;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
