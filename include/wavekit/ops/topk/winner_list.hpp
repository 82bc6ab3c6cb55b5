// Winners too many for shared memory: their list in scratch, its stable sort, and their output.
#pragma once

#include "wavekit/collective/sort.hpp"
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

  WAVEKIT_DEVICE Tile Of(long_index_t block) const {
    const long_index_t row = per_row.Divide(block);
    const long_index_t first = (block - row * per_row.Divisor()) * size;
    return {row, first, math::min(first + size, k)};
  }

  FastDivisor per_row;
  long_index_t size;
  long_index_t k;
};

// Sorts each tile if `run` is 0, and otherwise merges pairs of sorted runs of that length.
struct SortListKernel {
  static constexpr int kMaxThreads = 512;

  template <class Key>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const WinnerList<Key>& from,
                                 const WinnerList<Key>& to) const {
    wait_for_previous_kernel();
    allow_next_kernel();
    const ListTiles::Tile tile = tiles.Of(first_block + get_block_1d_id());
    const long_index_t row_start = tile.row * tiles.k;
    const long_index_t start = row_start + tile.first;
    const int count = static_cast<int>(tile.end - tile.first);
    const int thread = get_thread_local_1d_id();
    if (run == 0) {
      Candidate<Key>* list = shared_memory<Candidate<Key>>();
      for (int i = thread; i < count; i += kMaxThreads) {
        list[i] = {from.keys[start + i], static_cast<std::uint32_t>(i)};
      }
      block_sync_lds();
      list = block_sort(list, list + kSortTile, count);
      for (int i = thread; i < count; i += kMaxThreads) {
        to.Set(start + i, list[i].key, from.positions.Get(start + list[i].position));
      }
      return;
    }
    const long_index_t partner = (tile.first & -run) ^ run;
    const Key* others = from.keys + row_start + partner;
    const bool ties_precede = (tile.first & run) != 0;
    WAVEKIT_NO_UNROLL
    for (int i = thread; i < count; i += kMaxThreads) {
      const Key key = from.keys[start + i];
      const long_index_t preceding = count_preceding(
          math::min(run, tiles.k - partner), run,
          [&](long_index_t j) { return others[j] > key || (ties_precede && others[j] == key); });
      to.Set(row_start + (tile.first & ~run) + i + preceding, key, from.positions.Get(start + i));
    }
  }

  ListTiles tiles;
  long_index_t run;
};

struct WriteListKernel {
  static constexpr int kMaxThreads = 512;
  static constexpr int kSharedBytes = sizeof(BlockScratch<Array<double, 2>>);

  template <class Rows, class Winners>
  WAVEKIT_DEVICE void operator()(
      long_index_t first_block, const Rows& rows, const Winners& winners,
      [[maybe_unused]] const Summary<typename Rows::Key, typename Rows::State>& summary,
      const WinnerList<typename Rows::Key>& list) const {
    wait_for_previous_kernel();
    const ListTiles::Tile tile = tiles.Of(first_block + get_block_1d_id());
    const TopkRow row = rows.Row(tile.row);
    const Offsets<3> start = winners.starts(tile.row);
    const long_index_t list_start = tile.row * rows.k;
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
        winners.Write(rows, row, start, slot, list.keys[list_start + slot],
                      list.positions.Get(list_start + slot), normalizer);
      } else {
        winners.WriteUnused(rows, start, slot);
      }
    }
  }

  ListTiles tiles;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
