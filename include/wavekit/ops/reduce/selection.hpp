// MIN, MAX and AMAX. The position is always kept, since it also decides whose bits a tie returns.
//
// A thread compares whole vectors and keeps the best one. It looks inside that one only at the end.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/numeric/ordered_key.hpp"
#include "wavekit/ops/reduce/accumulate.hpp"
#include "wavekit/ops/reduce/keys.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
struct alignas(sizeof(T) < 8 ? 16 : 8) Selected {
  using Rank = unsigned_of_size_t<math::max(sizeof(T), 4U)>;

  WAVEKIT_DEVICE T Value() const {
    return bit_cast<Vector<T, 1>>(static_cast<unsigned_of_size_t<sizeof(T)>>(bits))[0];
  }

  long_index_t position;
  Rank rank;  // the greatest wins; equal for -0 and +0, and for all NaNs
  Rank bits;  // of the value, widened so that there is no padding, and it moves in one piece
};

// T differs from In only for the magnitudes of signed integers, which need the unsigned type.
template <class In, class T = In>
class Selection {
  using Key = compute_type_t<typename KeyMaker<T>::Key>;
  using Rank = Selected<T>::Rank;
  static constexpr int kNothing = INT32_MIN;

 public:
  using Input = In;
  using State = Selected<T>;
  // Looking inside a vector costs a short row more than folding vectors saves.
  static constexpr int kFoldsSinglyUnder = 12;

  template <int N>
  struct Accumulator {
    Key key;
    int offset;
    Vector<T, N> values;
  };

  constexpr Selection(const Order& order, T identity, bool skips_nan, bool gives_position)
      : make_keys_(order),
        least_(order.absolute && !skips_nan ? Key{0} : reduce::Max::GetIdentityValue<Key>()),
        identity_(identity),
        neutral_(FloatingElement<T> && skips_nan ? NumericLimits<T>::QuietNaN() : identity),
        skips_nan_(skips_nan),
        gives_position_(gives_position) {
    // The identity of a type that has no infinity is a value like any other.
    if constexpr (FloatingElement<T> && !NumericLimits<T>::kHasInfinity) {
      if (!order.absolute && !skips_nan) least_ = NumericLimits<T>::Lowest();
    }
  }

  WAVEKIT_DEVICE Input Neutral() const { return static_cast<Input>(neutral_); }

  // Padding is never taken. If nothing else is, the row holds only identities, or only NaNs that
  // are skipped, and the answer is the identity at position 0.
  template <int N>
  WAVEKIT_DEVICE Accumulator<N> Start() const {
    const bool from_nan = FloatingElement<T> && N == 1 && skips_nan_;  // which any number beats
    return {from_nan ? NumericLimits<Key>::QuietNaN() : least_, kNothing,
            Vector<T, N>::Filled(identity_)};
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(Accumulator<N>& accumulator, const Vector<Input, N>& inputs,
                           int offset) const {
    const Vector<T, N> values = Prepare(inputs);
    const auto keys = make_keys_(values);
    Key key = extreme_within<Extreme::kMax, NanRule::kNanWins>(keys);
    bool changed = false;
    if constexpr (FloatingElement<T> && N == 1) {
      // Without a branch. The first NaN wins and stays, unless NaNs are skipped.
      changed =
          !ieee::less_equal(key, accumulator.key) && !is_nan(skips_nan_ ? key : accumulator.key);
    } else {
      if constexpr (FloatingElement<T>) {
        if (!ieee::greater(key, NumericLimits<Key>::NegativeInfinity())) [[unlikely]] {
          if (skips_nan_) key = extreme_within<Extreme::kMax, NanRule::kNumberWins>(keys);
          if (skips_nan_ ? !is_nan(key) && accumulator.offset == kNothing
                         : is_nan(key) && !is_nan(accumulator.key)) {
            accumulator = {key, offset, values};
          }
        }
      }
      reduce::Max{}(accumulator.key, key, changed);
    }
    if (changed) accumulator = {key, offset, values};
  }

  template <int N>
  WAVEKIT_DEVICE State Close(const Accumulator<N>& accumulator, long_index_t first,
                             int spacing) const {
    if constexpr (N > 1 && sizeof(T) > 1) {
      // Only zeros and NaNs tie without having the same bits.
      const bool is_plain = !KeyOrder<Key>::KeyLosesBitsOf(accumulator.key);
      if (!gives_position_ && accumulator.offset != kNothing && is_plain) {
        const T value = make_keys_.ResultOf(type_convert<T>(accumulator.key));
        return {first + accumulator.offset, RankOf(accumulator.key), BitsOf(value)};
      }
    }
    const auto keys = type_convert<Key>(make_keys_(accumulator.values));
    int element = FindFirst<N>([&](int i) { return ieee::equal(keys[i], accumulator.key); });
    if (is_nan(accumulator.key)) [[unlikely]] {
      element = FindFirst<N>([&](int i) { return is_nan(keys[i]); });
    }
    const Rank value = BitsOf(make_keys_.Result(Pick(accumulator.values, element)));
    if (accumulator.offset == kNothing) return {0, 0, value};
    return {first + (accumulator.offset + element * spacing), RankOf(accumulator.key), value};
  }

  WAVEKIT_DEVICE State Empty() const { return Close(Start<1>(), 0, 0); }

  WAVEKIT_DEVICE void Merge(State& state, State other) const {
    bool changed = other.rank == state.rank && other.position < state.position;
    reduce::Max{}(state.rank, other.rank, changed);
    if (changed) state = other;
  }

 private:
  template <int N>
  WAVEKIT_DEVICE static Vector<T, N> Prepare(const Vector<Input, N>& inputs) {
    if constexpr (std::is_same_v<T, Input>) {
      return inputs;
    } else {
      Vector<T, N> values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) values.Set(i, absolute(inputs[i]));
      return values;
    }
  }

  template <int N, class Matches>
  WAVEKIT_DEVICE static int FindFirst(const Matches& matches) {
    int found = N - 1;
    WAVEKIT_UNROLL
    for (int i = N - 2; i >= 0; --i) found = matches(i) ? i : found;
    return found;
  }

  // values[element], which as written would move the vector out of registers.
  template <int N>
  WAVEKIT_DEVICE static T Pick(const Vector<T, N>& values, int element) {
    constexpr int kPerWord = Vector<T, N>::kPerWord;
    auto word = values.words[0];
    WAVEKIT_UNROLL
    for (int i = 1; i < N / kPerWord; ++i) {
      const auto candidate = values.words[i];
      word = element >= i * kPerWord ? candidate : word;
    }
    if constexpr (kPerWord > 1) word >>= (element & (kPerWord - 1)) * 8 * sizeof(T);
    return bit_cast<Vector<T, kPerWord>>(word)[0];
  }

  WAVEKIT_DEVICE static Rank BitsOf(T value) {
    return bit_cast<unsigned_of_size_t<sizeof(T)>>(value);
  }

  // Above 0 for anything that can be taken.
  WAVEKIT_DEVICE static Rank RankOf(Key key) {
    constexpr Rank kSign = Rank{1} << (8 * sizeof(Rank) - 1);
    if constexpr (FloatingElement<T>) {
      const auto bits = bit_cast<Rank>(key);
      return is_nan(key) ? ~Rank{0} : bits >= kSign ? 0 - bits : bits + kSign;
    } else {
      return static_cast<Rank>(key) ^ (std::is_signed_v<Key> ? kSign : 0);
    }
  }

  KeyMaker<T> make_keys_;
  Key least_;
  T identity_;
  T neutral_;
  bool skips_nan_;
  bool gives_position_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
