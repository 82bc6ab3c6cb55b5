// Composable Kernel's reductions along K of a block's M by K grid of threads. The whole block makes
// each call together, and every thread gets its row's result. A work buffer is a DynamicBuffer of
// shared memory with BlockSize elements, and is free again on return.
#pragma once

#include "wavekit/ck/accumulate.hpp"
#include "wavekit/ck/vocabulary.hpp"

namespace ck::inline WAVEKIT_ABI {

namespace detail {

// The rows of the grid. Order lists its slower dimension first.
template <index_t BlockSize, class Lengths, class Order>
WAVEKIT_DEVICE wavekit::ThreadGroups begin_row_reduction() {
  static_assert(Lengths::kSize == 2 && Lengths::At(0) * Lengths::At(1) == BlockSize,
                "The grid of threads is M by K, and has BlockSize threads.");
  static_assert(Order::kSize == 2 && is_valid_sequence_map<Order>::value,
                "The order must list each dimension once.");
  if (get_block_size() != BlockSize) {
    wavekit::platform::report_misuse("a blockwise reduction", "BlockSize is ", BlockSize,
                                     ", but the block has ", get_block_size(), " threads");
  }
  constexpr wavekit::ThreadGroups kRows{Lengths::At(1), Order::At(0) == 0 ? 1 : Lengths::At(0)};
  // Ports count on the call being a barrier, which shuffles alone are not.
  if constexpr (wavekit::detail::members_by_shuffle(kRows) == kRows.size) block_sync_lds();
  return kRows;
}

template <index_t BlockSize, class WorkBuffer>
WAVEKIT_DEVICE void require_work_buffer(const WorkBuffer& work) {
  if (work.Size() >= BlockSize) return;
  wavekit::platform::report_misuse("a blockwise reduction", "BlockSize is ", BlockSize,
                                   ", but the work buffer has ",
                                   static_cast<long_index_t>(work.Size()), " elements");
}

}  // namespace detail

template <class Acc, index_t BlockSize, class ThreadClusterLengths, class ThreadClusterArrangeOrder,
          class Op, bool PropagateNan,
          class Accumulation = detail::AccumulateWithNanCheck<PropagateNan, Op, Acc>>
struct PartitionedBlockwiseReduction {
  template <class WorkBuffer>
  WAVEKIT_DEVICE static void Reduce(const WorkBuffer& work, Acc& value) {
    detail::require_work_buffer<BlockSize>(work);
    const auto merge = [](Acc& total, Acc part) {
      // An accumulation applies its rule for NaN only to its second argument.
      const bool swaps = is_nan(total);
      const Acc second = swaps ? total : part;
      if (swaps) total = part;
      Accumulation::Calculate(total, second);
    };
    value = wavekit::group_reduce(
        value, merge,
        detail::begin_row_reduction<BlockSize, ThreadClusterLengths, ThreadClusterArrangeOrder>(),
        work.Data());
  }
};

// Of equal values, the one with the lowest index wins, whichever thread has it.
template <class Acc, class Index, index_t BlockSize, class ThreadClusterLengths,
          class ThreadClusterArrangeOrder, class Op, bool PropagateNan,
          class Accumulation = detail::AccumulateWithIndexAndNanCheck<PropagateNan, Op, Acc, Index>>
struct PartitionedBlockwiseReductionWithIndex {
  template <class WorkValues, class WorkIndices>
  WAVEKIT_DEVICE static void Reduce(const WorkValues& work_values, const WorkIndices& work_indices,
                                    Acc& value, Index& index) {
    detail::require_work_buffer<BlockSize>(work_values);
    detail::require_work_buffer<BlockSize>(work_indices);
    const auto merge = [](Indexed& total, Indexed part) {
      // The second argument loses a tie, and is the one to which the rule for NaN applies.
      const bool swaps = is_nan(total.value) || (!is_nan(part.value) && part.index < total.index);
      const Indexed second = swaps ? total : part;
      if (swaps) total = part;
      Accumulation::Calculate(total.value, second.value, total.index, second.index);
    };
    const wavekit::ThreadGroups rows =
        detail::begin_row_reduction<BlockSize, ThreadClusterLengths, ThreadClusterArrangeOrder>();
    const Indexed best = wavekit::detail::reduce_in_groups(
        Indexed{value, index}, merge, rows, wavekit::detail::member_of(rows),
        [&](int thread, Indexed partial) {
          work_values(thread) = partial.value;
          work_indices(thread) = partial.index;
        },
        [&](int thread) { return Indexed{work_values[thread], work_indices[thread]}; });
    value = best.value;
    index = best.index;
  }

 private:
  struct Indexed {
    Acc value;
    Index index;
  };
};

// Merges the threads' results from ThreadwiseWelford, in shared memory of its own. `var` comes in
// as a sum of squared deviations, and with GetActualVariance goes out divided by the count.
template <class T, index_t BlockSize, class ThreadClusterLengths, class ThreadClusterArrangeOrder,
          bool GetActualVariance = true>
struct BlockwiseWelford {
  template <class Count>
  WAVEKIT_DEVICE static void Run(T& mean, T& var, Count& count) {
    using State = wavekit::WelfordState<T>;
    const State row = wavekit::group_reduce(
        State{mean, var, static_cast<index_t>(count)}, reduce::Welford{},
        detail::begin_row_reduction<BlockSize, ThreadClusterLengths, ThreadClusterArrangeOrder>(),
        wavekit::platform::static_shared<Array<State, BlockSize>>().begin());
    mean = row.mean;
    var = GetActualVariance ? row.Variance() : row.squared_deviations;
    count = static_cast<Count>(row.count);
  }
};

}  // namespace ck::inline WAVEKIT_ABI
