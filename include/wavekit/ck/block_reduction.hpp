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
WAVEKIT_DEVICE wavekit::ThreadGroups thread_cluster_rows() {
  static_assert(Lengths::kSize == 2 && Order::kSize == 2, "The grid of threads is M by K.");
  static_assert(Lengths::At(0) * Lengths::At(1) == BlockSize, "M times K must be BlockSize.");
  if (get_block_size() != BlockSize) {
    wavekit::platform::report_misuse("a blockwise reduction", "BlockSize is ", BlockSize,
                                     ", but the block has ", get_block_size(), " threads");
  }
  return {Lengths::At(1), Order::At(0) == 0 ? 1 : Lengths::At(0)};
}

// An accumulation may pass over a NaN that it is given, but would keep one that it starts from. So
// a NaN is first given to the identity, by `accumulate(identity)`.
template <class Op, class Acc, class Accumulate>
WAVEKIT_DEVICE Acc screen_nan(Acc value, [[maybe_unused]] const Accumulate& accumulate) {
  if constexpr (requires { Op::template GetIdentityValue<Acc>(); }) {
    if (is_nan(value)) {
      value = Op::template GetIdentityValue<Acc>();
      accumulate(value);
    }
  }
  return value;
}

}  // namespace detail

template <class Acc, index_t BlockSize, class ThreadClusterLengths, class ThreadClusterArrangeOrder,
          class Op, bool PropagateNan,
          class Accumulation = detail::AccumulateWithNanCheck<PropagateNan, Op, Acc>>
struct PartitionedBlockwiseReduction {
  template <class WorkBuffer>
  WAVEKIT_DEVICE static void Reduce(const WorkBuffer& work, Acc& value) {
    const auto merge = [](Acc& total, Acc part) { Accumulation::Calculate(total, part); };
    value = wavekit::group_reduce(
        detail::screen_nan<Op>(value, [&](Acc& identity) { merge(identity, value); }), merge,
        detail::thread_cluster_rows<BlockSize, ThreadClusterLengths, ThreadClusterArrangeOrder>(),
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
    const Acc screened = detail::screen_nan<Op>(
        value, [&](Acc& identity) { Accumulation::Calculate(identity, value, index, index); });
    const Indexed best = wavekit::detail::reduce_in_groups(
        Indexed{screened, index},
        [](Indexed& total, Indexed part) {
          const bool is_earlier = part.index < total.index;
          const Indexed later = is_earlier ? total : part;
          if (is_earlier) total = part;
          Accumulation::Calculate(total.value, later.value, total.index, later.index);
        },
        detail::thread_cluster_rows<BlockSize, ThreadClusterLengths, ThreadClusterArrangeOrder>(),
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
        detail::thread_cluster_rows<BlockSize, ThreadClusterLengths, ThreadClusterArrangeOrder>(),
        wavekit::platform::static_shared<Array<State, BlockSize>>().begin());
    mean = row.mean;
    var = GetActualVariance ? row.Variance() : row.squared_deviations;
    count = static_cast<Count>(row.count);
  }
};

}  // namespace ck::inline WAVEKIT_ABI
