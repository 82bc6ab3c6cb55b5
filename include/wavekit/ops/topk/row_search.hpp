// A block's search of one row: down the levels of a summary, to its vectors, to their elements.
#pragma once

#include <cstdint>

#include "wavekit/collective/sorting_network.hpp"
#include "wavekit/ops/topk/places.hpp"
#include "wavekit/ops/topk/summary.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Each step selects among what the step before it listed, into the other of two lists.
template <class Rows>
class RowSearch {
  using Key = Rows::Key;
  using Item = Candidate<Key>;
  using Children = PlacesInRuns<Key>;
  using Keys = Vector<Key, kSummaryKeyGroup>;
  using Held = Rows::StoredVector;
  static constexpr int kWidth = Rows::kWidth;
  static constexpr int kWidthBits = math::log2_floor(kWidth);
  // The whole row is one run, at position 0.
  static constexpr int kRowBits = 30;

 public:
  struct Shared {
    BlockSelector<Key>::Shared selector;
    Item whole_row;
  };

  // The block passes a barrier before the first step.
  WAVEKIT_DEVICE RowSearch(const Rows& rows, const TopkRow& row, Shared& shared, Item* list,
                           Item* spare, int capacity)
      : rows_(rows),
        address_(row.address),
        length_(static_cast<int>(row.length)),
        contiguous_(rows.Step() == 1),
        split_(rows.source, row.address, contiguous_ ? length_ : 0),
        selector_(shared.selector),
        parents_(&shared.whole_row),
        list_(list),
        spare_(spare),
        capacity_(capacity) {
    if (get_thread_local_1d_id() == 0) shared.whole_row = {};
  }

  WAVEKIT_DEVICE Item* List() const { return list_; }
  WAVEKIT_DEVICE Item* Spare() const { return spare_; }
  WAVEKIT_DEVICE int Count() const { return count_; }

  // Lists the `need` best runs of a level, and a few more. If the keys are samples and not maxima,
  // it only takes their bound.
  WAVEKIT_DEVICE void SelectRuns(const Key* keys, int run_bits, int need, bool sampled) {
    const int covered = contiguous_ ? split_.vector_count * kWidth : length_;
    const int runs = (covered + (1 << run_bits) - 1) >> run_bits;
    const Children groups = ChildrenOfListed(run_bits + math::log2_floor(kSummaryKeyGroup),
                                             (runs + kSummaryKeyGroup - 1) / kSummaryKeyGroup);
    const auto keys_of = [&](int group) {
      Keys found = reinterpret_cast<const Keys*>(keys)[group];
      WAVEKIT_UNROLL
      for (int i = 1; i < kSummaryKeyGroup; ++i) {
        if (group * kSummaryKeyGroup + i >= runs) found(i) = 0;
      }
      return found;
    };
    const auto for_each = [&](const auto& visit) {
      for_each_batch<Key, 2, kSummaryKeyGroup>(
          groups, keys_of, [](const Keys& found, int /*group*/) { return found; }, visit);
    };
    const bool first_level = run_bits_ == kRowBits;
    Item bound = BoundOn(run_bits, 0);
    if (first_level) {
      bound.key = Survey(groups.count, need, keys_of);
      likely_fits_ = runs <= Limit(need) && !sampled;
    }
    selector_.Begin(bound, runs - 1, top_, true);
    if (sampled) {
      selector_.Narrow(need, need + need / 8 + 1, for_each);
      if (runs >= need) TakeBound(run_bits);
    } else {
      Descend(run_bits, need, for_each);
    }
    // The bound of any level nearly fits the next, unless neighbours are alike.
    if (first_level) likely_fits_ = true;
  }

  // Lists the `need` best vectors of the listed runs, and a few more.
  WAVEKIT_DEVICE void SelectVectors(int need) {
    const Children vectors = ChildrenOfListed(kWidthBits, split_.vector_count);
    const auto best_key = [&](const Held& held, int vector) {
      return Vector<Key, 1>{rows_.order.BestKeyOf(rows_.source.Decode(held, AddressOf(vector)))};
    };
    if (selector_.CutsTies()) likely_fits_ = false;
    selector_.Begin(BoundOn(kWidthBits, 0), split_.vector_count - 1, top_, true);
    Descend(kWidthBits, need, [&](const auto& visit) {
      for_each_batch<Key, 4, 1>(
          vectors, [&](int vector) { return Fetch(vector); }, best_key, visit);
    });
  }

