// The layout of a tile in shared memory, chosen for each call to keep a wave off the same banks.
#pragma once

#include <cstdint>

#include "wavekit/core/array.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr int kBankBytes = 4;
inline constexpr int kBankCount = 32;
inline constexpr int kBankLineBytes = kBankBytes * kBankCount;
using SharedSpace = Number<INT32_MAX>;

// lower = upper ^ (upper >> shift & mask), in bytes. It permutes the words of each line of banks.
struct SwizzleMap : MapParameters<index_t, index_t> {
  using MapParameters::MapParameters;
  static constexpr index_t kLowerRank = 1;
  static constexpr bool kIsStrided = false;
  static constexpr bool kIsSmall = true;

  WAVEKIT_HOST_DEVICE static constexpr auto UpperLengths() { return make_tuple(SharedSpace{}); }
  WAVEKIT_HOST_DEVICE static constexpr bool IsOneToOne() { return true; }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, 1> Lower(const Array<I, 1>& upper, bool& /*valid*/) const {
    return {{upper[0] ^ (upper[0] >> Parameter<0>() & Parameter<1>())}};
  }
};

using TileDescriptor = TensorDescriptor<SwizzleMap, SharedSpace>;

constexpr TileDescriptor make_tile_descriptor(int shift, int mask) {
  return make_descriptor(SwizzleMap{shift, mask}, SharedSpace{});
}

// The distinct words that the lanes of a wave ask for at once.
class BankSample {
 public:
  constexpr explicit BankSample(int element_bytes)
      : element_bytes_(element_bytes), word_bytes_(math::max(element_bytes, kBankBytes)) {}

  constexpr void Add(int byte_offset) {
    const int word = byte_offset & -word_bytes_;
    for (int i = 0; i < count_; ++i) {
      if (words_[i] == word) return;
    }
    words_[count_++] = word;
  }

  // The most words in one bank, which is how many turns the access takes.
  constexpr int Turns(const TileDescriptor& tile) const {
    Array<std::int8_t, kBankCount> counts{};
    int most = 0;
    for (int i = 0; i < count_; ++i) {
      const int bank = tile.CalculateOffset(make_array(words_[i])) / kBankBytes % kBankCount;
      most = math::max(most, ++counts[bank]);
    }
    return most;
  }

  constexpr TileDescriptor BestDescriptor() const {
    constexpr int kLeastShift = 5;  // takes the key from just above the line
    constexpr int kGreatestShift = 12;
    const int gathers = kVectorBytes / element_bytes_;
    constexpr int kFewEnough = 20;  // turns for a vector in each lane
    TileDescriptor best = make_tile_descriptor(0, 0);
    int fewest = INT32_MAX;
    for (int shift = kLeastShift; shift <= kGreatestShift; ++shift) {
      // Whole vectors move as four words. Those take one turn each with the least shift, and four
      // with most.
      const int vector_turns = 4 << math::min(shift - kLeastShift, 2);
      if (fewest <= math::max(kFewEnough, gathers + vector_turns)) break;
      for (const int mask : make_array(0x7C, 0x0C, 0x70)) {
        const TileDescriptor tile = make_tile_descriptor(shift, mask & -word_bytes_);
        const int turns = gathers * Turns(tile) + (mask == 0x70 ? 16 : vector_turns);
        if (turns < fewest) best = tile;
        fewest = math::min(fewest, turns);
      }
    }
    return best;
  }

 private:
  int element_bytes_;
  int word_bytes_;
  int count_ = 0;
  Array<int, kBankCount> words_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
