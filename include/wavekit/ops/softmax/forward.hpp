// Softmax and log-softmax as an operation of the row engine.
#pragma once

#include "wavekit/collective/softmax.hpp"
#include "wavekit/ops/common/real_option.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/ops/softmax/options.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class SoftmaxKind : bool { kPlain, kLog };

template <class T, bool AnyScale = true>
struct SoftmaxForward : row_engine::PlainRows {
  static constexpr int kInputs = 1;
  using Real = T;
  using Statistic = SoftmaxState<T>;

  struct Factors {
    T max;
    T factor;
    T term;
  };

  WAVEKIT_DEVICE static Statistic Empty() { return Statistic::Empty(); }

  template <class X, int N>
  WAVEKIT_DEVICE void Raise(Statistic& base, Vector<X, N> xs) const {
    base.max = softmax.MaxKey(base.max, xs);
  }

  WAVEKIT_DEVICE Statistic Term(Statistic base, Array<T, 1> x) const {
    return {base.max, softmax.Weight(x[0], base.max)};
  }

  WAVEKIT_DEVICE void Add(Statistic& total, Statistic part) const { Plus{}(total.sum, part.sum); }
  WAVEKIT_DEVICE void Merge(Statistic& total, Statistic part) const { softmax(total, part); }

  WAVEKIT_DEVICE Factors Finish(Row /*row*/, Statistic total) const {
    if (kind == SoftmaxKind::kLog)
      return {total.max, alpha, ieee::multiply(alpha, -logarithm(total.sum))};
    return {total.max, ieee::multiply(alpha, reciprocal(total.sum)), 0};
  }

  // The two kinds differ by one conditional instruction.
  WAVEKIT_DEVICE T Map(Factors factors, Array<T, 1> x) const {
    const bool log = kind == SoftmaxKind::kLog;
    const T exponent =
        ieee::multiply(softmax.Distance(x[0], factors.max), log ? softmax.Slope() : softmax.Rate());
    return ieee::add(ieee::multiply(log ? exponent : exponential(exponent), factors.factor),
                     factors.term);
  }

  bool IsExtreme() const { return SoftmaxOperator<T>::IsHuge(scale); }
  SoftmaxForward<T, false> Usual() const {
    return {{}, SoftmaxOperator<T, false>{scale}, alpha, kind, scale};
  }

  SoftmaxOperator<T, AnyScale> softmax;
  T alpha;
  SoftmaxKind kind;
  double scale;
};

template <class T>
SoftmaxForward<T> make_softmax_forward(const char* operation, SoftmaxKind kind,
                                       const SoftmaxOptions& options) {
  const double scale = checked_real(operation, "scale", options.scale);
  return {{},
          SoftmaxOperator<T>{scale},
          checked_real<T>(operation, "alpha", options.alpha),
          kind,
          scale};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
