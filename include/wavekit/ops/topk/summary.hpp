// Makes the summaries of rows, in the one pass that reads all of their elements.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/ops/topk/plan.hpp"
#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Key, class State>
struct Summary : SummaryShape {
  Key* keys;
  State* states;  // of each block's part of a row, for a softmax
};

// A summary or a sample that a block makes for itself, which has one level or none, as a kernel
// argument that is a tenth of the size.
struct OwnSummary {
  explicit OwnSummary(const SummaryShape& shape)
      : run_bits(shape.level_count > 0 ? shape.levels[0].run_bits : -1),
        keys_per_row(static_cast<int>(shape.keys_per_row)) {}

  template <class Key, class State>
  WAVEKIT_DEVICE operator Summary<Key, State>() const {
    return {{run_bits >= 0 ? 1 : 0, {{{run_bits, 0}}}, keys_per_row, 0}, nullptr, nullptr};
  }

  int run_bits;
  int keys_per_row;
};

template <class Rows>
using SummaryOf = Summary<typename Rows::Key, typename Rows::State>;

// A wave summarises the vectors of a contiguous row from `first` on, as many as it reads at once.
// It returns each lane's best key.
template <class Rows, class Index>
WAVEKIT_DEVICE Rows::Key summarize_tile(const Rows& rows, const TopkRow& row,
                                        const RowSplit<Rows::kWidth, Index>& split, Index first,
                                        int run_bits, typename Rows::Key* run_keys,
                                        RunningState<typename Rows::Scoring>& state) {
  using Key = Rows::Key;
  using Values = Vector<typename Rows::Reader::value_type, Rows::kWidth>;
  constexpr int kLaneBits = math::log2_floor(Rows::kWidth * kRunVectorsPerLane);
  constexpr int kPassVectors = kWaveSize * kRunVectorsPerLane;
  const int lanes = 1 << (run_bits - kLaneBits);
  const int in_run = get_lane_id() & (lanes - 1);
  const Index mine = first + (get_lane_id() - in_run) * kRunVectorsPerLane + in_run;

  // Past the row's end a lane reads its last vector again, which saves a test for each load.
  const int last = static_cast<int>(math::min(split.vector_count - 1 - mine, Index{1 << 20}));
  const auto address_of = [&](int pass, int i) {
    return row.address + split.VectorPosition(mine) +
           math::min(pass * kPassVectors + i * lanes, last) * Rows::kWidth;
  };
  Registers<typename Rows::StoredVector, kLaneVectors> held;
  static_ford<Sequence<kRunsPerLane, kRunVectorsPerLane>>{}([&](auto at) {
    held(at[0] * kRunVectorsPerLane + at[1]) =
        rows.source.template Fetch<Rows::kWidth>(address_of(at[0], at[1]));
  });

  Key best_of_lane = 0;
  static_for<0, kRunsPerLane>{}([&](auto pass) {
    Array<Values, kRunVectorsPerLane> values;
    static_for<0, kRunVectorsPerLane>{}([&](auto i) {
      values[i] = rows.source.Decode(held[pass * kRunVectorsPerLane + i], address_of(pass, i));
    });
    using Run = Vector<typename Values::value_type, Rows::kWidth * kRunVectorsPerLane>;
    const Key key = rows.order.BestKeyOf(bit_cast<Run>(values));
    if (rows.NormalizesOverRow()) {
      // A softmax selects the largest, so the best key gives its maximum too.
      const Vector<typename Rows::Value, 1> greatest{rows.order.ValueOf(key)};
      // A vector that was read again must add nothing to the sum.
      const int left = last - pass * kPassVectors;
      if (left >= (kRunVectorsPerLane - 1) * lanes) {
        state.Include(bit_cast<Run>(values), greatest);
      } else {
        static_for<0, kRunVectorsPerLane - 1>{}([&](auto i) {
          if (i * lanes <= left) state.Include(values[i], greatest);
        });
      }
    }
    best_of_lane = math::max(best_of_lane, key);
    const Key best_of_run = lanes_reduce(key, reduce::Max{}, lanes);
    if (in_run == 0 && pass * kPassVectors <= last) {
      run_keys[(mine + pass * kPassVectors) * Rows::kWidth >> run_bits] = best_of_run;
    }
  });
  state.Step();
  return best_of_lane;
}

// Keys are read in whole groups, so each level's last group is filled up.
template <class Key>
WAVEKIT_DEVICE void pad_levels(const SummaryShape& summary, long_index_t covered, Key* keys) {
  const int thread = get_thread_local_1d_id();
  if (thread >= kKeyGroup) return;
  static_for<0, kMaxSummaryLevels>{}([&](auto i) {
    const long_index_t runs = summary.levels[i].RunsIn(covered);
    if (i < summary.level_count && thread < (-runs & (kKeyGroup - 1))) {
      keys[summary.levels[i].offset + runs + thread] = 0;
    }
  });
}

