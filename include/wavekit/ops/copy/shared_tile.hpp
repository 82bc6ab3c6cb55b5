// Elements on their way from a source to a sink through shared memory.
#pragma once

#include <cstdint>

#include "wavekit/collective/staging.hpp"
#include "wavekit/ops/copy/swizzle.hpp"
#include "wavekit/platform/shared_address.hpp"
#include "wavekit/tensor/sink.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A direct source's elements wait as they are stored, so that its transform never sees the gaps
// that came with them. Any other has no gaps, and is decoded while the address is at hand.
template <int N, Source S>
WAVEKIT_DEVICE Vector<staging_t<S>, N> load_staged(const S& source, long_index_t address) {
  if constexpr (S::kIsDirect) {
    return source.template Fetch<N>(address);
  } else {
    return load<N>(source, address);
  }
}

template <Sink Y, Source S, int N>
WAVEKIT_DEVICE void store_staged(const Y& sink, long_index_t address, const S& source,
                                 const Vector<staging_t<S>, N>& staged) {
  store(sink, address, decode_staged(source, staged));
}

// What plans need to know of a source and a sink.
struct CopyEnds {
  int staged_bytes;
  int sink_bytes;
  int source_width;  // the elements of a vector
  int sink_width;
  std::uint32_t source_origin;
  std::uint32_t sink_origin;
};

template <Source S>
inline constexpr int kStagedWidth = kVectorBytes / static_cast<int>(sizeof(staging_t<S>));

// A narrowing copy gathers at most two vectors' worth for one store.
template <Source S, Sink Y>
inline constexpr int kGatherWidth = math::min(kVectorWidth<Y>, 2 * kStagedWidth<S>);

template <Source S, Sink Y>
constexpr CopyEnds ends_at(std::uint32_t source_origin, std::uint32_t sink_origin) {
  return {sizeof(staging_t<S>), sizeof(typename Y::stored_type),
          kStagedWidth<S>,      kGatherWidth<S, Y>,
          source_origin,        sink_origin};
}

template <Source S, Sink Y>
CopyEnds ends_of(const S& source, const Y& sink) {
  return ends_at<S, Y>(source.Origin(), sink.Origin());
}

inline constexpr int kLoadsInFlight = 8;

struct TileVector {
  bool exists;
  long_index_t address;  // in the source
  int offset;
};

// Starts the block's shared memory. Offsets are in bytes from Start() on, before the swizzle.
template <class T>
class SharedTile {
 public:
  using Whole = Vector<T, kVectorBytes / sizeof(T)>;

  WAVEKIT_DEVICE explicit SharedTile(const TileDescriptor& desc) : desc_(desc) {}

  WAVEKIT_DEVICE static int Start() { return platform::first_shared_address(); }

  WAVEKIT_DEVICE T Get(int offset) const {
    return platform::shared_at<Vector<T, 1>>(At(offset))[0];
  }

  WAVEKIT_DEVICE void Set(int offset, T value) const {
    platform::shared_at<Vector<T, 1>>(At(offset)) = Vector<T, 1>{value};
  }

  // Element i comes from `offset_of(i)`.
  template <int N, class OffsetOf>
  WAVEKIT_DEVICE Vector<T, N> Gather(OffsetOf&& offset_of) const {
    Vector<T, N> values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) values.Set(i, Get(offset_of(i)));
    return values;
  }

  // The swizzle keeps a vector's words together, though not in order.
  WAVEKIT_DEVICE Whole GetVector(int offset) const {
    Whole values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kVectorBytes / kWordBytes; ++i) {
      values.words[i] = platform::shared_at<Word>(At(offset) ^ i * kWordBytes)[0];
    }
    return values;
  }

  WAVEKIT_DEVICE void SetVector(int offset, Whole values) const {
    WAVEKIT_UNROLL
    for (int i = 0; i < kVectorBytes / kWordBytes; ++i) {
      platform::shared_at<Word>(At(offset) ^ i * kWordBytes) = Word{values.words[i]};
    }
  }

  // The block loads the vectors that `locate(item)` names, which also gets items past the count.
  template <Source S, class Locate>
  WAVEKIT_DEVICE void Fill(const S& source, int item_count, Locate&& locate) const {
    constexpr int kInFlight = S::kIsDirect ? kLoadsInFlight : 1;
    const int threads = get_block_size();
    WAVEKIT_NO_UNROLL
    for (int first = get_thread_local_1d_id(); first < item_count; first += kInFlight * threads) {
      Registers<Whole, kInFlight> vectors;
      Registers<int, kInFlight> offsets;
      WAVEKIT_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const TileVector vector = locate(first + i * threads);
        offsets(i) = vector.exists ? vector.offset : -1;
        if (vector.exists) vectors(i) = load_staged<Whole::kSize>(source, vector.address);
      }
      WAVEKIT_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (offsets[i] >= 0) SetVector(offsets[i], vectors[i]);
      }
    }
  }

 private:
  using Word = Vector<typename Whole::Word, 1>;
  static constexpr int kWordBytes = sizeof(Word);

  WAVEKIT_DEVICE int At(int offset) const { return desc_.CalculateOffset(make_array(offset)); }

  TileDescriptor desc_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
