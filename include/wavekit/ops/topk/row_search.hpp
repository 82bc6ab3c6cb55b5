// A block's search of one row: down the levels of a summary, then among the elements.
#pragma once

#include <cstdint>

#include "wavekit/collective/block_select.hpp"
#include "wavekit/ops/topk/summary.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Each step selects from the list that the step before it left, into the other of two lists.
template <class Rows>
class RowSearch {
  using Key = Rows::Key;
  using Item = Candidate<Key>;
  static constexpr int kWidth = Rows::kWidth;
  static constexpr int kWholeRow = -1;

 public:
  WAVEKIT_DEVICE RowSearch(const Rows& rows, const TopkRow& row, BlockSelector<Key>& selector,
                           Item* list, Item* spare, int capacity)
      : rows_(rows),
        row_(row),
        split_(rows.template Split<int>(row)),
        selector_(selector),
        list_(list),
        spare_(spare),
        capacity_(capacity) {}

  WAVEKIT_DEVICE Item* List() const { return list_; }
  WAVEKIT_DEVICE Item* Spare() const { return spare_; }
  WAVEKIT_DEVICE int Count() const { return selector_.Count(); }

  // Lists the `need` best runs of a level, and a few more, among those within the listed ones.
  WAVEKIT_DEVICE void SelectRuns(const Key* keys, const SummaryLevel& level, int need) {
    const int covered = Contiguous() ? split_.vector_count * kWidth : Length();
    const int runs = static_cast<int>(level.RunsIn(covered));
    const int limit = math::min(need + need / 4 + 8, capacity_);
    const Children children = ChildrenOfListed(level.run_bits, runs);
    Begin(need, limit, BoundOn(level.run_bits, 0), runs, run_bits_ != kWholeRow || runs <= limit);
    do {
      OfferEach(children.count, [&](int i) {
        const int run = children[i];
        return run < runs ? Item{keys[run], static_cast<std::uint32_t>(run)} : Item::Worst();
      });
    } while (selector_.EndPass());
    Finish();
    run_bits_ = level.run_bits;
    bound_ = Count() >= need ? selector_.Bound() : Item::Worst();
    bound_bits_ = run_bits_;
  }

  // The runs were samples and not maxima: keep their bound, but search the whole row.
  WAVEKIT_DEVICE void ForgetRuns() { run_bits_ = kWholeRow; }

  // Lists the row's best `need` elements, and others up to the capacity.
  WAVEKIT_DEVICE void SelectElements(int need) {
    const Children vectors = ChildrenOfListed(math::log2_floor(kWidth), split_.vector_count);
    const Children elements = ChildrenOfListed(0, Length());
    const int singles = Contiguous() ? split_.edge_count : elements.count;
    Item bound = BoundOn(0, Contiguous() ? split_.head : 0);
    bool likely_fits = bound.Beats(Item::Worst()) || Length() <= capacity_;
    do {
      Begin(need, capacity_, bound, Length(), likely_fits);
      do {
        if (Contiguous()) OfferVectors(vectors);
        OfferEach(singles, [&](int i) {
          const int position = Contiguous() ? split_.EdgePosition(i) : elements[i];
          if (position >= Length()) return Item::Worst();
          return Item{rows_.KeyAt(row_, position), static_cast<std::uint32_t>(position)};
        });
      } while (selector_.EndPass());
      // Only a sample's bound can be too high.
      bound = Item::Worst();
      likely_fits = false;
    } while (Count() < need);
    Finish();
  }

  // Shortens the list of elements to at most `limit`.
  WAVEKIT_DEVICE void Shorten(int need, int limit) {
    const int count = Count();
    if (count <= limit) return;
    selector_.Resume(need, limit, spare_);
    do {
      WAVEKIT_NO_UNROLL
      for (int i = get_thread_local_1d_id(); i < count; i += get_block_size()) {
        selector_.Offer(list_[i]);
      }
    } while (selector_.EndPass());
    Finish();
  }

 private:
  // The runs, vectors or elements within the listed runs, or within the whole row.
  struct Children {
    WAVEKIT_DEVICE int operator[](int i) const {
      if (parents == nullptr) return i;
      return static_cast<int>(parents[i >> bits].position << bits) + (i & ((1 << bits) - 1));
    }

    const Item* parents;
    int bits;
    int count;
  };

  WAVEKIT_DEVICE bool Contiguous() const { return rows_.step == 1; }
  WAVEKIT_DEVICE int Length() const { return static_cast<int>(row_.length); }