// A block for each stretch of a contiguous row. Its waves' tiles and the stretch itself are the
// runs of the second and third level.
struct SummarizeRowsKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kSharedBytes = sizeof(BlockScratch<Array<double, 3>>);

  template <class Rows>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const SummaryOf<Rows>& summary) const {
    using Key = Rows::Key;
    using State = Rows::State;
    wait_for_previous_kernel();
    allow_next_kernel();
    const long_index_t block = first_block + get_block_1d_id();
    const auto [row_id, stretch] = blocks_per_row.DivideWithRemainder(block);
    const TopkRow row = rows.Row(row_id);
    const auto split = rows.template Split<long_index_t>(row);
    const long_index_t tile = stretch * (get_block_size() / kWaveSize) + get_warp_local_1d_id();
    const long_index_t first = tile * kWaveSize * kLaneVectors;
    Key* keys = summary.keys + row_id * summary.keys_per_row;

    RunningState state{rows.scoring};
    Key best = 0;
    if (first < split.vector_count) {
      best = summarize_tile(rows, row, split, first, summary.levels[0].run_bits, keys, state);
      if (summary.level_count > 1) {
        best = wave_reduce(best, reduce::Max{});
        if (get_lane_id() == 0) keys[summary.levels[1].offset + tile] = best;
      }
    }
    if (stretch == 0) pad_levels(summary, split.vector_count * Rows::kWidth, keys);
    const bool leader = get_thread_local_1d_id() == 0;
    if (summary.level_count > 2) {
      best = block_reduce(best, reduce::Max{}, Key{0}, *shared_memory<BlockScratch<Key>>());
      if (leader) keys[summary.levels[2].offset + stretch] = best;
    }
    if constexpr (Rows::Scoring::kNormalizes) {
      if (!rows.NormalizesOverRow()) return;
      const State total = block_reduce_once(state.Total(), rows.scoring.softmax, State::Empty(),
                                            *shared_memory<BlockScratch<State>>());
      if (leader) summary.states[block] = total;
    }
  }

  FastDivisor blocks_per_row;
};

// 2^lane_bits lanes for each group of runs of a strided row. Their neighbours take the next rows.
struct SummarizeColumnsKernel {
  static constexpr int kMaxThreads = 256;

  template <class Rows>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const SummaryOf<Rows>& summary) const {
    using Keys = Vector<typename Rows::Key, kSummaryKeyGroup>;
    constexpr int kDepth = 4;
    wait_for_previous_kernel();
    allow_next_kernel();
    const int lanes = 1 << lane_bits;
    const int part = get_thread_local_1d_id() & (lanes - 1);
    const long_index_t id =
        ((first_block + get_block_1d_id()) * get_block_size() + get_thread_local_1d_id()) >>
        lane_bits;
    const auto [group, row_id] = row_count.DivideWithRemainder(id);
    const TopkRow row = rows.Row(row_id);
    const int run_length = 1 << summary.levels[0].run_bits;
    const long_index_t first = group * kSummaryKeyGroup * run_length;
    const bool present = first < row.length;

    // Past the end of a run or of the row, a thread reads the last element again.
    const int last = static_cast<int>(math::min(row.length - first - 1, INT32_MAX));
    Keys best{};
    WAVEKIT_NO_UNROLL
    for (int done = part; present && done < run_length; done += kDepth * lanes) {
      const auto address_of = [&](int i) {
        const int within = math::min(done + i % kDepth * lanes, run_length - 1);
        return row.address + first * rows.Step() +
               math::min(i / kDepth * run_length + within, last) * rows.Step();
      };
      Registers<typename Rows::StoredElement, kSummaryKeyGroup * kDepth> held;
      static_for<0, kSummaryKeyGroup * kDepth>{}(
          [&](auto i) { held(i) = rows.source.template Fetch<1>(address_of(i)); });
      static_for<0, kSummaryKeyGroup>{}([&](auto run) {
        Vector<typename Rows::Reader::value_type, kDepth> values{};
        static_for<0, kDepth>{}([&](auto i) {
          values.Set(i,
                     rows.source.Decode(held[run * kDepth + i], address_of(run * kDepth + i))[0]);
        });
        best(run) = math::max(best[run], rows.order.BestKeyOf(values));
      });
    }
    if (lanes > 1) {
      static_for<0, kSummaryKeyGroup>{}(
          [&](auto run) { best(run) = lanes_reduce(best[run], reduce::Max{}, lanes); });
    }
    // Groups past the row's end are written too, since a reader may take them with the last one.
    if (part == 0 && group * kSummaryKeyGroup < summary.keys_per_row) {
      reinterpret_cast<Keys*>(summary.keys + row_id * summary.keys_per_row)[group] = best;
    }
  }

  FastDivisor row_count;
  int lane_bits;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
