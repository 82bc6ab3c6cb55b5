// Softmax and log-softmax as a row operation.
#pragma once

#include "wavekit/collective/softmax.hpp"
#include "wavekit/ops/softmax/options.hpp"
#include "wavekit/problem/real_option.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class SoftmaxKind : bool { kPlain, kLog };

// Online softmax: a thread finds the maximum of its own elements and sums their exponentials
// relative to that. Merging two states rescales the sum of the one with the lower maximum.
template <class T, bool AnyScale = true>
struct SoftmaxForward {
  using Real = T;
  using State = SoftmaxState<T>;
  static constexpr bool kIsCommutative = true;

  // y = factor * f(x - max) + term, where f is the exponential or, for log-softmax, a scaling.
  struct RowConstants {
    T max;
    T factor;
    T term;
  };

  WAVEKIT_DEVICE static State Empty() { return State::Empty(); }

  template <class X, int N>
  WAVEKIT_DEVICE void MaxPass(State& state, Vector<X, N> xs) const {
    state.max = softmax.MaxKey(state.max, xs);
  }

  template <int N>
  WAVEKIT_DEVICE void AddVector(State& state, Vector<T, N> xs) const {
    Plus{}(state.sum, pairwise_sum<N>([&](int i) { return softmax.Weight(xs[i], state.max); }));
  }

  WAVEKIT_DEVICE void Merge(State& state, State other) const { softmax(state, other); }

  template <class Reduce>
  WAVEKIT_DEVICE void MergeLanes(State& state, const Reduce& reduce) const {
    softmax.MergeLanes(state, reduce);
  }

  WAVEKIT_DEVICE RowConstants Finish(State row) const {
    if (kind == SoftmaxKind::kLog)
      return {row.max, alpha, ieee::multiply(alpha, -logarithm(row.sum))};
    return {row.max, ieee::multiply(alpha, reciprocal(row.sum)), 0};
  }

  // The two kinds differ by one conditional instruction.
  WAVEKIT_DEVICE void Map(RowConstants row, T x, T& y) const {
    const bool log = kind == SoftmaxKind::kLog;
    const T exponent =
        ieee::multiply(softmax.Distance(x, row.max), log ? softmax.Slope() : softmax.Rate());
    y = ieee::add(ieee::multiply(log ? exponent : exponential(exponent), row.factor), row.term);
  }

  bool IsExtreme() const { return softmax.HasHugeScale(); }
  SoftmaxForward<T, false> Usual() const { return {softmax.WithoutHugeScales(), alpha, kind}; }

  SoftmaxOperator<T, AnyScale> softmax;
  T alpha;
  SoftmaxKind kind;
};

template <class T>
SoftmaxForward<T> make_softmax_forward(const char* operation, SoftmaxKind kind,
                                       const SoftmaxOptions& options) {
  return {SoftmaxOperator<T>{checked_real(operation, "scale", options.scale)},
          checked_real<T>(operation, "alpha", options.alpha), kind};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
