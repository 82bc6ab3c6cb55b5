// Unsigned keys that order values as top-k does: -0 equals +0, and NaN is the greatest value.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/core/bit_cast.hpp"
#include "wavekit/numeric/packed.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// The better of two values has the greater key, and equal values have equal keys.
template <class T>
class KeyOrder {
  using Compute = compute_type_t<T>;
  static constexpr bool kIsFloat = std::is_floating_point_v<Compute>;

  // A small float leaves the low bits of a float unused. Keys are dense without them.
  static constexpr int kIdleBits = [] {
    if constexpr (SmallFloat<T>) {
      return detail::FormatOf<float>::kMantissaBits - detail::FormatOf<T>::kMantissaBits;
    } else {
      return 0;
    }
  }();

 public:
  using Key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int kKeyBits = 8 * static_cast<int>(sizeof(Compute)) - kIdleBits;

  WAVEKIT_HOST_DEVICE constexpr explicit KeyOrder(bool largest) : flip_(largest ? 0 : kAllBits) {}

  WAVEKIT_DEVICE Key KeyOf(Compute value) const {
    if constexpr (kIsFloat) {
      const Key bits = CanonicalBits(value);
      return (bits ^ ((SpreadSign(bits) | kSign) ^ flip_)) >> kIdleBits;
    } else {
      return (static_cast<Key>(value) ^ (std::is_signed_v<T> ? kSign : 0) ^ flip_) & kAllBits;
    }
  }

  // The best key in a vector, which costs less than all of its keys.
  template <int N>
  WAVEKIT_DEVICE Key BestKeyOf(const Vector<T, N>& values) const {
    using detail::Extreme;
    using detail::NanRule;
    if (flip_ == 0) return KeyOf(detail::extreme_within<Extreme::kMax, NanRule::kNanWins>(values));
    return KeyOf(detail::extreme_within<Extreme::kMin, NanRule::kNumberWins>(values));
  }

  WAVEKIT_DEVICE Compute ValueOf(Key key) const {
    const Key ascending = (key << kIdleBits) ^ flip_;
    if constexpr (kIsFloat) {
      const Key bits = ascending ^ (SpreadSign(~ascending) | kSign);
      return bit_cast<Compute>(static_cast<Key>(bits >> kIdleBits << kIdleBits));
    } else {
      return static_cast<Compute>(ascending ^ (std::is_signed_v<T> ? kSign : 0));
    }
  }

  // Zeros and NaNs have several bit patterns for one key.
  WAVEKIT_DEVICE static bool KeyLosesBitsOf([[maybe_unused]] Compute value) {
    if constexpr (kIsFloat) {
      return !(ieee::less(value, 0) || ieee::greater(value, 0));
    } else {
      return false;
    }
  }

 private:
  static constexpr Key kSign = Key{1} << (8 * sizeof(Compute) - 1);
  static constexpr Key kAllBits = kSign | (kSign - 1);

  WAVEKIT_DEVICE static Key SpreadSign(Key bits) {
    return static_cast<Key>(static_cast<std::make_signed_t<Key>>(bits) >> (8 * sizeof(Key) - 1));
  }

  WAVEKIT_DEVICE static Key CanonicalBits(Compute value) {
    if constexpr (std::is_same_v<Compute, float>) {
      return platform::canonical_bits(value);
    } else {
      const ieee::Bits bits{value};
      return is_nan(value) ? kSign - 1 : bits.Magnitude() == 0 ? 0 : bits.word;
    }
  }

  Key flip_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
