// Turns MIN, MAX and AMAX into one search for the greatest integer rank, so they share kernels.
// Equal values, -0 and +0 among them, have equal ranks. NaN ranks above or below every number.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/functor/reduction_mapping.hpp"
#include "wavekit/numeric/packed.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct Order {
  bool smallest;
  bool absolute;
  bool skips_nan;
};

template <ReduceTensorOp Op>
constexpr Order order_of(bool skips_nan) {
  using Prepare = reduce_unary_operator<Op, true, false>::InElementwiseOperation;
  return {std::is_same_v<typename reduce_binary_operator<Op>::opType, reduce::Min>,
          std::is_same_v<Prepare, unary::UnaryAbs>, skips_nan};
}

template <class T>
using rank_t = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

// Keys are values that are turned so that the greatest is the best.
template <class T>
class Ranking {
  static constexpr bool kIsFloat = FloatingElement<T>;
  // The 8-bit floats are turned as floats, since some have no -0.
  using Key = std::conditional_t<kIsFloat && sizeof(T) == 1, float,
                                 std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;
  using Bits = std::make_unsigned_t<rank_t<T>>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);

 public:
  using Rank = rank_t<T>;

  constexpr explicit Ranking(const Order& order) : skips_nan_(order.skips_nan) {
    constexpr Bits kLowestBits = ~Bits{0} / (~Bits{0} >> 8 * (sizeof(Bits) - sizeof(Key)));
    constexpr Bits kSigns = kLowestBits << (8 * sizeof(Key) - 1);
    if (kIsFloat && order.absolute) keep_ = ~kSigns;
    if (order.smallest) flip_ = kIsFloat ? kSigns : ~Bits{0};
  }

  template <int N>
  WAVEKIT_DEVICE Vector<Key, N> Keys(const Vector<T, N>& values) const {
    using Word = Vector<Key, N>::Word;
    using WordBits = unsigned_of_size_t<sizeof(Word)>;
    Vector<Key, N> keys = type_convert<Key>(values);
    WAVEKIT_UNROLL
    for (Word& word : keys.words) {
      word = bit_cast<Word>(static_cast<WordBits>((bit_cast<WordBits>(word) & keep_) ^ flip_));
    }
    return keys;
  }

  // The rank of the best element.
  template <int N>
  WAVEKIT_DEVICE Rank Best(const Vector<T, N>& values) const {
    const Vector<Key, N> keys = Keys(values);
    if constexpr (kIsFloat) {
      const auto key = skips_nan_ ? extreme_within<Extreme::kMax, NanRule::kNumberWins>(keys)
                                  : extreme_within<Extreme::kMax, NanRule::kNanWins>(keys);
      const Bits rank = FoldSign(bit_cast<Bits>(key));
      return static_cast<Rank>(is_nan(key) ? kSign - (skips_nan_ ? 0 : 1) : rank);
    } else {
      return RankOfInteger(extreme_within<Extreme::kMax, NanRule::kNanWins>(keys));
    }
  }

  // Calls `visit(i, matches)` from the last element to the first. `rank` is at least Best(values).
  // A NaN that is skipped matches nothing.
  template <int N, class Visit>
  WAVEKIT_DEVICE void Match(const Vector<T, N>& values, Rank rank, const Visit& visit) const {
    const auto keys = type_convert<compute_type_t<Key>>(Keys(values));
    WAVEKIT_UNROLL
    for (int i = N - 1; i >= 0; --i) {
      if constexpr (kIsFloat) {
        visit(i, keys[i] == KeyOf(rank) || (!skips_nan_ && is_nan(keys[i])));
      } else {
        visit(i, RankOfInteger(keys[i]) == rank);
      }
    }
  }

  // For floats.
  WAVEKIT_DEVICE static auto KeyOf(Rank rank) {
    return bit_cast<compute_type_t<Key>>(FoldSign(static_cast<Bits>(rank)));
  }

 private:
  // From sign and magnitude to two's complement, or back.
  WAVEKIT_DEVICE static Bits FoldSign(Bits bits) { return bits >= kSign ? kSign - bits : bits; }

  WAVEKIT_DEVICE static Rank RankOfInteger(Key key) {
    return static_cast<Rank>(static_cast<Bits>(key) ^ (std::is_signed_v<Key> ? 0 : kSign));
  }

  Bits keep_ = ~Bits{0};
  Bits flip_ = 0;
  bool skips_nan_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
