// The gradients of softmax and log-softmax as an operation of the row engine. Its inputs are y and
// dy.
#pragma once

#include "wavekit/numeric/wide_factor.hpp"
#include "wavekit/ops/softmax/forward.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T, bool AnyScale = true>
struct SoftmaxBackward : row_engine::PlainRows {
  static constexpr int kInputs = 2;
  using Real = T;
  using Statistic = T;  // the sum of y * dy, or for log-softmax of dy
  using Factors = T;

  WAVEKIT_DEVICE static T Empty() { return Plus::GetIdentityValue<T>(); }

  template <class X, int N>
  WAVEKIT_DEVICE void Raise(T& /*base*/, Vector<X, N> /*ys*/) const {}

  WAVEKIT_DEVICE T Term(T /*base*/, Array<T, 2> inputs) const {
    return ieee::multiply(kind == SoftmaxKind::kLog ? T{1} : inputs[0], inputs[1]);
  }

  WAVEKIT_DEVICE void Add(T& total, T part) const { Plus{}(total, part); }
  WAVEKIT_DEVICE void Merge(T& total, T part) const { Add(total, part); }
  WAVEKIT_DEVICE T Finish(Row /*row*/, T total) const { return total; }

  WAVEKIT_DEVICE T Map(T total, Array<T, 2> inputs) const {
    const T y = inputs[0];
    const T dy = inputs[1];
    if (kind == SoftmaxKind::kLog) {
      const T probability = exponential(ieee::multiply(y, static_cast<T>(kExponentUnit<T>)));
      return Scaled(ieee::subtract(dy, ieee::multiply(probability, total)));
    }
    return Scaled(ieee::multiply(y, ieee::subtract(dy, total)));
  }

  WAVEKIT_DEVICE T Scaled(T x) const {
    return AnyScale ? scale.Times(x) : ieee::multiply(x, scale.Rounded());
  }

  bool IsExtreme() const { return !scale.FitsType(); }
  SoftmaxBackward<T, false> Usual() const { return {{}, scale, kind}; }

  WideFactor<T> scale;
  SoftmaxKind kind;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
