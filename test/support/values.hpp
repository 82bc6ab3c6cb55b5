// Seeded test data, and comparisons of results.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "wavekit/core/error.hpp"
#include "wavekit/numeric/limits.hpp"
#include "wavekit/numeric/type_convert.hpp"

namespace wavekit_test {

namespace wk = wavekit;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A linear congruential generator: the same numbers everywhere, and far lighter than <random>.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t Bits() {
    const std::uint64_t high = Word();
    return high << 32 ^ Word();
  }
  // From `low` to `high`, both included.
  std::int64_t Between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(Bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  double Uniform(double low, double high) {
    return low + (high - low) * 0x1p-53 * static_cast<double>(Bits() >> 11);
  }

 private:
  std::uint32_t Word() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(state_ >> 32);
  }

  std::uint64_t state_;
};

template <class T>
std::vector<T> values_of(const std::vector<double>& numbers) {
  std::vector<T> values;
  values.reserve(numbers.size());
  for (const double number : numbers) {
    const bool stays_infinite = std::isinf(number) && wk::NumericLimits<T>::kHasInfinity;
    values.push_back(wk::type_convert<T>(number, !stays_infinite));
  }
  return values;
}

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed, double low, double high) {
  Random random{seed};
  std::vector<T> values(count);
  for (T& value : values) value = wk::type_convert<T>(random.Uniform(low, high));
  return values;
}

// Exact for every element type.
template <class T>
long double widen(T value) {
  return static_cast<long double>(static_cast<wk::compute_type_t<T>>(value));
}

template <class T>
::testing::AssertionResult same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) return ::testing::AssertionFailure() << "sizes differ";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    if (std::memcmp(&actual[i], &expected[i], sizeof(T)) == 0) continue;
    return ::testing::AssertionFailure()
           << "element " << i << " is " << widen(actual[i]) << ", not " << widen(expected[i]);
  }
  return ::testing::AssertionSuccess();
}

// The message of the Error that a call throws.
template <class Call>
std::string error_of(Call&& call) {
  try {
    call();
  } catch (const wk::Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace wavekit_test
