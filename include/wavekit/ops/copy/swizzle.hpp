// The layout of a tile in shared memory, chosen for each call to keep a wave off the same banks.
#pragma once

#include <cstdint>

#include "wavekit/core/array.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/engine/memory_units.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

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

// A few of a kernel's accesses to single elements, each as the distinct words that a wave asks for.
class BankSample {
 public:
  static constexpr int kMaxAccesses = 4;

  constexpr explicit BankSample(int element_bytes)
      : element_bytes_(element_bytes), word_bytes_(math::max(element_bytes, kBankBytes)) {}

  // Adds one lane of an access.
  constexpr void Add(int access, int byte_offset) {
    Access& lanes = accesses_[access];
    access_count_ = math::max(access_count_, access + 1);
    const int word = byte_offset & -word_bytes_;
    // Words mostly rise from lane to lane, and one above all before it needs no search.
    for (int i = word < lanes.end ? lanes.count - 1 : -1; i >= 0; --i) {
      if (lanes.words[i] == word) return;
    }
    lanes.end = math::max(lanes.end, word + 1);
    lanes.words[lanes.count++] = word;
  }

  // Counts the turns that it takes to move a vector for each lane in and out of the tile: once
  // element by element, and once as four words.
  constexpr TileDescriptor BestDescriptor() const {
    constexpr int kLeastShift = 5;  // takes the key from just above the line
    constexpr int kGreatestShift = 12;
    constexpr int kFewEnough = 20;
    const int elements = kVectorBytes / element_bytes_;
    TileDescriptor best = make_tile_descriptor(0, 0);
    int fewest = INT32_MAX;
    for (int shift = kLeastShift; shift <= kGreatestShift; ++shift) {
      // The bits of a word's place in its line that the key flips: all five, low ones, or high
      // ones.
      for (const int mask : make_array(0x7C, 0x1C, 0x0C, 0x04, 0x70)) {
        // Lanes that move whole vectors are four lines apart at most, and meet unless the key's
        // two low bits tell those lines apart.
        const int useful_bits =
            math::min(kLeastShift + 2 - shift, (mask >> 2 & 1) + (mask >> 3 & 1));
        const int word_turns = 16 >> math::max(useful_bits, 0);
        if (useful_bits <= 0 && mask < 0x70) continue;
        if (fewest <= math::max(kFewEnough, elements + word_turns)) continue;
        const TileDescriptor tile = make_tile_descriptor(shift, mask & -word_bytes_);
        const int turns = elements * Turns(tile) / access_count_ + word_turns;
        if (turns < fewest) best = tile;
        fewest = math::min(fewest, turns);
      }
    }
    return best;
  }

 private:
  struct Access {
    int count;
    int end;  // past the greatest word
    Array<int, kBankCount> words;
  };

  // An access takes as many turns as it has words in one bank.
  constexpr int Turns(const TileDescriptor& tile) const {
    int turns = 0;
    for (int access = 0; access < access_count_; ++access) {
      Array<std::int8_t, kBankCount> counts{};
      int most = 0;
      for (int i = 0; i < accesses_[access].count; ++i) {
        const unsigned offset = tile.CalculateOffset(make_array(accesses_[access].words[i]));
        most = math::max(most, ++counts[offset / kBankBytes % kBankCount]);
      }
      turns += most;
    }
    return turns;
  }

  int element_bytes_;
  int word_bytes_;
  int access_count_ = 1;
  Array<Access, kMaxAccesses> accesses_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
