// The running maximum and sum from which a softmax is normalised. The states of any parts of a row
// merge into the state of the whole: across lanes, blocks, launches or devices.
#pragma once

#include <type_traits>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/numeric/packed.hpp"
#include "wavekit/platform/ieee_functions.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// e to the power x / kExponentUnit<T>: each type has the base that is cheapest for it.
template <class T>
inline constexpr double kExponentUnit = std::is_same_v<T, float> ? 1.4426950408889634 : 1;

WAVEKIT_DEVICE float exponential(float x) { return platform::fast_exp2(x); }
WAVEKIT_DEVICE double exponential(double x) { return ieee::exponential(x); }
WAVEKIT_DEVICE float reciprocal(float x) { return platform::fast_reciprocal(x); }
WAVEKIT_DEVICE double reciprocal(double x) { return ieee::divide(1.0, x); }
using ieee::logarithm;

// For maxima, which are never NaN.
struct GreaterNumber {
  static constexpr bool kIsCommutative = true;

  template <class T>
  WAVEKIT_DEVICE void operator()(T& greater, T other) const {
    greater = extreme<Extreme::kMax, NanRule::kNumberWins>(greater, other);
  }
};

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

// The arithmetic of softmax(scale * x), and the operator that merges states. With AnyScale = false
// it leaves out the instructions for huge scales, so the caller must rule those out with IsHuge.
template <class T, bool AnyScale = true>
class SoftmaxOperator {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "Softmax computes in float or double.");

 public:
  using State = SoftmaxState<T>;
  static constexpr bool kIsCommutative = true;

  // The scale is split in two. A signed power of two, which is exact, comes before the subtraction
  // of the maximum, so that large inputs lose no accuracy. For a scale under 1, that power keeps
  // both the difference and the rest of the scale in range.
  WAVEKIT_HOST_DEVICE constexpr explicit SoftmaxOperator(double scale = 1) {
    if (ieee::equal(scale, 0)) return;
    const bool negative = ieee::less(scale, 0);
    const double size = negative ? -scale : scale;
    const std::int64_t exponent = ScaledDouble{size}.Exponent();
    const auto unit = static_cast<double>(ScaledDouble{1, math::clamp(exponent, 1 - kBias, 0)});
    unit_ = static_cast<T>(negative ? -unit : unit);
    if (AnyScale && IsHuge(size)) boost_ = kBoost;
    SetSlope(ieee::divide(ieee::divide(size, unit), static_cast<double>(boost_)));
  }

  // Whether T can't hold the scale as a factor of `exponential`'s argument.
  WAVEKIT_HOST_DEVICE static constexpr bool IsHuge(double scale) {
    return ieee::greater(detail::absolute(scale), NumericLimits<T>::Max() / 2);
  }

  WAVEKIT_HOST_DEVICE constexpr bool HasHugeScale() const { return ieee::greater(boost_, T{1}); }

  // For one that hasn't.
  WAVEKIT_HOST_DEVICE constexpr SoftmaxOperator<T, false> WithoutHugeScales() const {
    return SoftmaxOperator<T, false>{unit_, slope_, rate_};
  }

  // A scale of 1 whose keys are halves, so that no difference of two overflows.
  WAVEKIT_HOST_DEVICE static constexpr SoftmaxOperator WithHalvedKeys() {
    SoftmaxOperator halving{0.5};
    halving.SetSlope(2);
    return halving;
  }

  // Rises with scale * x.
  WAVEKIT_DEVICE T Key(T x) const { return ieee::multiply(x, unit_); }

  // Key(x) - max. With a scale that T can't hold, part of that scale is applied here.
  WAVEKIT_DEVICE T Distance(T x, T max) const {
    if constexpr (!AnyScale) return ieee::subtract(Key(x), max);
    // A large maximum would overflow with that part. It needs none: any other key is then so far
    // below it that the rest of the scale takes their distance to -inf.
    const T boost =
        ieee::less(detail::absolute(max), NumericLimits<T>::Max() / (2 * kBoost)) ? boost_ : T{1};
    return ieee::subtract(ieee::multiply(x, ieee::multiply(unit_, boost)),
                          ieee::multiply(max, boost));
  }

  // From a Distance to a natural logarithm, and to an argument for `exponential`.
  WAVEKIT_DEVICE T Slope() const { return slope_; }
  WAVEKIT_DEVICE T Rate() const { return rate_; }

  // The greatest of `max` and the keys of some values. It passes over NaN.
  template <class X, int N>
  WAVEKIT_DEVICE T MaxKey(T max, Vector<X, N> values) const {
    using detail::Extreme;
    constexpr auto kRule = detail::NanRule::kNumberWins;
    const T best = ieee::less(unit_, 0) ? detail::extreme_within<Extreme::kMin, kRule>(values)
                                        : detail::extreme_within<Extreme::kMax, kRule>(values);
    return detail::extreme<Extreme::kMax, kRule>(max, Key(best));
  }

  // An element's share of the sum, and the logarithm of that.
  WAVEKIT_DEVICE T Weight(T x, T max) const {
    return detail::exponential(ieee::multiply(Distance(x, max), rate_));
  }
  WAVEKIT_DEVICE T LogWeight(T x, T max) const { return ieee::multiply(Distance(x, max), slope_); }

  // The same state, with a maximum that is no lower.
  WAVEKIT_DEVICE State Raised(const State& state, T max) const {
    T distance = ieee::subtract(state.max, max);
    if constexpr (AnyScale) distance = ieee::multiply(distance, boost_);
    return {max, ieee::multiply(state.sum, detail::exponential(ieee::multiply(distance, rate_)))};
  }

  // Adds elements to a state. Rounding builds up over hundreds of calls: merge shorter runs.
  template <class X, int N>
  WAVEKIT_DEVICE void Include(State& state, Vector<X, N> values) const {
    Include(state, values, values);
  }

  // For a caller that has already found `extremes`: a few elements, among which is a NaN or the one
  // with the greatest key.
  template <class X, int N, class Y, int M>
  WAVEKIT_DEVICE void Include(State& state, Vector<X, N> values, Vector<Y, M> extremes) const {
    state = Raised(state, MaxKey(state.max, extremes));
    const Vector<T, N> xs = type_convert<T>(values);
    state.sum = ieee::add(state.sum,
                          detail::pairwise_sum<N>([&](int i) { return Weight(xs[i], state.max); }));
  }

  // Merges. Swapping the two gives the same bits.
  WAVEKIT_DEVICE void operator()(State& state, State other) const {
    const bool rises = ieee::greater(other.max, state.max);
    const State high = rises ? other : state;
    const State low = rises ? state : other;
    state = Raised(low, high.max);
    state.sum = ieee::add(state.sum, high.sum);
  }

  // Merges the states of some lanes, where `reduce(value, operator)` combines a value across them.
  // That takes one exponential, and not one for each step of the reduction.
  template <class Reduce>
  WAVEKIT_DEVICE void MergeLanes(State& state, const Reduce& reduce) const {
    state = Raised(state, reduce(state.max, detail::GreaterNumber{}));
    state.sum = reduce(state.sum, detail::Plus{});
  }

  // From the state of a whole row.
  WAVEKIT_DEVICE T Probability(T x, const State& row) const {
    return ieee::divide(Weight(x, row.max), row.sum);
  }
  WAVEKIT_DEVICE T LogProbability(T x, const State& row) const {
    return ieee::subtract(LogWeight(x, row.max), detail::logarithm(row.sum));
  }

 private:
  friend SoftmaxOperator<T, true>;

  WAVEKIT_HOST_DEVICE constexpr SoftmaxOperator(T unit, T slope, T rate)
      : unit_(unit), slope_(slope), rate_(rate) {}

  static constexpr int kBias = detail::FormatOf<T>::kBias;
  // The factor that is split off a scale too large for T.
  static constexpr T kBoost = sizeof(T) == sizeof(float) ? 0x1p32 : 0x1p64;

  WAVEKIT_HOST_DEVICE constexpr void SetSlope(double slope) {
    slope_ = Clamped(slope);
    rate_ = Clamped(ieee::multiply(slope, detail::kExponentUnit<T>));
  }

  // Neither 0 nor infinite, which would turn -inf or the maximum into NaN.
  WAVEKIT_HOST_DEVICE static constexpr T Clamped(double factor) {
    if (ieee::less(factor, NumericLimits<T>::Min())) return NumericLimits<T>::Min();
    if (ieee::greater(factor, NumericLimits<T>::Max())) return NumericLimits<T>::Max();
    return static_cast<T>(factor);
  }

  T unit_ = 0;
  T boost_ = 1;  // or kBoost
  T slope_ = 1;
  T rate_ = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI
