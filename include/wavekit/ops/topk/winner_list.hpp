// Winners too many for shared memory: their list in scratch, its stable sort, and their output.
#pragma once

#include "wavekit/collective/block_sort.hpp"
#include "wavekit/ops/topk/normalizer.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/winners.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// k entries for each row.
template <class Key>
struct WinnerList {
  WAVEKIT_DEVICE void Set(long_index_t i, Key key, long_index_t position) const {
    keys[i] = key;
    positions.Set(i, position);
  }

  Key* keys;
  IntegerArray positions;
};

// Which part of which row's list a block takes.
struct ListTiles {
  struct Tile {
    long_index_t row;
    long_index_t first;
    long_index_t end;
  };

  ListTiles(long_index_t list_length, long_index_t tile_length)
      : per_row(math::integer_divide_ceil(list_length, tile_length)),
        size(tile_length),
        k(list_length) {}

  long_index_t PerRow() const { return per_row.Divisor(); }

  WAVEKIT_DEVICE Tile Of(long_index_t block) const {
    const auto [row, tile] = per_row.DivideWithRemainder(block);
    const long_index_t first = tile * size;
    return {row, first, math::min(first + size, k)};
  }

  FastDivisor per_row;
  long_index_t size;
  long_index_t k;
};

// Sorts each tile if `run_tiles` is 0, and otherwise merges pairs of runs of that many tiles.
struct SortListKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kTile = kMaxThreads * kSortShare;

  template <class Key>
  struct Shared {
    Candidate<Key> lists[2][kTile];
    long_index_t splits[2];
  };

  template <class Key>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const WinnerList<Key>& from,
                                 const WinnerList<Key>& to) const {
    allow_next_kernel();
    wait_for_previous_kernel();
    Shared<Key>& shared = *shared_memory<Shared<Key>>();
    const ListTiles::Tile tile = tiles.Of(first_block + get_block_1d_id());
    const long_index_t row_start = tile.row * tiles.k;
    const int count = static_cast<int>(tile.end - tile.first);
    const int thread = get_thread_local_1d_id();

    // The tile takes `first_count` entries from `first` on, and the rest from `second` on.
    long_index_t first = row_start + tile.first;
    long_index_t second = 0;
    int first_count = count;
    if (run_tiles > 0) {
      const long_index_t begin = (tile.first / kTile & (-2 * run_tiles)) * kTile;
      const long_index_t middle = math::min(begin + run_tiles * kTile, tiles.k);
      const long_index_t end = math::min(middle + run_tiles * kTile, tiles.k);
      const Key* keys = from.keys + row_start;
      if (thread < 2) {
        shared.splits[thread] = merge_split(
            middle - begin, end - middle, (thread == 0 ? tile.first : tile.end) - begin,
            [&](long_index_t i, long_index_t j) { return keys[middle + j] > keys[begin + i]; });
      }
      block_sync_lds();
      first = row_start + begin + shared.splits[0];
      second = row_start + middle + (tile.first - begin - shared.splits[0]);
      first_count = static_cast<int>(shared.splits[1] - shared.splits[0]);
    }
    const auto entry_of = [&](int i) {
      return i < first_count ? first + i : second + (i - first_count);
    };

    static_for<0, kTile, kMaxThreads>{}([&](auto round) {
      const int i = round + thread;
      if (i < count) shared.lists[0][i] = {from.keys[entry_of(i)], static_cast<std::uint32_t>(i)};
    });
    block_sync_lds();
    const Candidate<Key>* sorted = shared.lists[1];
    if (run_tiles == 0) {
      sorted = block_sort(shared.lists[0], shared.lists[1], count);
    } else {
      if (thread * kSortShare < count) {
        merge_share(shared.lists[0], 0, first_count, count, thread * kSortShare, shared.lists[1]);
      }
      block_sync_lds();
    }
    Registers<long_index_t, kSortShare> positions;
    static_for<0, kSortShare>{}([&](auto round) {
      const int i = round * kMaxThreads + thread;
      if (i < count) positions(round) = from.positions.Get(entry_of(sorted[i].position));
    });
    static_for<0, kSortShare>{}([&](auto round) {
      const int i = round * kMaxThreads + thread;
      if (i < count) to.Set(row_start + tile.first + i, sorted[i].key, positions[round]);
    });
  }

  ListTiles tiles;
  long_index_t run_tiles;
};

struct WriteListKernel {
  static constexpr int kMaxThreads = 512;
  static constexpr int kSharedBytes = sizeof(BlockScratch<Array<double, 2>>);

  template <class Rows, class Winners>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows, const Winners& winners,
                                 [[maybe_unused]] const SummaryOf<Rows>& summary,
                                 const WinnerList<typename Rows::Key>& list) const {
    wait_for_previous_kernel();
    const ListTiles::Tile tile = tiles.Of(first_block + get_block_1d_id());
    const TopkRow row = rows.Row(tile.row);
    const Offsets<3> start = winners.layout->starts(tile.row);
    const long_index_t list_start = tile.row * rows.K();
    typename Rows::State normalizer{};
    if constexpr (Rows::Scoring::kNormalizes) {
      RunningState state{rows.scoring};
      normalizer = block_normalizer(
          rows, tile.row, row, summary, summary.states_per_row > 0, state,
          [&](long_index_t i) { return list.keys[list_start + i]; },
          *shared_memory<BlockScratch<typename Rows::State>>());
    }
    WAVEKIT_NO_UNROLL
    for (long_index_t slot = tile.first + get_thread_local_1d_id(); slot < tile.end;
         slot += kMaxThreads) {
      if (slot < row.wanted) {
        // An input that changed between the steps may have left gaps in the list.
        const long_index_t position =
            math::clamp(list.positions.Get(list_start + slot), 0, row.length - 1);
        winners.Write(rows, row, start, slot, list.keys[list_start + slot], position, normalizer);
      } else {
        winners.WriteUnused(rows, start, slot);
      }
    }
  }

  ListTiles tiles;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
