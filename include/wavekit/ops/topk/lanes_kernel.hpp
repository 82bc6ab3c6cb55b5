// Short rows and very small k: a few lanes for each row keep their best in sorting networks.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/ops/topk/key_group.hpp"
#include "wavekit/ops/topk/winners.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <int Kept>
struct LanesTopkKernel {
  static constexpr int kMaxThreads = 128;

  // An odd pitch keeps the rows off each other's banks.
  template <class Rows>
  struct Shared {
    CompactCandidate<typename Rows::Order>::Item best[kMaxThreads][Kept + 1];
    Rows::State states[kMaxThreads];
  };

  template <class Rows, class Winners>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const Winners& winners) const {
    using Compact = CompactCandidate<typename Rows::Order>;
    Shared<Rows>& shared = *shared_memory<Shared<Rows>>();
    const int thread = get_thread_local_1d_id();
    const int row_bits = math::log2_floor(kMaxThreads) - lane_bits;
    const long_index_t first_row = (first_block + get_block_1d_id()) << row_bits;

    // Neighbouring lanes take neighbouring memory: of one row if it is contiguous, else of several.
    const int wave_row_bits = math::log2_floor(kWaveSize) - lane_bits;
    const int part_shift = rows.Step() == 1 ? 0 : wave_row_bits;
    const int part = (thread >> part_shift) & ((1 << lane_bits) - 1);
    const int local_row = rows.Step() == 1 ? thread >> lane_bits
                                           : (get_warp_local_1d_id() << wave_row_bits) +
                                                 (thread & ((1 << wave_row_bits) - 1));
    wait_for_previous_kernel();
    allow_next_kernel();
    const TopkRow row =
        first_row + local_row < rows.count ? rows.Row(first_row + local_row) : TopkRow{};

    RunningState running{rows.scoring};
    auto best = BestOfPart(rows, row, part, running);
    auto state = running.Total();
    WAVEKIT_NO_UNROLL
    for (int bit = part_shift; bit < part_shift + lane_bits; ++bit) {
      Registers<typename Compact::Item, Kept> others;
      static_for<0, Kept>{}([&](auto i) { others(i) = wave_shuffle_xor(best[i], 1 << bit); });
      thread_merge_best(best, others);
      if constexpr (Rows::Scoring::kNormalizes)
        rows.scoring.softmax(state, wave_shuffle_xor(state, 1 << bit));
    }
    if (part == 0) {
      static_for<0, Kept>{}([&](auto i) { shared.best[local_row][i] = best[i]; });
      if constexpr (Rows::Scoring::kNormalizes) {
        if (!rows.NormalizesOverRow()) {
          rows.scoring.softmax.Include(
              state, ValuesOf<Kept>(
                         rows, [&](int i) { return Compact::Unpack(best[i]).key; },
                         (1U << row.wanted) - 1));
        }
        shared.states[local_row] = state;
      }
    }
    block_sync_lds();

    // Neighbouring threads write neighbouring memory too.
    const int k = slots.Divisor();
    WAVEKIT_NO_UNROLL
    for (int i = thread; i < k << row_bits; i += kMaxThreads) {
      const int from = rows.Step() == 1 ? slots.Divide(i) : i & ((1 << row_bits) - 1);
      const int slot = rows.Step() == 1 ? i - from * k : i >> row_bits;
      if (first_row + from >= rows.count) continue;
      const TopkRow owner = rows.Row(first_row + from);
      const Offsets<3> start = winners.layout->starts(first_row + from);
      if (slot < owner.wanted) {
        const auto winner = Compact::Unpack(shared.best[from][slot]);
        winners.Write(rows, owner, start, slot, winner.key, winner.position, shared.states[from]);
      } else {
        winners.WriteUnused(rows, start, slot);
      }
    }
  }

  int lane_bits;        // a row has 2^lane_bits lanes
  FastDivisor32 slots;  // k

 private:
  // Those left out are -inf, which adds nothing to a softmax.
  template <int N, class Rows, class KeyAt>
  WAVEKIT_DEVICE static auto ValuesOf(const Rows& rows, const KeyAt& key_at, unsigned present) {
    using Value = Rows::Value;
    Vector<Value, N> values;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      values(i) = (present >> i & 1) != 0 ? rows.order.ValueOf(key_at(i))
                                          : NumericLimits<Value>::NegativeInfinity();
    }
    return values;
  }

  template <class Rows>
  WAVEKIT_DEVICE auto BestOfPart(const Rows& rows, const TopkRow& row, int part,
                                 RunningState<typename Rows::Scoring>& running) const {
    using Compact = CompactCandidate<typename Rows::Order>;
    Registers<typename Compact::Item, Kept> best;
    best.Set(Compact::Absent());
    const int lead =
        rows.Step() == 1 ? misalignment<kKeyGroupWidth<Rows>>(rows.source, row.address) : 0;
    const int length = static_cast<int>(row.length);
    const auto load_from = [&](int position) {
      const long_index_t address = row.address + position;
      return load_key_group(rows, row, position,
                            address >= 0 && address + kKeyGroup <= rows.packed_size);
    };
    const int step = kKeyGroup << lane_bits;
    WAVEKIT_NO_UNROLL
    for (int position = part * kKeyGroup - lead; position < length; position += step) {
      const auto group = load_from(position);
      constexpr int kTaken = math::min(Kept, kKeyGroup);
      static_for<0, kKeyGroup, kTaken>{}([&](auto first) {
        Registers<typename Compact::Item, kTaken> items;
        static_for<0, kTaken>{}([&](auto i) {
          items(i) = group.Has(first + i)
                         ? Compact::Pack(group.keys[first + i], position + first + i)
                         : Compact::Absent();
        });
        thread_sort(items);
        thread_merge_best(best, items);
      });
      if constexpr (Rows::Scoring::kNormalizes) {
        if (!rows.NormalizesOverRow()) continue;
        running.Include(
            ValuesOf<kKeyGroup>(rows, [&](int i) { return group.keys[i]; }, group.present));
        running.Step();
      }
    }
    return best;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
