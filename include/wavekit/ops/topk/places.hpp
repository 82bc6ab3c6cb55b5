// Sets of places in a row that a block goes through, and the loop that turns them into candidates.
//
// A set has `count` members. `At(i, present)` gives the i-th, and for an i past the end one that is
// safe to load, so that loads need no test.
#pragma once

#include "wavekit/collective/block_select.hpp"
#include "wavekit/collective/row_split.hpp"
#include "wavekit/core/loops.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct FirstPlaces {
  WAVEKIT_DEVICE int At(int i, bool& present) const {
    present = i < count;
    return math::min(i, count - 1);
  }

  int count;
};

// The 2^bits places within each of some listed runs, as far as the row's `last`.
template <class Key>
struct PlacesInRuns {
  WAVEKIT_DEVICE int At(int i, bool& present) const {
    const int within = math::min(i, count - 1);
    const int place =
        static_cast<int>(runs[within >> bits].position << bits) + (within & ((1 << bits) - 1));
    present = i < count && place <= last;
    return math::min(place, last);
  }

  const Candidate<Key>* runs;
  int bits;
  int count;
  int last;
};

// Elements after the row's head, then the edges of the row, which are in no run.
template <class Key, int Width>
struct PlacesAndEdges {
  WAVEKIT_DEVICE int At(int i, bool& present) const {
    if (i < inner.count || split.edge_count == 0) return split.head + inner.At(i, present);
    present = i < count;
    return split.EdgePosition(math::min(i, count - 1) - inner.count);
  }

  PlacesInRuns<Key> inner;
  RowSplit<Width, int> split;
  int count = inner.count + split.edge_count;
};

// Place p stands for GroupSize candidates from position `first_position` + p * GroupSize on.
// A batch's loads are all issued before `to_keys(loaded, place)` sees any.
template <class Key, int Groups, int GroupSize, class Places, class Load, class ToKeys, class Visit>
WAVEKIT_DEVICE void for_each_batch(const Places& places, const Load& load, const ToKeys& to_keys,
                                   const Visit& visit, int first_position = 0) {
  const int threads = get_block_size();
  WAVEKIT_NO_UNROLL
  for (int first = get_thread_local_1d_id(); first < places.count; first += Groups * threads) {
    Registers<decltype(load(0)), Groups> loaded;
    Registers<int, Groups> place;
    Registers<bool, Groups> present;
    static_for<0, Groups>{}([&](auto i) {
      place(i) = places.At(first + i * threads, present(i));
      loaded(i) = load(place[i]);
    });
    CandidateBatch<Key, Groups, GroupSize> batch;
    static_for<0, Groups>{}([&](auto i) {
      batch.Set(i, to_keys(loaded[i], place[i]), first_position + place[i] * GroupSize, present[i]);
    });
    visit(batch);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