  WAVEKIT_DEVICE Children ChildrenOfListed(int child_bits, int in_row) const {
    if (run_bits_ == kWholeRow) return {nullptr, 0, in_row};
    return {list_, run_bits_ - child_bits, Count() << (run_bits_ - child_bits)};
  }

  // The bound on the last level, as one on its runs' children: ties count to the end of the run.
  WAVEKIT_DEVICE Item BoundOn(int child_bits, int first_child) const {
    if (!bound_.Beats(Item::Worst())) return bound_;
    return {bound_.key, first_child + ((bound_.position + 1) << (bound_bits_ - child_bits)) - 1};
  }

  WAVEKIT_DEVICE void Begin(int need, int limit, const Item& bound, int positions,
                            bool likely_fits) {
    const auto last = static_cast<std::uint32_t>(math::max(positions - 1, 0));
    selector_.Begin({need, limit, spare_, bound, last, likely_fits});
  }

  WAVEKIT_DEVICE void Finish() {
    Item* const filled = spare_;
    spare_ = list_;
    list_ = filled;
  }

  // Several loads are in flight before the first is offered.
  template <class ItemAt>
  WAVEKIT_DEVICE void OfferEach(int count, const ItemAt& item_at) {
    constexpr int kInFlight = 4;
    const int threads = get_block_size();
    WAVEKIT_NO_UNROLL
    for (int first = get_thread_local_1d_id(); first < count; first += kInFlight * threads) {
      StaticBuffer<AddressSpaceEnum::Vgpr, Item, kInFlight> items;
      static_for<0, kInFlight>{}([&](auto i) {
        items(i) = first + i * threads < count ? item_at(first + i * threads) : Item::Worst();
      });
      static_for<0, kInFlight>{}([&](auto i) { selector_.Offer(items[i]); });
    }
  }

  // Marks the elements that may reach the bound, and reads those few again to offer them.
  WAVEKIT_DEVICE void OfferVectors(const Children& vectors) {
    constexpr int kInFlight = math::min(32 / kWidth, 4);
    using Held = Vector<typename Rows::Reader::stored_type, kWidth>;
    const int threads = get_block_size();
    const Item bound = selector_.Bound();
    WAVEKIT_NO_UNROLL
    for (int first = get_thread_local_1d_id(); first < vectors.count;
         first += kInFlight * threads) {
      StaticBuffer<AddressSpaceEnum::Vgpr, Held, kInFlight> held;
      StaticBuffer<AddressSpaceEnum::Vgpr, int, kInFlight> positions;
      static_for<0, kInFlight>{}([&](auto i) {
        const int vector =
            first + i * threads < vectors.count ? vectors[first + i * threads] : INT32_MAX;
        positions(i) = vector < split_.vector_count ? split_.VectorPosition(vector) : -1;
        if (positions[i] >= 0)
          held(i) = rows_.source.template Fetch<kWidth>(row_.address + positions[i]);
      });
      std::uint32_t marked = 0;
      static_for<0, kInFlight>{}([&](auto i) {
        if (positions[i] < 0) return;
        const auto values = rows_.source.Decode(held[i], row_.address + positions[i]);
        const bool ties_lose = positions[i] > static_cast<int>(bound.position);
        if (ties_lose && bound.key == ~Key{0}) return;
        const Key least = bound.key + (ties_lose ? 1 : 0);
        WAVEKIT_UNROLL
        for (int j = 0; j < kWidth; ++j) {
          if (rows_.order.KeyOf(values[j]) >= least) marked |= std::uint32_t{1} << (i * kWidth + j);
        }
      });
      for (; marked != 0; marked &= marked - 1) {
        const unsigned bit = platform::lowest_bit(marked);
        const int position =
            split_.VectorPosition(vectors[first + static_cast<int>(bit / kWidth) * threads]) +
            static_cast<int>(bit % kWidth);
        const auto value = load_one(rows_.source, row_.address + position);
        selector_.Offer({rows_.order.KeyOf(value), static_cast<std::uint32_t>(position)});
      }
    }
  }

  const Rows& rows_;
  TopkRow row_;
  RowSplit<kWidth, int> split_;
  BlockSelector<Key>& selector_;
  Item* list_;
  Item* spare_;
  int capacity_;
  int run_bits_ = kWholeRow;  // of the listed runs
  Item bound_ = Item::Worst();
  int bound_bits_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
