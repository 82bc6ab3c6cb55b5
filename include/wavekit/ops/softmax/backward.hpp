// The gradients of softmax and log-softmax as a row operation. Its inputs are y and dy.
#pragma once

#include "wavekit/numeric/wide_factor.hpp"
#include "wavekit/ops/softmax/forward.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T, bool AnyScale = true>
struct SoftmaxBackward {
  using Real = T;
  using State = T;  // the sum of y * dy, or for log-softmax of dy
  static constexpr bool kIsCommutative = true;

  WAVEKIT_DEVICE static T Empty() { return Plus::GetIdentityValue<T>(); }

  template <int N>
  WAVEKIT_DEVICE void AddVector(T& sum, Vector<T, N> ys, Vector<T, N> dys) const {
    Plus{}(sum, pairwise_sum<N>([&](int i) {
             return ieee::multiply(kind == SoftmaxKind::kLog ? T{1} : ys[i], dys[i]);
           }));
  }

  WAVEKIT_DEVICE void Merge(T& sum, T other) const { Plus{}(sum, other); }

  WAVEKIT_DEVICE void Map(T sum, T y, T dy, T& dx) const {
    if (kind == SoftmaxKind::kLog) {
      const T probability = exponential(ieee::multiply(y, static_cast<T>(kExponentUnit<T>)));
      dx = Scaled(ieee::subtract(dy, ieee::multiply(probability, sum)));
    } else {
      dx = Scaled(ieee::multiply(y, ieee::subtract(dy, sum)));
    }
  }

  WAVEKIT_DEVICE T Scaled(T x) const {
    return AnyScale ? scale.Times(x) : ieee::multiply(x, scale.Rounded());
  }

  bool IsExtreme() const { return !scale.FitsType(); }
  SoftmaxBackward<T, false> Usual() const { return {scale, kind}; }

  WideFactor<T> scale;
  SoftmaxKind kind;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
