// Gathers a tile's runs of the sink from shared memory, as aligned vectors and their edges.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/tile_plan.hpp"
#include "wavekit/platform/intrinsics.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// One access to shared memory. The compiler would otherwise make one for each field.
template <class Entry>
WAVEKIT_DEVICE Entry read_entry(const Entry& entry) {
  auto words = *reinterpret_cast<const Vector<std::uint32_t, 4>*>(&entry);
  WAVEKIT_UNROLL
  for (std::uint32_t& word : words.words) platform::optimization_barrier(word);
  return bit_cast<Entry>(words);
}

template <Source S, Sink Y>
class TileWriter {
  static constexpr int kWidth = kGatherWidth<S, Y>;

  struct alignas(kRunEntryBytes) Entry {
    long_index_t address;
    int offset;
    // Positions in the lap: of its first element, its first vector, and its end.
    std::uint8_t begin;
    std::uint8_t head;
    std::uint16_t end;
  };

 public:
  WAVEKIT_DEVICE TileWriter(const TilePlan& plan, const S& source, const Y& sink)
      : runs_(plan.sink),
        source_(source),
        sink_(sink),
        tile_(plan.tile),
        entries_(shared_memory<Entry>(plan.sink_entries)),
        table_(shared_memory<int>(plan.table)) {}

  WAVEKIT_DEVICE void ListLaps(long_index_t address, int offset, std::uint32_t tile_marks) const {
    const int run_length = runs_.length.In(tile_marks);
    const Reach reach = ReachOfRuns(run_length);
    WAVEKIT_NO_UNROLL
    for (int i = FromLastThread(); i < runs_.LapCount(); i += get_block_size()) {
      const auto [run, lap] = runs_.laps.DivideWithRemainder(i);
      const int before = lap * runs_.lap_length;
      const WalkPlace place = runs_.starts(run);
      const long_index_t start = address + place.offsets[0] + before * runs_.step;
      const auto rounded_up = [&](int position, int multiple) {
        const std::uint32_t low_bits =
            sink_.Origin() + static_cast<std::uint32_t>(start) + position;
        return position + static_cast<int>(-low_bits & (multiple - 1));
      };
      const int length = math::min(run_length - before, runs_.lap_length);
      const int begin = lap == 0 && !reach.has_predecessor ? 0 : rounded_up(0, runs_.sector);
      const int end = (place.marks & tile_marks) != 0 || length <= 0
                          ? 0
                          : math::min(rounded_up(length, runs_.sector), reach.length - before);
      entries_[i] = {start, offset + static_cast<int>(place.offsets[1]) + lap * runs_.lap_bytes,
                     static_cast<std::uint8_t>(begin),
                     static_cast<std::uint8_t>(math::min(rounded_up(begin, kWidth), end)),
                     static_cast<std::uint16_t>(end)};
    }
  }

