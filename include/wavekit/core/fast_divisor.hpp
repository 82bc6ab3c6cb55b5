// Division by a run-time constant as one multiplication and one shift.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Exact for a divisor of at least 1 and any dividend from 0 to the largest Int.
template <class Int>
class BasicFastDivisor {
  using Unsigned = std::make_unsigned_t<Int>;
  using Wide = std::conditional_t<sizeof(Int) == 8, __uint128_t, std::uint64_t>;
  static constexpr int kBits = 8 * sizeof(Int);

 public:
  struct Division {
    Int quotient;
    Int remainder;
  };

  constexpr BasicFastDivisor() = default;

  WAVEKIT_HOST_DEVICE constexpr explicit BasicFastDivisor(Int divisor) : divisor_(divisor) {
    const auto magnitude = static_cast<Unsigned>(divisor);
    while ((Unsigned{1} << shift_) < magnitude) ++shift_;
    const Wide scaled_one = Wide{1} << (kBits - 1 + shift_);
    reciprocal_ = static_cast<Unsigned>((scaled_one + magnitude - 1) / magnitude);
  }

  // From the three parts of another, for tables that store them without the padding.
  WAVEKIT_HOST_DEVICE constexpr BasicFastDivisor(Int divisor, Unsigned reciprocal, int shift)
      : divisor_(divisor), reciprocal_(reciprocal), shift_(shift) {}

  WAVEKIT_HOST_DEVICE constexpr Int Divisor() const { return divisor_; }
  WAVEKIT_HOST_DEVICE constexpr Unsigned Reciprocal() const { return reciprocal_; }
  WAVEKIT_HOST_DEVICE constexpr int Shift() const { return shift_; }

  WAVEKIT_HOST_DEVICE constexpr Int Divide(Int dividend) const {
    const Unsigned doubled = static_cast<Unsigned>(dividend) << 1;
    return static_cast<Int>(static_cast<Unsigned>(Wide{doubled} * reciprocal_ >> kBits) >> shift_);
  }

  WAVEKIT_HOST_DEVICE constexpr Division DivideWithRemainder(Int dividend) const {
    const Int quotient = Divide(dividend);
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  Int divisor_ = 1;
  Unsigned reciprocal_ = Unsigned{1} << (kBits - 1);
  int shift_ = 0;
};

using FastDivisor = BasicFastDivisor<std::int64_t>;
using FastDivisor32 = BasicFastDivisor<std::int32_t>;

}  // namespace wavekit::inline WAVEKIT_ABI
