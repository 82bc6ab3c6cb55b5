// The ways for a row's lanes to merge their states. Each lane ends up with the whole row's.
#pragma once

#include "wavekit/collective/cluster_reduce.hpp"
#include "wavekit/collective/pairwise.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/engine/resident/row_tiles.hpp"
#include "wavekit/engine/row_operation.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// A row's lanes are adjacent threads of a wave, or with WholeBlocks all the threads of a cluster.
template <class Op, bool WholeBlocks>
struct ShuffleMerge {
  using State = Op::State;

  struct Exchange {
    BlockScratch<State> block;
    ClusterScratch<State> cluster;
  };

  // Spilled vectors come after this.
  static constexpr int kExchangeBytes =
      math::integer_least_multiple(int{sizeof(Exchange)}, kBankLineBytes);

  static constexpr int SharedBytes(const RegisterPlan& plan, const RegisterTile& tile) {
    return WholeBlocks ? kExchangeBytes + (plan.spills ? plan.block * tile.bytes : 0) : 0;
  }

  WAVEKIT_DEVICE static void Merge(const Op& op, const ThreadCoordinate& /*at*/,
                                   const ThreadMap& threads, Array<State, 1>& states) {
    State& state = states[0];
    const int lanes = threads.Lanes();
    if (!WholeBlocks || (lanes <= kWaveSize && get_cluster_size() == 1)) {
      merge_lanes(op, state, [&](auto value, const auto& combine) {
        return lanes_reduce(value, combine, lanes);
      });
    } else {
      Exchange& exchange = *shared_memory<Exchange>();
      state = block_reduce_once(state, merge_operator(op), op.Empty(), exchange.block);
      state = cluster_reduce(state, merge_operator(op), op.Empty(), exchange.cluster);
    }
  }

  WAVEKIT_DEVICE static void End() {
    if constexpr (WholeBlocks) end_cluster_reduce();
  }
};

// A row's lanes are any threads of a cluster, and meet in a table in shared memory. It has a
// column for each row, and lines for the block's totals and for each lane.
template <class Op, int Across>
struct TableMerge {
  using State = Op::State;

  static constexpr int kBlockLine = 0;
  static constexpr int kFirstEntryLine = 1;

  // An odd pitch spreads a column over the banks.
  WAVEKIT_HOST_DEVICE static constexpr auto Table(int entries, int groups) {
    const int columns = groups * Across;
    return make_naive_tensor_descriptor(make_tuple(kFirstEntryLine + entries, columns),
                                        make_tuple(columns | 1, Number<1>{}));
  }

  static constexpr int SharedBytes(const RegisterPlan& plan, const RegisterTile& /*tile*/) {
    if (plan.lanes == 1 && plan.cluster == 1) return 0;
    return static_cast<int>(Table(plan.lanes, plan.groups).GetElementSpaceSize() * sizeof(State));
  }

  WAVEKIT_DEVICE static void Merge(const Op& op, const ThreadCoordinate& at,
                                   const ThreadMap& threads, Array<State, Across>& states) {
    const int lanes = threads.Lanes();
    const int groups = threads.Groups();
    const int blocks = get_cluster_size();
    const int columns = groups * Across;
    if (lanes == 1 && blocks == 1) return;
    const auto table = Table(lanes, groups);
    const auto line = [&](int index) {
      return shared_memory<State>() +
             static_cast<int>(table.CalculateOffset(make_multi_index(index, 0)));
    };
    // Neighbouring groups get neighbouring columns.
    const auto column_of = [&](int i) {
      const auto row = static_cast<unsigned>(at.first_row + i);
      return static_cast<int>(math::min(row % Across * groups + row / Across, columns - 1U));
    };
    const int own_line = lanes == 1 ? kBlockLine : kFirstEntryLine + at.lane;
    WAVEKIT_UNROLL
    for (int i = 0; i < Across; ++i) {
      if (at.in_tile && at.first_row + i >= 0) line(own_line)[column_of(i)] = states[i];
    }
    Fold(op, columns, lanes, line, kBlockLine);
    if (blocks > 1) {
      cluster_arrive_shared();
      cluster_wait();
      // Whole lines at a time: scattered reads from other blocks are many times slower.
      const int entries = math::min(lanes, blocks);
      WAVEKIT_NO_UNROLL
      for (int i = get_thread_local_1d_id(); i < entries * columns; i += get_block_size()) {
        const int entry = entries == 1 ? 0 : i / columns;
        const int column = i - entry * columns;
        line(kFirstEntryLine + entry)[column] =
            MergeBlocks(op, line(kBlockLine) + column, entry, entries);
      }
      cluster_arrive_shared();
      Fold(op, columns, entries, line, kFirstEntryLine);
    }
    block_sync_lds();
    WAVEKIT_UNROLL
    for (int i = 0; i < Across; ++i)
      states[i] = line(blocks > 1 ? kFirstEntryLine : kBlockLine)[column_of(i)];
  }

  // Other blocks may still be reading this one's totals.
  WAVEKIT_DEVICE static void End() { end_cluster_reduce(); }

 private:
  // Of the cluster's blocks from `rank` on, `step` apart.
  WAVEKIT_DEVICE static State MergeBlocks(const Op& op, State* local, int rank, int step) {
    constexpr int kBatch = Across == 1 ? 4 : 1;
    State total = *cluster_shared(local, rank);
    WAVEKIT_NO_UNROLL
    for (rank += step; rank < get_cluster_size(); rank += kBatch * step) {
      const auto of_block = [&](int i) {
        return rank + i * step < get_cluster_size() ? *cluster_shared(local, rank + i * step)
                                                    : op.Empty();
      };
      op.Merge(total, pairwise_sum<kBatch>(of_block, merge_operator(op)));
    }
    return total;
  }

  // Merges the entries of each column, with as many lanes a column as the block can spare.
  // A single entry is already in the line of totals.
  template <class Line>
  WAVEKIT_DEVICE static void Fold(const Op& op, int columns, int entries, const Line& line,
                                  int totals) {
    if (entries == 1) return;
    block_sync_lds();
    const int spare = platform::bit_width(get_block_size()) - platform::bit_width(columns - 1) - 1;
    const int log_lanes = math::max(
        math::min(spare, platform::bit_width(entries - 1), platform::bit_width(kWaveSize - 1)), 0);
    const int lanes = 1 << log_lanes;
    const int lane = get_thread_local_1d_id() & (lanes - 1);
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < columns; first += get_block_size() >> log_lanes) {
      const int column = first + (get_thread_local_1d_id() >> log_lanes);
      State total = op.Empty();
      WAVEKIT_NO_UNROLL
      for (int entry = lane; entry < entries && column < columns; entry += lanes) {
        op.Merge(total, line(kFirstEntryLine + entry)[column]);
      }
      WAVEKIT_NO_UNROLL
      for (int mask = 1; mask < lanes; mask *= 2) op.Merge(total, wave_shuffle_xor(total, mask));
      if (lane == 0 && column < columns) line(totals)[column] = total;
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
