// The keys of a few neighbouring elements of a row, read as vectors wherever that is safe.
#pragma once

#include "wavekit/collective/sorting_network.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/rows.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Key>
struct KeyGroup {
  WAVEKIT_DEVICE bool Has(int i) const { return (present >> i & 1) != 0; }

  // Calls `visit(key, i)` for those in the row.
  template <class Visit>
  WAVEKIT_DEVICE void ForEach(const Visit& visit) const {
    WAVEKIT_UNROLL
    for (int i = 0; i < kKeyGroup; ++i) {
      if (Has(i)) visit(keys[i], i);
    }
  }

  Registers<Key, kKeyGroup> keys;
  unsigned present = 0;
};

template <class Rows>
inline constexpr int kKeyGroupWidth = math::min(Rows::kWidth, kKeyGroup);

// Bit i says whether `position` + i is among a row's first `length`.
template <class Index>
WAVEKIT_DEVICE unsigned group_mask(Index position, Index length) {
  const auto below = [&](Index end) {
    return (1U << math::clamp(end - position, Index{0}, Index{kKeyGroup})) - 1;
  };
  return below(length) & ~below(0);
}

// In a contiguous row, `position` is aligned for vectors. `amid_elements` says that the group's
// places outside the row are elements of the tensor too, which may be read.
template <class Rows, class Index>
WAVEKIT_DEVICE KeyGroup<typename Rows::Key> load_key_group(const Rows& rows, const TopkRow& row,
                                                           Index position, bool amid_elements) {
  constexpr int kWidth = kKeyGroupWidth<Rows>;
  KeyGroup<typename Rows::Key> group;
  group.present = group_mask(position, static_cast<Index>(row.length));
  if (rows.Step() == 1 && (amid_elements || group.present == (1U << kKeyGroup) - 1)) {
    static_for<0, kKeyGroup, kWidth>{}([&](auto at) {
      const auto values = load<kWidth>(rows.source, row.address + position + at);
      static_for<0, kWidth>{}([&](auto i) { group.keys(at + i) = rows.order.KeyOf(values[i]); });
    });
  } else {
    const long_index_t first = row.address + position * rows.Step();
    Registers<typename Rows::StoredElement, kKeyGroup> held;
    static_for<0, kKeyGroup>{}([&](auto i) {
      if (group.Has(i)) held(i) = rows.source.template Fetch<1>(first + i * rows.Step());
    });
    static_for<0, kKeyGroup>{}([&](auto i) {
      if (group.Has(i)) group.keys(i) = rows.KeyOfStored(held[i], first + i * rows.Step());
    });
  }
  return group;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
