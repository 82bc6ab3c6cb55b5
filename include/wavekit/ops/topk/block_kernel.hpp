// A block for each row, wherever the k winners fit in shared memory.
#pragma once

#include "wavekit/collective/block_sort.hpp"
#include "wavekit/ops/topk/normalizer.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/position_map.hpp"
#include "wavekit/ops/topk/row_search.hpp"
#include "wavekit/ops/topk/winners.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct BlockTopkKernel : BlockTopkPlan {
  static constexpr int kMaxThreads = kMaxBlockSize;

  // The two lists follow this.
  template <class Rows>
  struct alignas(16) Shared {
    RowSearch<Rows>::Shared search;
    BlockScratch<typename Rows::State> summarized;  // by each wave, kept here to spare registers
    BlockScratch<typename Rows::State> states;
    BlockScratch<int> counts;
  };

  // The last argument is a Summary or an OwnSummary.
  template <class Rows, class Winners, class SummaryArgument>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows, const Winners& winners,
                                 const SummaryArgument& summary_argument) const {
    const SummaryOf<Rows>& summary = summary_argument;
    using Key = Rows::Key;
    using Item = Candidate<Key>;
    using Memory = Shared<Rows>;
    static_assert(sizeof(Memory) <= kBlockTopkFixedBytes);
    Memory& shared = *shared_memory<Memory>();

    const long_index_t row_id = first_block + get_block_1d_id();

    if (first_bound != FirstBound::kStoredSummary) wait_for_previous_kernel();
    const TopkRow row = rows.Row(row_id);
    const Offsets<3> start = winners.layout->starts(row_id);
    const int wanted = static_cast<int>(row.wanted);
    const int thread = get_thread_local_1d_id();

    RowSearch<Rows> search{rows,
                           row,
                           shared.search,
                           shared_memory<Item>(sizeof(Memory)),
                           shared_memory<Item>(sizeof(Memory) + first_bytes),
                           capacity};
    Key* own_keys = reinterpret_cast<Key*>(search.List());
    if (first_bound == FirstBound::kOwnSummary)
      Summarize(rows, row, summary, own_keys, shared.summarized);
    if (first_bound == FirstBound::kSample) Sample(rows, row, summary.levels[0], own_keys);
    // With a stored summary the wait can come this late: the summary's kernel let this one start
    // only once the input was ready. Reading its keys and writing the output must follow the wait.
    if (first_bound == FirstBound::kStoredSummary) wait_for_previous_kernel();
    allow_next_kernel();
    WAVEKIT_NO_UNROLL
    for (int slot = wanted + thread; slot < rows.K(); slot += get_block_size()) {
      winners.WriteUnused(rows, start, slot);
    }
    if (wanted == 0) return;
    block_sync_lds();

    const bool sampled = first_bound == FirstBound::kSample;
    const Key* keys = first_bound == FirstBound::kStoredSummary
                          ? summary.keys + row_id * summary.keys_per_row
                          : own_keys;
    WAVEKIT_NO_UNROLL
    for (int level = summary.level_count - 1; level >= 0; --level) {
      // An index that isn't a constant would move an OwnSummary's levels out of registers.
      const SummaryLevel& runs =
          summary.levels[std::is_same_v<SummaryArgument, OwnSummary> ? 0 : level];
      search.SelectRuns(keys + runs.offset, runs.run_bits, sampled ? sample_rank : wanted, sampled);
    }
    if (summary.level_count > 0 && !sampled && rows.Step() == 1) search.SelectVectors(wanted);
    search.SelectElements(wanted, sort_limit);
    const Item bound = search.Shorten(wanted, sorts ? sort_limit : wanted, sorts);
    const int count = sorts ? math::min(wanted, search.Count()) : search.Count();
    const Item* list = search.List();
    auto* map = reinterpret_cast<MapWord*>(search.Spare());
    if (sorts) {
      list = block_sort(search.List(), search.Spare(), search.Count());
    } else {
      map_positions(list, count, bound, row, map, shared.counts);
    }

    typename Rows::State normalizer{};
    if constexpr (Rows::Scoring::kNormalizes) {
      const bool own = first_bound == FirstBound::kOwnSummary;
      const bool summarized = own || summary.states_per_row > 0;
      RunningState state{rows.scoring};
      if (own && get_lane_id() == 0)
        state.Merge(shared.summarized.per_wave[get_warp_local_1d_id()]);
      normalizer = block_normalizer(
          rows, row_id, row, summary, summarized, state,
          [&](long_index_t i) { return list[i].key; }, shared.states);
    }
    WAVEKIT_NO_UNROLL
    for (int i = thread; i < count; i += get_block_size()) {
      const Item winner = list[i];
      if (bound.Beats(winner)) continue;
      const int slot = sorts ? i : slot_in_map(map, winner.position);
      if (slot >= wanted) continue;  // only if the input changed during the search
      winners.Write(rows, row, start, slot, winner.key, winner.position, normalizer);
    }
  }

 private:
  template <class Rows>
  WAVEKIT_DEVICE static void Summarize(
      const Rows& rows, const TopkRow& row, const SummaryShape& summary, typename Rows::Key* keys,
      [[maybe_unused]] BlockScratch<typename Rows::State>& summarized) {
    RunningState state{rows.scoring};
    const auto split = rows.template Split<int>(row);
    WAVEKIT_NO_UNROLL
    for (int first = get_warp_local_1d_id() * kWaveSize * kLaneVectors; first < split.vector_count;
         first += get_block_size() * kLaneVectors) {
      summarize_tile(rows, row, split, first, summary.levels[0].run_bits, keys, state);
    }
    if constexpr (Rows::Scoring::kNormalizes) {
      const auto of_wave = wave_reduce(state.Total(), rows.scoring.softmax);
      if (get_lane_id() == 0) summarized.per_wave[get_warp_local_1d_id()] = of_wave;
    }
  }

  // One key for each run. Four runs take neighbouring elements, which share a read, at a place
  // that is scattered so that no period in the data can match it.
  template <class Rows>
  WAVEKIT_DEVICE static void Sample(const Rows& rows, const TopkRow& row, const SummaryLevel& level,
                                    typename Rows::Key* keys) {
    constexpr int kInFlight = 4;
    const int runs = static_cast<int>(level.RunsIn(row.length));
    const int last = static_cast<int>(row.length) - 1;
    const int threads = get_block_size();
    WAVEKIT_NO_UNROLL
    for (int first = get_thread_local_1d_id(); first < runs; first += kInFlight * threads) {
      Registers<typename Rows::Key, kInFlight> sampled;
      static_for<0, kInFlight>{}([&](auto i) {
        const unsigned run = math::min(first + i * threads, runs - 1);
        const unsigned group = run / 4;
        const unsigned place =
            (group * group * 0x9E3779B9U + 0x7F4A7C15U) >> 1 >> (31 - level.run_bits);
        const int position = static_cast<int>(((group << level.run_bits) + place) * 4 + run % 4);
        sampled(i) = rows.KeyAt(row, math::min(position, last));
      });
      static_for<0, kInFlight>{}([&](auto i) {
        if (first + i * threads < runs) keys[first + i * threads] = sampled[i];
      });
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
