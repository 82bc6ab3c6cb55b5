// Conversions as their specifications give them, sharing no code with the library's.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "support/values.hpp"

namespace wavekit_test {

// A format as its specification gives it, worked in long double.
struct FloatReference {
  int width;
  int mantissa_bits;
  int bias;
  double max;
  bool has_infinity;
  bool has_negative_zero;

  long double Decode(unsigned code) const {
    const unsigned sign = 1U << (width - 1);
    if (code == sign && !has_negative_zero) return kNan;
    const int exponent = static_cast<int>((code % sign) >> mantissa_bits);
    const unsigned fraction = code % (1U << mantissa_bits);
    const long double significand = fraction + (exponent > 0 ? 1U << mantissa_bits : 0);
    long double value = std::ldexp(significand, std::max(exponent, 1) - bias - mantissa_bits);
    if (value > max) value = has_infinity && fraction == 0 ? kInf : kNan;
    return code >= sign ? -value : value;
  }

  long double Round(long double x, bool saturate) const {
    if (std::isfinite(x) && x != 0) {
      const long double step = std::ldexp(1.0L, std::max(std::ilogb(x), 1 - bias) - mantissa_bits);
      x = std::rint(x / step) * step;
    }
    if (x == 0 && !has_negative_zero) return 0;
    if (!(std::abs(x) > max)) return x;
    if (saturate && width == 8) return x < 0 ? -max : max;
    return has_infinity ? x * kInf : kNan;
  }

  // Zero, every other magnitude, the step past the largest, and the points halfway between them.
  std::vector<double> Boundaries() const {
    std::vector<double> points{0};
    while (points.back() <= max * 1.2) {
      const int exponent =
          points.back() == 0 ? 1 - bias : std::max(std::ilogb(points.back()), 1 - bias);
      points.push_back(points.back() + std::ldexp(0.5, exponent - mantissa_bits));
    }
    return points;
  }
};

inline FloatReference reference_of(wk::half_t) { return {16, 10, 15, 65504, true, true}; }
inline FloatReference reference_of(wk::bhalf_t) { return {16, 7, 127, 0x1.FEp127, true, true}; }
inline FloatReference reference_of(wk::f8_t) { return {8, 3, 7, 448, false, true}; }
inline FloatReference reference_of(wk::bf8_t) { return {8, 2, 15, 57344, true, true}; }
inline FloatReference reference_of(wk::f8_fnuz_t) { return {8, 3, 8, 240, false, false}; }
inline FloatReference reference_of(wk::bf8_fnuz_t) { return {8, 2, 16, 57344, false, false}; }

template <class T>
long double exact(T x) {
  if constexpr (wk::SmallFloat<T>) {
    return reference_of(x).Decode(x.bits);
  } else {
    return static_cast<long double>(x);
  }
}

template <class Y>
long double converted(long double x, bool saturate) {
  if constexpr (wk::SmallFloat<Y>) {
    return reference_of(Y{}).Round(x, saturate);
  } else if constexpr (std::is_same_v<Y, bool>) {
    return x != 0 ? 1 : 0;
  } else if constexpr (std::is_integral_v<Y>) {
    if (std::isnan(x)) return 0;
    return std::clamp(std::trunc(x) + 0, exact(std::numeric_limits<Y>::min()),
                      exact(std::numeric_limits<Y>::max()));
  } else {
    return static_cast<Y>(x);
  }
}

inline bool same_number(long double x, long double y) {
  return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
}

// Each point, its two neighbours and their negatives, with the special values.
template <class X>
std::vector<X> around(const std::vector<double>& points) {
  using Limits = std::numeric_limits<X>;
  std::vector<X> values{Limits::max(), Limits::lowest(), Limits::quiet_NaN()};
  const auto add = [&](X x) { values.insert(values.end(), {x, static_cast<X>(-x)}); };
  add(Limits::infinity());
  if constexpr (Limits::has_infinity) {
    // The NaN that truncation would turn into infinity.
    using Bits = wk::unsigned_of_size_t<sizeof(X)>;
    values.push_back(wk::bit_cast<X>(wk::bit_cast<Bits>(Limits::infinity()) + 1));
  }
  for (const double point : points) {
    if (point >= static_cast<double>(Limits::max())) continue;
    const auto x = static_cast<X>(point);
    add(x);
    if constexpr (std::is_integral_v<X>) {
      add(x - 1);
      add(x + 1);
    } else {
      add(std::nextafter(x, Limits::lowest()));
      add(std::nextafter(x, Limits::max()));
    }
  }
  return values;
}

template <class T>
std::vector<T> every_value() {
  std::vector<T> values(1U << (8 * sizeof(T)));
  for (unsigned code = 0; code < values.size(); ++code) {
    values[code] = wk::bit_cast<T>(static_cast<wk::unsigned_of_size_t<sizeof(T)>>(code));
  }
  return values;
}

}  // namespace wavekit_test
