// Short rows and small k: a wave for each row, which it holds in registers a segment at a time.
#pragma once

#include "wavekit/collective/wave_select.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/winners.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Lanes take single neighbouring elements. That suits any alignment and stride, and spreads a
// sorted row's winners over the lanes, which keeps the bound tight.
template <int PerLane>
struct WaveTopkKernel {
  static constexpr int kMaxThreads = 256;

  // A 16-bit position for each element.
  static constexpr int SharedBytes(int threads) { return threads * PerLane * 2; }

  template <class Rows, class Winners>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const Winners& winners) const {
    constexpr int kSegment = PerLane * kWaveSize;
    const int lane = get_lane_id();
    const int wave = get_uniform_wave_id();
    const long_index_t row_id =
        (first_block + get_block_1d_id()) * (static_cast<unsigned>(get_block_size()) / kWaveSize) +
        wave;
    wait_for_previous_kernel();
    if (row_id >= rows.count) return;
    const TopkRow row = rows.Row(row_id);
    const int length = static_cast<int>(row.length);
    const int wanted = static_cast<int>(row.wanted);

    std::uint16_t* list = shared_memory<std::uint16_t>() + wave * kSegment;
    RunningState state{rows.scoring};
    auto best = Candidate<typename Rows::Key>::Worst();
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < length; first += kSegment) {
      const int count = math::min(length - first, kSegment);
      auto found = SelectSegment(
          rows, {row.address + first * rows.Step(), count, math::min(wanted, count)}, list, state);
      if (first > 0) {
        found.position += first;
        found = wave_merge_best(best, lane < math::min(wanted, count) ? found : found.Worst());
      }
      best = found;
      // Only rows of one segment get the smaller kernel.
      if constexpr (PerLane < kManyKeysPerLane) break;
    }
    if constexpr (Rows::Scoring::kNormalizes) {
      if (!rows.NormalizesOverRow()) {
        state.Merge(
            StateOf(rows, best.key, [&](const auto& add) { add(best.key, lane < wanted); }));
      }
    }

    if (lane >= rows.K()) return;
    const Offsets<3> start = winners.layout->starts(row_id);
    if (lane < wanted) {
      winners.Write(rows, row, start, lane, best.key, best.position, state.Total());
    } else {
      winners.WriteUnused(rows, start, lane);
    }
  }

 private:
  // The best of as much of a row as the registers hold, which is also added to `state`.
  template <class Rows>
  WAVEKIT_DEVICE static Candidate<typename Rows::Key> SelectSegment(
      const Rows& rows, const TopkRow& segment, std::uint16_t* list,
      [[maybe_unused]] RunningState<typename Rows::Scoring>& state) {
    using Key = Rows::Key;
    const int length = static_cast<int>(segment.length);
    Registers<typename Rows::StoredElement, PerLane> held;
    const long_index_t first = segment.address + get_lane_id() * rows.Step();
    const auto fetch = [&](auto step) {
      ForEachPresent(length, [&](int i, bool present) {
        if (present) held(i) = rows.source.template Fetch<1>(first + i * kWaveSize * step);
      });
    };
    if (rows.Step() == 1) {
      fetch(Number<1>{});
    } else {
      fetch(rows.Step());
    }

    Registers<Key, PerLane> keys;
    ForEachPresent(length, [&](int i, bool present) {
      typename Rows::Value value{};
      if (present) value = rows.source.Decode(held[i], first + i * kWaveSize * rows.Step())[0];
      const Key key = rows.order.KeyOf(value);
      keys(i) = present ? key : 0;
    });
    const auto key_at = [&](int position) { return rows.KeyAt(segment, position); };
    const auto best = wave_select<typename Rows::Order>(
        keys, length, static_cast<int>(segment.wanted), key_at, list);
    if constexpr (Rows::Scoring::kNormalizes) {
      if (rows.NormalizesOverRow()) {
        state.Merge(StateOf(rows, best.key, [&](const auto& add) {
          ForEachPresent(length, [&](int i, bool present) { add(keys[i], present); });
        }));
      }
    }
    return best;
  }

  // Quarters of the registers that lie past the row are skipped by the whole wave.
  template <class Visit>
  WAVEKIT_DEVICE static void ForEachPresent(int length, const Visit& visit) {
    constexpr int kQuarter = PerLane / 4;
    const int remaining = length - get_lane_id();
    WAVEKIT_UNROLL
    for (int first = 0; first < PerLane; first += kQuarter) {
      if (first * kWaveSize >= length) continue;  // clang may not unroll a loop with a `break`
      WAVEKIT_UNROLL
      for (int i = first; i < first + kQuarter; ++i) visit(i, i * kWaveSize < remaining);
    }
  }

  // Lane 0's winner is the maximum, so only a sum is left to find: over what `for_each` adds.
  template <class Rows, class ForEach>
  WAVEKIT_DEVICE static Rows::State StateOf(const Rows& rows, Rows::Key winner,
                                            const ForEach& for_each) {
    const auto& softmax = rows.scoring.softmax;
    auto state = Rows::State::Empty();
    const Vector<typename Rows::Value, 1> greatest{rows.order.ValueOf(wave_shuffle(winner, 0))};
    state.max = softmax.MaxKey(state.max, greatest);
    for_each([&](Rows::Key key, bool counts) {
      if (counts) Plus{}(state.sum, softmax.Weight(rows.order.ValueOf(key), state.max));
    });
    state.sum = wave_reduce(state.sum, Plus{});
    return state;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
