// Numeric fields that take any arithmetic type in braces without a narrowing error.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

class AnyReal {
 public:
  template <std::convertible_to<double> T>
    requires(!std::same_as<T, AnyReal>)
  constexpr AnyReal(T value) : value_(static_cast<double>(value)) {}

  constexpr operator double() const { return value_; }

 private:
  double value_;
};

// An unsigned value past the signed range saturates, so that range checks still refuse it.
class AnyInteger {
 public:
  template <std::convertible_to<std::int64_t> T>
    requires(!std::same_as<T, AnyInteger>)
  constexpr AnyInteger(T value) : value_(static_cast<std::int64_t>(value)) {
    if (std::is_unsigned_v<T> && value_ < 0) value_ = INT64_MAX;
  }

  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
