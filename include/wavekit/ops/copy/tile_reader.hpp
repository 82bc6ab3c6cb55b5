// Brings a tile's runs of the source into shared memory, as aligned vectors.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/tile_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S>
class TileReader {
  static constexpr int kWidth = kStagedWidth<S>;
  static constexpr int kBytes = sizeof(staging_t<S>);
  using Tile = SharedTile<staging_t<S>>;

  struct alignas(kRunEntryBytes) Entry {
    long_index_t address;
    int offset;
    int vector_count;
  };

 public:
  WAVEKIT_DEVICE TileReader(const TilePlan& plan, const S& source, const AddressRange& valid)
      : runs_(plan.source),
        valid_(valid),
        source_(source),
        tile_(plan.tile),
        entries_(shared_memory<Entry>(plan.source_entries)) {}

  // The tile starts at `address` in the source, and at `offset` in shared memory.
  WAVEKIT_DEVICE void ListRuns(long_index_t address, int offset, std::uint32_t tile_marks) const {
    WAVEKIT_NO_UNROLL
    for (int run = get_thread_local_1d_id(); run < runs_.starts.Count(); run += get_block_size()) {
      const WalkPlace place = runs_.starts(run);
      const int length = (place.marks & tile_marks) != 0 ? 0 : runs_.length.In(tile_marks);
      entries_[run] =
          Cover(address + place.offsets[0] + runs_.lowest,
                offset + static_cast<int>(place.offsets[1]) + runs_.lowest * kBytes, length);
    }
  }

  WAVEKIT_DEVICE void Read() const {
    const int item_count = runs_.VectorCount();
    tile_.Fill(source_, item_count, [&](int item) {
      const int run = runs_.vectors.Divide(math::min(item, item_count - 1));
      const int vector = item - run * runs_.vectors.Divisor();
      const Entry entry = entries_[run];
      return TileVector{vector < entry.vector_count,
                        entry.address + static_cast<unsigned>(vector * kWidth),
                        entry.offset + vector * kVectorBytes};
    });
  }

 private:
  // The aligned vectors that cover a run. At the ends of the tensor, it copies what they can't.
  WAVEKIT_DEVICE Entry Cover(long_index_t address, int offset, int length) const {
    const int before = misalignment<kWidth>(source_, address);
    const int count = length > 0 ? (before + length + kWidth - 1) / kWidth : 0;
    Entry entry{address - before, offset - before * kBytes, count};
    if (valid_.Holds(entry.address, count * kWidth)) {
      return entry;
    }
    const auto within_run = [&](long_index_t bound) {
      return static_cast<int>(math::clamp(bound - entry.address, 0, count * kWidth));
    };
    const int begin = within_run(valid_.begin);
    const int end = within_run(valid_.end);
    const int first = (begin + kWidth - 1) / kWidth;
    const int whole = math::max(end / kWidth - first, 0);
    wait_for_previous_kernel();  // the kernel itself waits only once the runs are listed
    WAVEKIT_NO_UNROLL
    for (int i = begin; i < end - whole * kWidth; ++i) {
      const int position = i < first * kWidth ? i : i + whole * kWidth;
      tile_.Set(entry.offset + position * kBytes,
                load_staged<1>(source_, entry.address + position)[0]);
    }
    return {entry.address + first * kWidth, entry.offset + first * kVectorBytes, whole};
  }

  const SourceRuns& runs_;
  const AddressRange& valid_;
  const S& source_;
  Tile tile_;
  Entry* entries_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
