// Moves one tile a block: aligned vectors into shared memory, and aligned vectors out of it.
#pragma once

#include <cstdint>

#include "wavekit/ops/copy/tile_plan.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S>
class TileReader {
  static constexpr int kWidth = kStagedWidth<S>;
  static constexpr int kBytes = sizeof(staged_t<S>);
  using Tile = SharedTile<staged_t<S>>;

  struct alignas(kRunEntryBytes) Entry {
    long_index_t address;
    int offset;
    int vector_count;
  };

 public:
  WAVEKIT_DEVICE TileReader(const TilePlan& plan, const S& source)
      : runs_(plan.source),
        source_(source),
        tile_(plan.tile),
        entries_(shared_memory<Entry>(plan.source_entries)) {}

  // The tile starts at `address` in the source, and at `offset` in shared memory.
  WAVEKIT_DEVICE void ListRuns(long_index_t address, int offset, std::uint32_t tile_marks) const {
    WAVEKIT_NO_UNROLL
    for (int run = get_thread_local_1d_id(); run < runs_.starts.Count(); run += get_block_size()) {
      const WalkPlace place = runs_.starts(run);
      const int length = (place.marks & tile_marks) != 0 ? 0 : runs_.length.In(tile_marks);
      entries_[run] = Cover(address + place.offsets[0] + runs_.lowest,
                            offset + static_cast<int>(place.offsets[1]) + runs_.lowest * kBytes,
                            length);
    }
  }

  WAVEKIT_DEVICE void Read() const {
    const int item_count = runs_.starts.Count() * runs_.vectors.Divisor();
    tile_.Fill(source_, item_count, [&](int item) {
      const int run = runs_.vectors.Divide(math::min(item, item_count - 1));
      const int vector = item - run * runs_.vectors.Divisor();
      const Entry entry = entries_[run];
      return TileVector{vector < entry.vector_count, entry.address + vector * kWidth,
                        entry.offset + vector * kVectorBytes};
    });
  }

 private:
  // The aligned vectors that cover a run. At the ends of the span, it copies what they can't.
  WAVEKIT_DEVICE Entry Cover(long_index_t address, int offset, int length) const {
    const int before = misalignment<kWidth>(source_, address);
    const int count = length > 0 ? (before + length + kWidth - 1) / kWidth : 0;
    Entry entry{address - before, offset - before * kBytes, count};
    if (entry.address >= runs_.span_begin && entry.address + count * kWidth <= runs_.span_end) {
      return entry;
    }
    const auto within_run = [&](long_index_t bound) {
      return static_cast<int>(math::min(math::max(bound - entry.address, 0), count * kWidth));
    };
    const int begin = within_run(runs_.span_begin);
    const int end = within_run(runs_.span_end);
    const int first = (begin + kWidth - 1) / kWidth;
    const int whole = math::max(end / kWidth - first, 0);
    WAVEKIT_NO_UNROLL
    for (int i = begin; i < end - whole * kWidth; ++i) {
      const int position = i < first * kWidth ? i : i + whole * kWidth;
      tile_.Set(entry.offset + position * kBytes,
                load_staged<1>(source_, entry.address + position)[0]);
    }
    return {entry.address + first * kWidth, entry.offset + first * kVectorBytes, whole};
  }

  const SourceRuns& runs_;
  const S& source_;
  Tile tile_;
  Entry* entries_;
};

template <Source S, Sink Y>
class TileWriter {
  static constexpr int kWidth = kGatherWidth<S, Y>;

  struct alignas(kRunEntryBytes) Entry {
    long_index_t address;
    int offset;
    std::uint16_t head;  // elements before the first vector
    std::uint16_t length;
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
    const int lap_length = runs_.elements.Count();
    WAVEKIT_NO_UNROLL
    for (int i = FromLastThread(); i < runs_.LapCount(); i += get_block_size()) {
      const int run = runs_.laps.Divide(i);
      const int lap = i - run * runs_.laps.Divisor();
      const WalkPlace place = runs_.starts(run);
      const long_index_t start = address + place.offsets[0] + lap * lap_length * runs_.step;
      const int left = runs_.length.In(tile_marks) - lap * lap_length;
      const int length =
          (place.marks & tile_marks) != 0 ? 0 : math::min(math::max(left, 0), lap_length);
      const int head = runs_.step == 1 ? -misalignment<kWidth>(sink_, start) & (kWidth - 1) : length;
      entries_[i] = {start, offset + static_cast<int>(place.offsets[1]) + lap * runs_.lap_bytes,
                     static_cast<std::uint16_t>(math::min(head, length)),
                     static_cast<std::uint16_t>(length)};
    }
  }

