// Sums and products of integers.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "wavekit/functor/reduction_mapping.hpp"
#include "wavekit/ops/reduce/accumulate.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
using widest_integer_t = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;

// Term holds the result for one vector, and Total the result for a row.
template <class T, class Term, class Total, class Prepare, class Combine>
struct IntegerReducer : PlainAccumulator<Total, Combine> {
  using Input = T;

  WAVEKIT_DEVICE T Neutral() const { return Combine::template GetIdentityValue<T>(); }

  template <int N>
  WAVEKIT_DEVICE void Fold(Total& accumulator, const Vector<T, N>& values, int /*offset*/) const {
    Combine{}(accumulator, static_cast<Total>(reduce_vector<Term, Prepare, Combine>(values)));
  }
};

// A sum of 64-bit integers that doesn't wrap, for their average.
class LongSum {
 public:
  LongSum() = default;

  template <std::integral T>
  WAVEKIT_HOST_DEVICE constexpr explicit LongSum(T value)
      : bits_(static_cast<__uint128_t>(static_cast<__int128_t>(value))) {}

  WAVEKIT_HOST_DEVICE friend constexpr LongSum operator+(LongSum a, LongSum b) {
    a.bits_ += b.bits_;
    return a;
  }

  // For an integer Result it truncates, and a divisor of 0 gives 0.
  template <class Result>
  WAVEKIT_DEVICE Result DividedBy(long_index_t divisor) const {
    const bool negative = bits_ >> 127 != 0;
    const __uint128_t size = negative ? 0 - bits_ : bits_;
    auto high = static_cast<std::uint64_t>(size >> 64);
    auto low = static_cast<std::uint64_t>(size);
    if constexpr (std::is_integral_v<Result>) {
      // Long division: the quotient's bits take the place of those that leave `low`.
      WAVEKIT_NO_UNROLL
      for (int bit = 0; bit < 64 && divisor > 0; ++bit) {
        high = high << 1 | low >> 63;
        const bool fits = high >= static_cast<std::uint64_t>(divisor);
        high -= fits ? divisor : 0;
        low = low << 1 | (fits ? 1 : 0);
      }
      return static_cast<Result>(negative ? 0 - low : low);
    } else {
      const double sum = static_cast<double>(high) * 0x1p64 + static_cast<double>(low);
      return ieee::divide(negative ? -sum : sum, static_cast<double>(divisor));
    }
  }

 private:
  __uint128_t bits_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