  // Windows overlap, so that a vector's offsets are consecutive entries at any alignment.
  WAVEKIT_DEVICE void FillTable() const {
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < runs_.table_length; i += get_block_size()) {
      const auto offset = static_cast<int>(runs_.elements(i).offsets[1]);
      const int index = TableIndex(i);
      table_[index] = offset;
      if (i >= kWidth && kWidth + i % kWidth < runs_.window) {
        table_[index - runs_.window + kWidth] = offset;
      }
    }
  }

  WAVEKIT_DEVICE void WriteVectors() const {
    if (runs_.table_length == 0) {
      const int stride = runs_.element_bytes;
      ForEachVector([&](const Entry& entry, int position) {
        const int first = entry.offset + position * stride;
        return tile_.template Gather<kWidth>([&](int i) { return first + i * stride; });
      });
      return;
    }
    Registers<int, kWidth> offsets;
    int known_position = -1;
    ForEachVector([&](const Entry& entry, int position) {
      if (position != known_position) {
        known_position = position;
        const int* window = table_ + TableIndex(position);
        WAVEKIT_UNROLL
        for (int i = 0; i < kWidth; ++i) offsets(i) = window[i];
      }
      return tile_.template Gather<kWidth>([&](int i) { return entry.offset + offsets[i]; });
    });
  }

  WAVEKIT_DEVICE void WriteEdges(std::uint32_t tile_marks) const {
    const Reach reach = ReachOfRuns(runs_.length.In(tile_marks));
    if (!runs_.has_edges || (reach.has_predecessor && reach.length == LongestReach())) return;
    if (runs_.step != 1) {
      WriteElements(runs_.lap_length, runs_.step, [](const Entry& /*entry*/, int i) { return i; });
      return;
    }
    const bool both_ends = !reach.has_predecessor && reach.length < runs_.lap_length + runs_.sector;
    WriteElements((both_ends ? 2 : 1) * (kWidth - 1), 1, [](const Entry& entry, int i) {
      const int position = entry.begin + i;
      return position < entry.head ? position : position + ((entry.end - entry.head) & -kWidth);
    });
  }

 private:
  // A thread keeps to one vector of each lap, so its position changes only with the alignment.
  template <class GatherAt>
  WAVEKIT_DEVICE void ForEachVector(GatherAt&& gather_at) const {
    const int laps_at_once = runs_.vectors.Divide(get_block_size());
    const auto [first, vector] = runs_.vectors.DivideWithRemainder(get_thread_local_1d_id());
    if (first >= laps_at_once || runs_.step != 1) return;
    WAVEKIT_NO_UNROLL
    for (int lap = first; lap < runs_.LapCount(); lap += laps_at_once) {
      const Entry entry = read_entry(entries_[lap]);
      const int position = entry.head + vector * kWidth;
      if (position + kWidth > entry.end) continue;
      store_staged(sink_, entry.address + position, source_, gather_at(entry, position));
    }
  }

  // Writes up to `most` single elements of each lap, the i-th at `position_of(entry, i)`.
  template <class PositionOf>
  WAVEKIT_DEVICE void WriteElements(int most, long_index_t step, PositionOf&& position_of) const {
    const int shift = platform::bit_width(static_cast<unsigned>(most - 1));
    const int item_count = runs_.LapCount() << shift;
    WAVEKIT_NO_UNROLL
    for (int item = get_thread_local_1d_id(); item < item_count; item += get_block_size()) {
      const Entry entry = read_entry(entries_[item >> shift]);
      const int position = position_of(entry, item & ((1 << shift) - 1));
      if (position >= entry.end) continue;
      const int offset =
          runs_.table_length == 0 ? position * runs_.element_bytes : table_[TableIndex(position)];
      store_staged(sink_, entry.address + position * step, source_,
                   Vector<staging_t<S>, 1>{tile_.Get(entry.offset + offset)});
    }
  }

  // How far this tile's runs could go on, counting the tiles that they are joined to.
  struct Reach {
    bool has_predecessor;
    int length;
  };

  WAVEKIT_DEVICE int LongestReach() const { return runs_.length.whole + runs_.sector; }

  WAVEKIT_DEVICE Reach ReachOfRuns(int run_length) const {
    const FastDivisor32& tiles = runs_.joined_tiles;
    if (tiles.Divisor() == 1) return {false, run_length};
    const int position = runs_.tiles_between.Divide(get_block_1d_id());
    const int tile = tiles.DivideWithRemainder(position).remainder;
    const long_index_t left = runs_.joined_length - long_index_t{tile} * runs_.length.whole;
    return {tile > 0, static_cast<int>(math::min(left, LongestReach()))};
  }

  // The first threads are busy listing the source's runs.
  WAVEKIT_DEVICE static int FromLastThread() {
    return get_block_size() - 1 - get_thread_local_1d_id();
  }

  WAVEKIT_DEVICE int TableIndex(unsigned position) const {
    return static_cast<int>(position / kWidth * runs_.window + position % kWidth);
  }

  const SinkRuns& runs_;
  const S& source_;
  const Y& sink_;
  SharedTile<staging_t<S>> tile_;
  Entry* entries_;
  int* table_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
