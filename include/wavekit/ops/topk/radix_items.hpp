// What a round of the radix kernel selects among, in the order of their positions.
#pragma once

#include <cstdint>

#include "wavekit/ops/topk/key_group.hpp"
#include "wavekit/ops/topk/summary.hpp"
#include "wavekit/ops/topk/winners.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class RadixRound { kAllElements, kRuns, kElementsOfBestRuns };

template <class Key>
struct RadixItems {
  RadixRound round;
  int run_bits;
  const Key* run_keys;
  long_index_t keys_per_row;
  IntegerArray best_runs;  // k for each row
};

template <class Key>
struct RadixGroup : KeyGroup<Key> {
  long_index_t position = 0;
};

// Items are numbered from a whole run before the row's first aligned vector, where its head ends.
// Runs here are only the whole ones: what follows them counts as a last run, which is always read.
template <class Rows>
class RadixRow {
  using Key = Rows::Key;
  static constexpr int kWidth = Rows::kWidth;

 public:
  WAVEKIT_DEVICE RadixRow(const Rows& rows, const RadixItems<Key>& items, long_index_t row_id,
                          const TopkRow& row)
      : rows_(rows), items_(items), row_id_(row_id), row_(row) {
    // Groups start at aligned addresses, even where the row ends before the first of those.
    if (rows.Step() == 1) head_ = -misalignment<kWidth>(rows.source, row.address) & (kWidth - 1);
    whole_runs_ = math::max(row.length - head_, 0) >> items.run_bits;
    read_runs_ =
        items.round == RadixRound::kAllElements ? whole_runs_ : math::min(whole_runs_, row.wanted);
  }

  WAVEKIT_DEVICE long_index_t Count() const {
    return items_.round == RadixRound::kRuns ? whole_runs_ : (read_runs_ + 2) << items_.run_bits;
  }

  // The items from `first` on, a multiple of kKeyGroup, that come before `end`.
  WAVEKIT_DEVICE RadixGroup<Key> Load(long_index_t first, long_index_t end) const {
    RadixGroup<Key> group;
    if (first >= end) return group;
    if (items_.round == RadixRound::kRuns) {
      group.position = first;
      group.present = group_mask(first, end);
      const auto keys = vector_at<const Vector<Key, kKeyGroup>>(
          items_.run_keys + row_id_ * items_.keys_per_row + first);
      static_for<0, kKeyGroup>{}([&](auto i) { group.keys(i) = keys[i]; });
      return group;
    }
    long_index_t run = (first >> items_.run_bits) - 1;
    if (items_.round == RadixRound::kElementsOfBestRuns && run >= 0) {
      run = run < read_runs_ ? items_.best_runs.Get(row_id_ * rows_.K() + run) : whole_runs_;
      // An input that changed between the steps may have left garbage in that list. A run past the
      // row's end reads nothing, provided that its position doesn't overflow.
      run &= (INT64_MAX / 2) >> items_.run_bits;
    }
    const int run_length = 1 << items_.run_bits;
    const long_index_t position = head_ + run * run_length + (first & (run_length - 1));
    return {load_key_group(rows_, row_, position, false), position};
  }

 private:
  const Rows& rows_;
  const RadixItems<Key>& items_;
  long_index_t row_id_;
  TopkRow row_;
  int head_ = 0;
  long_index_t whole_runs_;
  long_index_t read_runs_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