  // Windows overlap, so that a vector's offsets are consecutive entries at any alignment.
  WAVEKIT_DEVICE void FillTable() const {
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id(); i < runs_.elements.Count(); i += get_block_size()) {
      const auto offset = static_cast<int>(runs_.elements(i).offsets[1]);
      const int index = TableIndex(i);
      table_[index] = offset;
      if (i >= kWidth && kWidth + i % kWidth < runs_.window) {
        table_[index - runs_.window + kWidth] = offset;
      }
    }
  }

  // A thread keeps to one vector of each lap, so its offsets change only with the alignment.
  WAVEKIT_DEVICE void WriteVectors() const {
    const int laps_at_once = runs_.vectors.Divide(get_block_size());
    const int first = runs_.vectors.Divide(get_thread_local_1d_id());
    const int vector = get_thread_local_1d_id() - first * runs_.vectors.Divisor();
    if (first >= laps_at_once) return;
    const int* window = table_ + vector * runs_.window;
    StaticBuffer<AddressSpaceEnum::Vgpr, int, kWidth> offsets;
    int head = -1;
    WAVEKIT_NO_UNROLL
    for (int lap = first; lap < runs_.LapCount(); lap += laps_at_once) {
      const Entry entry = entries_[lap];
      const int position = entry.head + vector * kWidth;
      if (position + kWidth > entry.length) continue;
      if (entry.head != head) {
        head = entry.head;
        WAVEKIT_UNROLL
        for (int i = 0; i < kWidth; ++i) offsets(i) = window[head + i];
      }
      store_staged(sink_, entry.address + position, source_,
                   tile_.template Gather<kWidth>([&](int i) { return entry.offset + offsets[i]; }));
    }
  }

  WAVEKIT_DEVICE void WriteEdges() const {
    const int item_count = runs_.has_edges ? runs_.LapCount() * runs_.edges.Divisor() : 0;
    WAVEKIT_NO_UNROLL
    for (int item = get_thread_local_1d_id(); item < item_count; item += get_block_size()) {
      const int lap = runs_.edges.Divide(item);
      const Entry entry = entries_[lap];
      int position = item - lap * runs_.edges.Divisor();
      if (position >= entry.head) position += (entry.length - entry.head) & -kWidth;
      if (position >= entry.length) continue;
      const int offset = entry.offset + table_[TableIndex(position)];
      store_staged(sink_, entry.address + position * runs_.step, source_,
                   Vector<staged_t<S>, 1>{tile_.Get(offset)});
    }
  }

 private:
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
  SharedTile<staged_t<S>> tile_;
  Entry* entries_;
  int* table_;
};

struct TileKernel {
  static constexpr int kMaxThreads = kMaxTileThreads;
  static constexpr int kMinBlocks = 4;

  template <Source S, Sink Y>
  WAVEKIT_DEVICE void operator()(const TilePlan& plan, const S& source, const Y& sink) const {
    const WalkPlace tile = plan.tiles(get_block_1d_id());
    const long_index_t address = plan.origins[kSource] + tile.offsets[kSource];
    const int offset = plan.tile_origin + misalignment<kStagedWidth<S>>(source, address) *
                                              static_cast<int>(sizeof(staged_t<S>));
    const TileReader<S> reader(plan, source);
    const TileWriter<S, Y> writer(plan, source, sink);
    reader.ListRuns(address, offset, tile.marks);
    writer.ListLaps(plan.origins[kSink] + tile.offsets[kSink], offset, tile.marks);
    block_sync_lds();
    reader.Read();
    writer.FillTable();
    block_sync_lds();
    writer.WriteVectors();
    writer.WriteEdges();
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
