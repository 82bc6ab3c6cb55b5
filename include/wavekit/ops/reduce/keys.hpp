// Turns MIN, MAX and AMAX into one search for the greatest key, so that they share their kernels.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/functor/reduction_mapping.hpp"
#include "wavekit/numeric/packed.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct Order {
  bool smallest;
  bool absolute;
};

template <ReduceTensorOp Op>
inline constexpr Order kOrderOf{
    std::is_same_v<typename reduce_binary_operator<Op>::opType, reduce::Min>,
    std::is_same_v<typename reduce_unary_operator<Op, true, false>::InElementwiseOperation,
                   unary::UnaryAbs>};

// Clears or flips the sign of floats, and inverts integers, a word at a time.
template <class T>
class KeyMaker {
 public:
  // The 8-bit floats are turned as floats, since some have no -0.
  using Key = std::conditional_t<FloatingElement<T> && sizeof(T) == 1, float,
                                 std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;

  constexpr explicit KeyMaker(const Order& order) {
    constexpr Bits kLowestBits = ~Bits{0} / (~Bits{0} >> 8 * (sizeof(Bits) - sizeof(Key)));
    constexpr Bits kSigns = kLowestBits << (8 * sizeof(Key) - 1);
    if (FloatingElement<T> && order.absolute) keep_ = ~kSigns;
    // The identity's key must be the least there is, or padding could win.
    constexpr Bits kValueBits = std::is_same_v<T, bool> ? kLowestBits : ~Bits{0};
    if (order.smallest) flip_ = FloatingElement<T> ? kSigns : kValueBits;
  }

  template <int N>
  WAVEKIT_DEVICE Vector<Key, N> operator()(const Vector<T, N>& values) const {
    using Word = Vector<Key, N>::Word;
    using WordBits = unsigned_of_size_t<sizeof(Word)>;
    Vector<Key, N> keys = type_convert<Key>(values);
    WAVEKIT_UNROLL
    for (Word& word : keys.words) {
      word = bit_cast<Word>(static_cast<WordBits>((bit_cast<WordBits>(word) & keep_) ^ flip_));
    }
    return keys;
  }

  // The magnitude for AMAX of floats, and otherwise the value as it is.
  WAVEKIT_DEVICE T Result(T value) const {
    if constexpr (std::is_same_v<Key, T>) {
      return bit_cast<T>(static_cast<ValueBits>(bit_cast<ValueBits>(value) & keep_));
    } else {
      return TakesMagnitude() ? absolute(value) : value;
    }
  }

  // The same from a key, for a type that is its own key.
  WAVEKIT_DEVICE T ResultOf(T key) const {
    return bit_cast<T>(static_cast<ValueBits>(bit_cast<ValueBits>(key) ^ flip_));
  }

  WAVEKIT_DEVICE bool TakesMagnitude() const { return keep_ != ~Bits{0}; }

 private:
  using ValueBits = unsigned_of_size_t<sizeof(T)>;
  using Bits = unsigned_of_size_t<math::max(sizeof(T), 4U)>;

  Bits keep_ = ~Bits{0};
  Bits flip_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
