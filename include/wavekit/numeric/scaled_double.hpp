// A double with an exponent of its own, for sums of doubles and of their squares.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/numeric/float_format.hpp"
#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// significand * 2^exponent. It rounds like a double, but doesn't overflow or underflow.
class ScaledDouble {
 public:
  using value_type = double;

  ScaledDouble() = default;

  // value * 2^exponent
  WAVEKIT_HOST_DEVICE constexpr ScaledDouble(double value, std::int64_t exponent = 0)
      : significand_(value), exponent_(0) {
    if (IsSpecial()) return;
    if (ExponentField() == 0) {
      significand_ = ieee::multiply(significand_, PowerOfTwo(kNegligible));
      exponent -= kNegligible;
    }
    exponent_ = exponent + static_cast<std::int64_t>(ExponentField() >> Format::kMantissaBits) -
                Format::kBias;
    significand_ = bit_cast<double>(bit_cast<std::uint64_t>(significand_) - ExponentField() +
                                    Format::PowerOfTwo(0));
  }

  // Its magnitude is in [1, 2), unless it is zero, infinite or NaN; then the exponent is 0.
  WAVEKIT_HOST_DEVICE constexpr double Significand() const { return significand_; }
  WAVEKIT_HOST_DEVICE constexpr std::int64_t Exponent() const { return exponent_; }

  WAVEKIT_HOST_DEVICE constexpr explicit operator double() const {
    // Only the second of the two steps can round.
    const std::int64_t exponent = math::clamp(exponent_, -2000, 2000);
    return ieee::multiply(ieee::multiply(significand_, PowerOfTwo(exponent / 2)),
                          PowerOfTwo(exponent - (exponent / 2)));
  }

  WAVEKIT_HOST_DEVICE constexpr ScaledDouble operator-() const {
    return {-significand_, exponent_};
  }

  WAVEKIT_HOST_DEVICE friend constexpr ScaledDouble operator+(ScaledDouble x, ScaledDouble y) {
    if (ieee::equal(x.significand_, 0)) x.exponent_ = y.exponent_;
    if (ieee::equal(y.significand_, 0)) y.exponent_ = x.exponent_;
    const std::int64_t exponent = math::max(x.exponent_, y.exponent_);
    return {ieee::add(x.AlignedTo(exponent), y.AlignedTo(exponent)), exponent};
  }
  WAVEKIT_HOST_DEVICE friend constexpr ScaledDouble operator-(ScaledDouble x, ScaledDouble y) {
    return x + -y;
  }
  WAVEKIT_HOST_DEVICE friend constexpr ScaledDouble operator*(ScaledDouble x, ScaledDouble y) {
    return {ieee::multiply(x.significand_, y.significand_), x.exponent_ + y.exponent_};
  }
  WAVEKIT_HOST_DEVICE friend constexpr ScaledDouble operator/(ScaledDouble x, ScaledDouble y) {
    return {ieee::divide(x.significand_, y.significand_), x.exponent_ - y.exponent_};
  }
  WAVEKIT_HOST_DEVICE constexpr ScaledDouble& operator+=(ScaledDouble x) {
    return *this = *this + x;
  }
  WAVEKIT_HOST_DEVICE constexpr ScaledDouble& operator*=(ScaledDouble x) {
    return *this = *this * x;
  }

  WAVEKIT_HOST_DEVICE friend constexpr bool operator==(ScaledDouble x, ScaledDouble y) {
    return ieee::equal(x.significand_, y.significand_) && x.exponent_ == y.exponent_;
  }
  WAVEKIT_HOST_DEVICE friend constexpr bool operator<(ScaledDouble x, ScaledDouble y) {
    return ieee::less((x - y).significand_, 0);
  }
  WAVEKIT_HOST_DEVICE friend constexpr bool operator>(ScaledDouble x, ScaledDouble y) {
    return y < x;
  }

 private:
  using Format = detail::FormatOf<double>;

  // A term this many binary places below another can't change their rounded sum.
  static constexpr int kNegligible = 64;

  WAVEKIT_HOST_DEVICE static constexpr double PowerOfTwo(std::int64_t exponent) {
    return bit_cast<double>(Format::PowerOfTwo(static_cast<int>(exponent)));
  }
  WAVEKIT_HOST_DEVICE constexpr std::uint64_t ExponentField() const {
    return bit_cast<std::uint64_t>(significand_) & Format::kTopExponent;
  }
  WAVEKIT_HOST_DEVICE constexpr bool IsSpecial() const {
    return ieee::equal(significand_, 0) || ExponentField() == Format::kTopExponent;
  }
  WAVEKIT_HOST_DEVICE constexpr double AlignedTo(std::int64_t exponent) const {
    return ieee::multiply(significand_, PowerOfTwo(math::max(exponent_ - exponent, -kNegligible)));
  }

  double significand_;
  std::int64_t exponent_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
