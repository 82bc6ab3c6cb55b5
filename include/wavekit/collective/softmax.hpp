// The running maximum and sum from which a softmax is normalised. The states of any parts of a row
// merge into the state of the whole: across lanes, blocks, launches or devices.
#pragma once

#include <cmath>
#include <type_traits>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/numeric/packed.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// e to the power x / kExponentUnit<T>: each type has the base that is cheapest for it.
template <class T>
inline constexpr double kExponentUnit = std::is_same_v<T, float> ? 1.4426950408889634 : 1;

WAVEKIT_DEVICE float exponential(float x) { return platform::fast_exp2(x); }
WAVEKIT_DEVICE double exponential(double x) { return ::exp(x); }
WAVEKIT_DEVICE float reciprocal(float x) { return platform::fast_reciprocal(x); }
WAVEKIT_DEVICE double reciprocal(double x) { return 1 / x; }
WAVEKIT_DEVICE float logarithm(float x) { return ::logf(x); }
WAVEKIT_DEVICE double logarithm(double x) { return ::log(x); }

}  // namespace detail

// T is float or double. Only the SoftmaxOperator that made a state can interpret it.
template <class T>
struct alignas(2 * sizeof(T)) SoftmaxState {
  // The maximum is never -inf, so that subtracting it from -inf gives -inf.
  WAVEKIT_HOST_DEVICE static constexpr SoftmaxState Empty() {
    return {NumericLimits<T>::Lowest(), 0};
  }

  T max;  // the greatest Key
  T sum;  // of the Weights: 0 if every element was -inf, and NaN after a NaN or +inf
};

// The arithmetic of softmax(scale * x), and the operator that merges states.
template <class T>
class SoftmaxOperator {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "Softmax computes in float or double.");

 public:
  using State = SoftmaxState<T>;

  // Only an exact factor of the scale comes before the subtraction of the maximum: its sign, and
  // a half where that keeps a difference from overflowing. So large inputs lose no accuracy.
  WAVEKIT_HOST_DEVICE constexpr explicit SoftmaxOperator(double scale = 1) {
    if (scale == 0) return;
    const double unit = (scale < 0 ? -1 : 1) * (-1 < scale && scale < 1 ? 0.5 : 1);
    unit_ = static_cast<T>(unit);
    slope_ = Clamped(scale / unit);
    rate_ = Clamped(scale / unit * detail::kExponentUnit<T>);
  }

  // Rises with scale * x.
  WAVEKIT_DEVICE T Key(T x) const { return x * unit_; }

  // From a difference of keys to one of natural logarithms, and to an argument for `exponential`.
  WAVEKIT_DEVICE T Slope() const { return slope_; }
  WAVEKIT_DEVICE T Rate() const { return rate_; }

  // The greatest of `max` and the keys of some values. It passes over NaN.
  template <class X, int N>
  WAVEKIT_DEVICE T MaxKey(T max, Vector<X, N> values) const {
    using detail::Extreme;
    constexpr auto kRule = detail::NanRule::kNumberWins;
    const T best = unit_ < 0 ? detail::extreme_within<Extreme::kMin, kRule>(values)
                             : detail::extreme_within<Extreme::kMax, kRule>(values);
    return detail::extreme<Extreme::kMax, kRule>(max, Key(best));
  }

  // An element's share of the sum, and the logarithm of that.
  WAVEKIT_DEVICE T Weight(T x, T max) const { return detail::exponential((Key(x) - max) * rate_); }
  WAVEKIT_DEVICE T LogWeight(T x, T max) const { return (Key(x) - max) * slope_; }

  // The same state, with a maximum that is no lower.
  WAVEKIT_DEVICE State Raised(const State& state, T max) const {
    return {max, state.sum * detail::exponential((state.max - max) * rate_)};
  }

  // Adds elements to a state. Rounding builds up over hundreds of calls: merge shorter runs.
  template <class X, int N>
  WAVEKIT_DEVICE void Include(State& state, Vector<X, N> values) const {
    state = Raised(state, MaxKey(state.max, values));
    const Vector<T, N> xs = type_convert<T>(values);
    state.sum += detail::pairwise_sum<N>([&](int i) { return Weight(xs[i], state.max); });
  }

  // Merges. Swapping the two gives the same bits.
  WAVEKIT_DEVICE void operator()(State& state, State other) const {
    const bool rises = other.max > state.max;
    const State high = rises ? other : state;
    const State low = rises ? state : other;
    state = Raised(low, high.max);
    state.sum += high.sum;
  }

  // From the state of a whole row.
  WAVEKIT_DEVICE T Probability(T x, const State& row) const { return Weight(x, row.max) / row.sum; }
  WAVEKIT_DEVICE T LogProbability(T x, const State& row) const {
    return LogWeight(x, row.max) - detail::logarithm(row.sum);
  }

 private:
  // Neither 0 nor infinite, which would turn -inf or the maximum into NaN.
  WAVEKIT_HOST_DEVICE static constexpr T Clamped(double factor) {
    return static_cast<T>(math::min(math::max(factor, double{NumericLimits<T>::Min()}),
                                    double{NumericLimits<T>::Max()}));
  }

  T unit_ = 0;
  T slope_ = 1;
  T rate_ = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI
