// What selection and sorting compare: a key, with ties going to the lowest position.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class Key>
struct alignas(2 * sizeof(Key)) Candidate {
  // No element has this position, so every element beats it.
  WAVEKIT_HOST_DEVICE static constexpr Candidate Worst() { return {0, UINT32_MAX}; }

  WAVEKIT_HOST_DEVICE constexpr bool Beats(const Candidate& other) const {
    if constexpr (sizeof(Key) == 4) {
      // One wide comparison. Swapping the positions makes the lower one win.
      return (std::uint64_t{key} << 32 | other.position) >
             (std::uint64_t{other.key} << 32 | position);
    } else {
      return key > other.key || (key == other.key && position < other.position);
    }
  }

  Key key;
  std::uint32_t position;
};

// The cheapest item to sort for the keys of a KeyOrder, in rows shorter than kLengthLimit.
// Narrow keys share a word with the position.
template <class Order>
struct CompactCandidate {
  using Key = Order::Key;
  static constexpr int kPositionBits = 13;
  static constexpr int kLengthLimit = 1 << kPositionBits;
  static constexpr bool kIsWord = Order::kKeyBits + kPositionBits <= 32;
  using Item = std::conditional_t<kIsWord, std::uint32_t, Candidate<Key>>;

  WAVEKIT_DEVICE static constexpr Item Absent() {
    if constexpr (kIsWord) {
      return 0;
    } else {
      return Item::Worst();
    }
  }

  WAVEKIT_DEVICE static constexpr Item Pack(Key key, std::uint32_t position) {
    if constexpr (kIsWord) {
      return key * kLengthLimit + (kLengthLimit - 1 - position);
    } else {
      return {key, position};
    }
  }

  WAVEKIT_DEVICE static constexpr Candidate<Key> Unpack(Item item) {
    if constexpr (kIsWord) {
      return {item >> kPositionBits, ~item % kLengthLimit};
    } else {
      return item;
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI
