// The gradient of each reduction, element by element, and what it needs to know of the whole row.
// T is float or double.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/ops/reduce/float_reducers.hpp"
#include "wavekit/ops/reduce/keys.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
WAVEKIT_DEVICE T sign_of(T x) {
  return ieee::greater(x, 0) ? T{1} : ieee::less(x, 0) ? T{-1} : T{0};
}

template <class T>
struct SumGradient {
  WAVEKIT_DEVICE T operator()(T dy) const { return ieee::multiply(dy, scale); }

  T scale;
};

template <class T>
struct Norm1Gradient {
  WAVEKIT_DEVICE T operator()(T x, T dy) const { return ieee::multiply(sign_of(x), dy); }
};

// The others are each a StreamingOperation too. Summarize() turns its result into what the elements
// need.

template <class T>
using SumOfSquares = std::conditional_t<std::is_same_v<T, float>, FloatSum<unary::UnarySquare>,
                                        DoubleSum<unary::UnarySquare>>;

// Finds the norm again, since y may have been rounded, or have overflowed or underflowed.
template <class T>
struct Norm2Gradient : SumOfSquares<T> {
  // x / norm is `x * power * inverse`, in which no step leaves the range of T.
  struct alignas(16) Summary {
    T power;  // of two
    T inverse;
    T dy;
    T filler;  // padding would be read with the rest, but never written
  };

  // y only says whether the forward call passed over NaNs.
  Norm2Gradient() : SumOfSquares<T>{} { this->skips_nan = true; }

  WAVEKIT_DEVICE Summary Summarize(const SumOfSquares<T>::State& squares, T y, T dy) const {
    const ScaledDouble norm = square_root(ScaledDouble{squares});
    constexpr int kLimit = FormatOf<T>::kBias - 1;
    const ScaledDouble power{1, math::clamp(-norm.Exponent(), -kLimit, kLimit)};
    const T inverse = type_convert<T>(ScaledDouble{1} / (norm * power));
    return {type_convert<T>(power), is_nan(y) ? y : norm == 0 ? T{0} : inverse, dy, 0};
  }

  WAVEKIT_DEVICE T operator()(T x, Summary row) const {
    return ieee::multiply(ieee::multiply(ieee::multiply(x, row.power), row.inverse), row.dy);
  }
};

// Finds the extreme again and counts its ties, since y may have been rounded to a narrower type.
template <class T>
struct ExtremeGradient {
  using Input = T;

  struct State {
    long_index_t ties;
    T key;
  };

  struct alignas(2 * sizeof(T)) Summary {
    T key;
    T share;
  };

  WAVEKIT_DEVICE T Neutral() const { return NumericLimits<T>::QuietNaN(); }

  template <int N>
  WAVEKIT_DEVICE State Start() const {
    return {0, reduce::Max::GetIdentityValue<T>()};
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(State& accumulator, const Vector<T, N>& values, int /*offset*/) const {
    const Vector<T, N> keys = make_keys(values);
    const T key = extreme_within<Extreme::kMax, NanRule::kNumberWins>(keys);
    int ties = 0;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) ties += ieee::equal(keys[i], key) ? 1 : 0;
    Merge(accumulator, {ties, key});
  }

  WAVEKIT_DEVICE State Close(State accumulator, long_index_t /*first*/, int /*spacing*/) const {
    return accumulator;
  }

  WAVEKIT_DEVICE State Empty() const { return Close(Start<1>(), 0, 0); }

  WAVEKIT_DEVICE void Merge(State& state, State other) const {
    if (ieee::equal(other.key, state.key)) reduce::Add{}(state.ties, other.ties);
    bool changed = false;
    reduce::Max{}(state.key, other.key, changed);
    if (changed) state.ties = other.ties;
  }

  // As in PyTorch, a NaN result gives its whole row NaN.
  WAVEKIT_DEVICE Summary Summarize(const State& state, T y, T dy) const {
    const T share = ieee::divide(dy, static_cast<T>(math::max(state.ties, 1)));
    return {state.key, is_nan(y) ? y : share};
  }

  WAVEKIT_DEVICE T operator()(T x, Summary row) const {
    const bool ties = ieee::equal(make_keys(Vector<T, 1>{x})[0], row.key);
    return ieee::multiply(ties ? (make_keys.TakesMagnitude() ? sign_of(x) : T{1}) : T{0},
                          row.share);
  }

  KeyMaker<T> make_keys;
};

// The product of the others is that of the row's nonzero elements, less this one or times zero.
template <class T>
struct ProductGradient {
  static constexpr bool kIsFloat = std::is_same_v<T, float>;
  using Input = T;

  struct State {
    ScaledDouble product;
    long_index_t zeros;
  };

  // dy times the product. For floats the exponent is already applied to the significand.
  struct alignas(16) Summary {
    double significand;
    int exponent;
    int zeros;  // 2 stands for any more
  };

  WAVEKIT_DEVICE T Neutral() const { return 1; }

  template <int N>
  WAVEKIT_DEVICE State Start() const {
    return {reduce::Mul::GetIdentityValue<ScaledDouble>(), 0};
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(State& accumulator, Vector<T, N> values, int offset) const {
    int zeros = 0;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      zeros += ieee::equal(values[i], 0) ? 1 : 0;
      values.Set(i, ieee::equal(values[i], 0) ? Neutral() : values[i]);
    }
    accumulator.zeros += zeros;
    FloatProduct<T>{}.Fold(accumulator.product, values, offset);
  }

  WAVEKIT_DEVICE State Close(State accumulator, long_index_t /*first*/, int /*spacing*/) const {
    return accumulator;
  }

  WAVEKIT_DEVICE State Empty() const { return Close(Start<1>(), 0, 0); }

  WAVEKIT_DEVICE void Merge(State& state, State other) const {
    reduce::Mul{}(state.product, other.product);
    reduce::Add{}(state.zeros, other.zeros);
  }

  WAVEKIT_DEVICE Summary Summarize(const State& state, T /*y*/, T dy) const {
    constexpr int kBeyondAnyRange = kIsFloat ? 512 : 4096;
    const ScaledDouble scaled = state.product * ScaledDouble{type_convert<double>(dy)};
    const auto zeros = static_cast<int>(math::min(state.zeros, 2));
    const long_index_t exponent =
        math::min(math::max(scaled.Exponent(), -kBeyondAnyRange), kBeyondAnyRange);
    return {static_cast<double>(ScaledDouble{scaled.Significand(), kIsFloat ? exponent : 0}),
            static_cast<int>(exponent), zeros};
  }

  WAVEKIT_DEVICE T operator()(T x, Summary row) const {
    const double divisor = ieee::equal(x, 0) ? 1 : type_convert<double>(x);
    const bool others_have_zero = row.zeros > (ieee::equal(x, 0) ? 1 : 0);
    const double significand =
        others_have_zero ? ieee::multiply(row.significand, 0) : row.significand;
    if constexpr (kIsFloat) {
      return ieee::to_float(ieee::divide(significand, divisor));
    } else {
      return static_cast<T>(ScaledDouble{significand, row.exponent} / ScaledDouble{divisor});
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