  // Lists the row's best `need` elements, and others: up to `limit` if it has to narrow them.
  WAVEKIT_DEVICE void SelectElements(int need, int limit) {
    const bool streams = contiguous_ && run_bits_ == kRowBits;
    const Children singles =
        ChildrenOfListed(0, contiguous_ ? (streams ? 0 : split_.vector_count * kWidth) : length_);
    const auto for_each = [&](const auto& visit) {
      if (streams) ForEachVectorOfRow(visit);
      ForEachSingle(singles, visit);
    };
    Item bound = BoundOn(0, split_.head);
    likely_fits_ = bound.Beats(Item::Worst()) ? likely_fits_ : length_ <= capacity_;
    // Among ties, most of each listed vector reaches the bound.
    if (run_bits_ != kRowBits && selector_.CutsTies() && singles.count > capacity_)
      likely_fits_ = false;
    // A sample's bound may be too high, so the second try has none. That try finds too few only if
    // the row has changed meanwhile.
    WAVEKIT_NO_UNROLL
    for (int tries = 0; tries < 2; ++tries) {
      selector_.Begin(bound, length_ - 1, top_, run_bits_ != kRowBits);
      count_ = selector_.Select(spare_, need, limit, capacity_, likely_fits_, for_each);
      if (count_ >= need) break;
      bound = Item::Worst();
      likely_fits_ = false;
    }
    SwapLists();
  }

  // Raises the bound until at most `limit` of the listed elements reach it, and returns it.
  // With `compact`, those become the list.
  WAVEKIT_DEVICE Item Shorten(int need, int limit, bool compact) {
    if (count_ <= limit) return selector_.Bound();
    const auto for_each = [&](const auto& visit) {
      constexpr int kAtOnce = 2;
      const int threads = get_block_size();
      WAVEKIT_NO_UNROLL
      for (int first = get_thread_local_1d_id(); first < count_; first += kAtOnce * threads) {
        CandidateBatch<Key, kAtOnce> batch;
        static_for<0, kAtOnce>{}([&](auto i) {
          const Item item = list_[math::min(first + i * threads, count_ - 1)];
          batch.Set(i, Vector<Key, 1>{item.key}, item.position, first + i * threads < count_);
        });
        visit(batch);
      }
    };
    selector_.Narrow(need, limit, for_each);
    if (compact) {
      count_ = selector_.List(spare_, limit, for_each);
      if (count_ > limit) count_ = 0;  // only if the row has changed
      SwapLists();
    }
    return selector_.Bound();
  }

 private:
  // The groups of runs, the vectors or the elements within the listed runs.
  WAVEKIT_DEVICE Children ChildrenOfListed(int child_bits, int in_row) const {
    const int bits = run_bits_ - child_bits;
    return {parents_, bits, run_bits_ == kRowBits ? in_row : count_ << bits, in_row - 1};
  }

  // The length to which a list of runs is narrowed. The slack saves passes.
  WAVEKIT_DEVICE int Limit(int need) const { return math::min(need + need / 8 + 2, capacity_); }

  WAVEKIT_DEVICE long_index_t AddressOf(int vector) const {
    return address_ + split_.VectorPosition(vector);
  }

  WAVEKIT_DEVICE Held Fetch(int vector) const {
    return rows_.source.template Fetch<kWidth>(AddressOf(vector));
  }

  // The last bound, as one on its runs' children: ties count up to the end of its run.
  WAVEKIT_DEVICE Item BoundOn(int child_bits, int first_child) const {
    if (!bound_.Beats(Item::Worst())) return bound_;
    return {bound_.key, first_child + ((bound_.position + 1) << (bound_bits_ - child_bits)) - 1};
  }

  WAVEKIT_DEVICE void TakeBound(int run_bits) {
    bound_ = selector_.Bound();
    bound_bits_ = run_bits;
  }

