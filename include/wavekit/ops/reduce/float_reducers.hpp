// Sums and products of floating-point data, whose partial results can't leave their range.
//
// A vector is summed in the data's own precision. Only where that overflows, underflows or meets a
// NaN is it summed again in the wide type.
#pragma once

#include <type_traits>

#include "wavekit/functor/reduction_mapping.hpp"
#include "wavekit/numeric/limits.hpp"
#include "wavekit/numeric/scaled_double.hpp"
#include "wavekit/ops/reduce/accumulate.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Whether a vector's sum is as exact as the wide type would have made it, bar rounding.
template <class Prepare, class T>
WAVEKIT_DEVICE bool is_in_range(T sum, T largest) {
  // Squares that underflow are far below the last place of a sum as large as this.
  constexpr T kLeastSquare = NumericLimits<T>::Min() / NumericLimits<T>::Epsilon();
  return ieee::less_equal(sum, largest) &&
         ieee::less_equal(std::is_same_v<Prepare, unary::UnarySquare> ? kLeastSquare : -largest,
                          sum);
}

template <class T, int N>
WAVEKIT_DEVICE bool is_zero(const Vector<T, N>& values) {
  unsigned_of_size_t<sizeof(T)> bits = 0;
  WAVEKIT_UNROLL
  for (int i = 0; i < N; ++i) bits |= bit_cast<decltype(bits)>(values[i]);
  return (bits & FormatOf<T>::kMagnitude) == 0;
}

// For float and the types that compute in it.
template <class Prepare>
struct FloatSum : PlainAccumulator<double, reduce::Add> {
  using Input = float;

  WAVEKIT_DEVICE float Neutral() const { return 0; }

  template <int N>
  WAVEKIT_DEVICE void Fold(double& accumulator, Vector<float, N> values, int /*offset*/) const {
    const auto sum = reduce_vector<float, Prepare, reduce::Add>(values);
    if (is_in_range<Prepare>(sum, NumericLimits<float>::Max())) {
      reduce::Add{}(accumulator, ieee::to_double(sum));
    } else if (!is_zero(values)) {
      if (skips_nan) values = replace_nans(values, 0.0F);
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) {
        double term = 0;
        Prepare{}(term, values[i]);
        reduce::Add{}(accumulator, term);
      }
    }
  }

  bool skips_nan;
};

// Carries the rounding error of its running sum, since no wider type can absorb it.
template <class Prepare>
struct DoubleSum {
  using Input = double;
  using State = ScaledDouble;

  struct Accumulator {
    double sum;
    double error;
    ScaledDouble rescued;
  };

  WAVEKIT_DEVICE double Neutral() const { return 0; }

  template <int N>
  WAVEKIT_DEVICE Accumulator Start() const {
    return {};
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(Accumulator& accumulator, Vector<double, N> values,
                           int /*offset*/) const {
    const auto term = reduce_vector<double, Prepare, reduce::Add>(values);
    // A thread has fewer than 2^31 terms, so their sum can't overflow.
    if (is_in_range<Prepare>(term, 0x1p990)) {
      using ieee::add;
      using ieee::subtract;
      const double sum = add(accumulator.sum, term);
      const double taken = subtract(sum, accumulator.sum);
      const double lost =
          add(subtract(accumulator.sum, subtract(sum, taken)), subtract(term, taken));
      accumulator.error = add(accumulator.error, lost);
      accumulator.sum = sum;
    } else if (!is_zero(values)) {
      if (skips_nan) values = replace_nans(values, 0.0);
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) accumulator.rescued = Rescue(accumulator.rescued, values[i]);
    }
  }

  WAVEKIT_DEVICE State Close(const Accumulator& accumulator, long_index_t /*first*/,
                             int /*spacing*/) const {
    State state = ieee::add(accumulator.sum, accumulator.error);
    if (!ieee::equal(accumulator.rescued.Significand(), 0)) Merge(state, accumulator.rescued);
    return state;
  }

  WAVEKIT_DEVICE State Empty() const { return Close(Start<1>(), 0, 0); }

  WAVEKIT_DEVICE void Merge(State& state, State other) const { reduce::Add{}(state, other); }

  WAVEKIT_DEVICE_NOINLINE static State Rescue(State state, double value) {
    State term{};
    Prepare{}(term, value);
    reduce::Add{}(state, term);
    return state;
  }

  bool skips_nan;
};

// T is float or double.
template <class T>
struct FloatProduct : PlainAccumulator<ScaledDouble, reduce::Mul> {
  using Input = T;

  WAVEKIT_DEVICE T Neutral() const { return 1; }

  template <int N>
  WAVEKIT_DEVICE void Fold(ScaledDouble& accumulator, Vector<T, N> values, int /*offset*/) const {
    if (skips_nan) values = replace_nans(values, Neutral());
    if constexpr (std::is_same_v<T, double>) {
      reduce::Mul{}(accumulator,
                    reduce_vector<ScaledDouble, unary::PassThrough, reduce::Mul>(values));
    } else {
      // A double holds the product of a significand and this many floats.
      constexpr int kFactors = 4;
      WAVEKIT_UNROLL
      for (int first = 0; first < N; first += kFactors) {
        double product = accumulator.Significand();
        WAVEKIT_UNROLL
        for (int i = first; i < math::min(first + kFactors, N); ++i) {
          reduce::Mul{}(product, ieee::to_double(values[i]));
        }
        accumulator = {product, accumulator.Exponent()};
      }
    }
  }

  bool skips_nan;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
