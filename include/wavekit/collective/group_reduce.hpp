// Many reductions at once, each over a group of a block's threads of any size.
//
// Shuffles first merge the members that share a wave, in runs whose length is a power of two. The
// runs' results then meet in shared memory, eight at a step. With groups of 96 on 32-lane waves,
// shuffles reduce each wave, and every thread then reads its group's three partial results.
#pragma once

#include "wavekit/collective/reduce.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A group has `size` threads that are `stride` apart. If the threads are a row-major grid of 8 by
// 32, its rows are {32} and its columns are {8, 32}. The block's end may cut the last groups short.
struct ThreadGroups {
  int size;
  int stride = 1;
};

namespace detail {

// For a power of two, without the division that a run-time stride would cost.
WAVEKIT_DEVICE constexpr int wave_over_stride(int stride) {
  return __builtin_is_constant_evaluated() ? kWaveSize / stride
                                           : kWaveSize >> platform::lowest_bit(stride);
}

// How many neighbouring members of a group shuffles can merge.
WAVEKIT_DEVICE constexpr int members_by_shuffle(ThreadGroups groups) {
  if (!math::is_power_of_two(groups.stride) || groups.stride >= kWaveSize) return 1;
  return math::min(groups.size & -groups.size, wave_over_stride(groups.stride));
}

// This thread's place in its group.
WAVEKIT_DEVICE int member_of(ThreadGroups groups) {
  if (groups.size < 1 || groups.stride < 1) return 0;  // reduce_in_groups reports that
  return static_cast<int>(static_cast<unsigned>(get_thread_local_1d_id()) / groups.stride %
                          groups.size);
}

// `store(thread, value)` and `load(thread)` reach a slot of shared memory for each thread.
template <class T, class Op, class Store, class Load>
WAVEKIT_DEVICE T reduce_in_groups(T value, const Op& op, ThreadGroups groups, int member,
                                  const Store& store, const Load& load) {
  constexpr int kFanIn = 8;
  if constexpr (platform::kIsEmulator) {
    if (groups.size < 1 || groups.stride < 1 ||
        long_index_t{groups.size} * groups.stride > kMaxBlockSize) {
      platform::report_misuse("group_reduce", "no block has ", groups.size, " threads that are ",
                              groups.stride, " apart");
    }
  }
  int merged = members_by_shuffle(groups);  // how many members `value` covers so far
  if (merged > 1) require_whole_groups("group_reduce", merged * groups.stride);
  value = butterfly_reduce(as_accumulator(value, op), op, groups.stride, merged * groups.stride);

  const int thread = get_thread_local_1d_id();
  for (; merged < groups.size; merged *= kFanIn) {
    if ((member & (merged - 1)) == 0) store(thread, value);
    block_sync_lds();
    const int first_member = member & -(kFanIn * merged);
    const int first_thread = thread - (member - first_member) * groups.stride;
    value = load(first_thread);
    WAVEKIT_UNROLL
    for (int i = 1; i < kFanIn; ++i) {
      const int other = first_thread + i * merged * groups.stride;
      if (first_member + i * merged < groups.size && other < get_block_size())
        op(value, load(other));
    }
    block_sync_lds();
  }
  return value;
}

}  // namespace detail

// Every member gets its group's result, merged in thread order. The whole block calls it together,
// with the same groups. `scratch` is shared memory with a T for each thread, and is free again on
// return.
template <class T, class Op>
WAVEKIT_DEVICE T group_reduce(T value, const Op& op, ThreadGroups groups, T* scratch) {
  return detail::reduce_in_groups(
      value, op, groups, detail::member_of(groups),
      [scratch](int thread, const T& partial) { scratch[thread] = partial; },
      [scratch](int thread) { return scratch[thread]; });
}

}  // namespace wavekit::inline WAVEKIT_ABI