  WAVEKIT_DEVICE void SwapLists() {
    Item* const filled = spare_;
    spare_ = list_;
    list_ = filled;
  }

  // Lists the best `need` of the children that `for_each` gives, and makes them the listed runs.
  template <class ForEach>
  WAVEKIT_DEVICE void Descend(int run_bits, int need, const ForEach& for_each) {
    // A list that grew much would cost the next step more than narrowing it does here.
    const int most =
        run_bits_ == kRowBits ? capacity_ : math::min(count_ + count_ / 3 + 8, capacity_);
    count_ = selector_.Select(spare_, need, Limit(need), math::max(most, Limit(need)), likely_fits_,
                              for_each);
    bound_ = Item::Worst();
    if (count_ >= need) TakeBound(run_bits);
    SwapLists();
    parents_ = list_;
    run_bits_ = run_bits;
  }

  // Finds the best key, and returns one that at least `need` keys reach.
  template <class KeysOf>
  WAVEKIT_DEVICE Key Survey(int groups, int need, const KeysOf& keys_of) {
    typename BlockSelector<Key>::KeyRange range{~Key{0}, 0};
    const int thread = get_thread_local_1d_id();
    for (int group = thread; group < groups; group += get_block_size()) {
      const Keys keys = keys_of(group);
      const Key best = math::max(keys[0], keys[1], keys[2], keys[3]);
      range = {math::min(range.least, best), math::max(range.greatest, best)};
    }
    // Each full wave vouches for its share of the keys needed, by as many of its lanes' best.
    const int waves = math::min(groups, get_block_size()) / kWaveSize;
    if (need <= waves * kWaveSize) {
      const Key ranked = wave_sort(range.greatest);
      const int lane = get_lane_id();
      range.least = get_warp_local_1d_id() < waves && lane * waves < need ? ranked : ~Key{0};
    }
    if (thread < split_.edge_count) {
      const auto edge = load_one(rows_.source, address_ + split_.EdgePosition(thread));
      range.greatest = math::max(range.greatest, rows_.order.KeyOf(edge));
    }
    range = selector_.Unite(range);
    top_ = range.greatest;
    return need <= groups ? range.least : 0;
  }

  template <class Visit>
  WAVEKIT_DEVICE void ForEachVectorOfRow(const Visit& visit) const {
    const auto keys_of = [&](const Held& held, int vector) {
      const auto values = rows_.source.Decode(held, AddressOf(vector));
      Vector<Key, kWidth> keys;
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) keys(i) = rows_.order.KeyOf(values[i]);
      return keys;
    };
    constexpr int kGroups = math::min(16 / kWidth, 4);
    for_each_batch<Key, kGroups, kWidth>(
        FirstPlaces{split_.vector_count}, [&](int vector) { return Fetch(vector); }, keys_of, visit,
        split_.head);
  }

  template <class Visit>
  WAVEKIT_DEVICE void ForEachSingle(const Children& singles, const Visit& visit) const {
    const auto address_of = [&](int position) { return address_ + position * rows_.Step(); };
    const auto fetch = [&](int position) {
      return rows_.source.template Fetch<1>(address_of(position));
    };
    const auto key_of = [&](const auto& held, int position) {
      return Vector<Key, 1>{rows_.KeyOfStored(held, address_of(position))};
    };
    for_each_batch<Key, 2, 1>(PlacesAndEdges<Key, kWidth>{singles, split_}, fetch, key_of, visit);
  }

  const Rows& rows_;
  long_index_t address_;
  int length_;
  bool contiguous_;
  RowSplit<kWidth, int> split_;
  BlockSelector<Key> selector_;
  const Item* parents_;
  Item* list_;
  Item* spare_;
  int capacity_;
  int count_ = 1;
  int run_bits_ = kRowBits;  // of the listed runs
  Item bound_ = Item::Worst();
  int bound_bits_ = 0;  // of the runs that the bound's position counts
  Key top_ = ~Key{0} >> (8 * sizeof(Key) - Rows::Order::kKeyBits);  // no key in the row is greater
  bool likely_fits_ = true;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
