// Merges sorted lists of k candidates into the k best, in one of two ways that give the same
// result.
#pragma once

#include <utility>

#include "wavekit/collective/reduce.hpp"
#include "wavekit/ops/common/grid.hpp"
#include "wavekit/sharded/candidates.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

inline constexpr int kListMergeThreads = 128;

// For few rows. A thread finds one candidate's place by counting those that precede it. Neighbours
// take the same slot of different lists, so the waves with late slots soon find that they have
// lost.
template <class Round>
struct PlaceCandidatesKernel {
  static constexpr int kMaxThreads = kListMergeThreads;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const long_index_t thread =
        (first_block + get_block_1d_id()) * kMaxThreads + get_thread_local_1d_id();
    const long_index_t by_slot = width.Divide(thread);
    const long_index_t by_job = k.Divide(by_slot);
    const auto member = static_cast<int>(thread - by_slot * width.Divisor());
    const long_index_t slot = by_slot - by_job * round.k;
    const typename Round::Job job = round.JobAt(by_job);
    wait_for_previous_kernel();
    allow_next_kernel();
    if (member >= job.members) return;
    const typename Round::Entry entry = round.Read(job, member, slot);
    const long_index_t place = FindPlace(job, round.StandingOf(entry, member), slot);
    if (place < round.k) round.Write(job, place, entry);
  }

  // Bisects all the lists in step, so that their loads overlap. It stops early at k or more.
  WAVEKIT_DEVICE long_index_t FindPlace(const Round::Job& job, const Round::Standing& own,
                                        long_index_t slot) const {
    StaticBuffer<AddressSpaceEnum::Vgpr, long_index_t, kListsAtOnce> ahead{};
    long_index_t place = slot;
    WAVEKIT_NO_UNROLL
    for (long_index_t leap = job.members > 1 ? longest_leap : 0; leap > 0 && place < round.k;
         leap /= 2) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kListsAtOnce; ++i) {
        const long_index_t reach = ahead[i] + leap;
        const auto other =
            round.Read(job, math::min(i, job.members - 1), math::min(reach, round.k) - 1);
        const bool precedes = round.StandingOf(other, i).Precedes(own);
        const bool counts = i < job.members && i != own.member && reach <= round.k;
        const long_index_t gain = counts && precedes ? leap : 0;
        ahead(i) += gain;
        place += gain;
      }
    }
    return place;
  }

  FastDivisor width;  // of a group
  FastDivisor k;
  long_index_t longest_leap;  // the greatest power of two up to k
  Round round;
};

// For many rows. A lane holds the head of each list, and the best head is taken k times. That is
// far less work, but all of it in sequence.
template <class Round>
struct TakeHeadsKernel {
  static constexpr int kMaxThreads = kListMergeThreads;
  using Entry = Round::Entry;
  using Standing = Round::Standing;

  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Round& round) const {
    const int member = get_thread_local_1d_id() % kListsAtOnce;
    const typename Round::Job job =
        round.JobAt((first_block + get_block_1d_id()) * (kMaxThreads / kListsAtOnce) +
                    get_thread_local_1d_id() / kListsAtOnce);
    const bool has_list = member < job.members;
    const auto read = [&](long_index_t slot) {
      return has_list && slot < round.k ? round.Read(job, member, slot) : Entry{{}, -1};
    };
    const auto keep_first = [](Standing& first, const Standing& other) {
      if (other.Precedes(first)) first = other;
    };
    wait_for_previous_kernel();
    allow_next_kernel();
    Entry head = read(0);
    Entry next = read(1);
    long_index_t unread = 2;
    WAVEKIT_NO_UNROLL
    for (long_index_t place = 0; place < round.k; ++place) {
      const Standing first = lanes_reduce(round.StandingOf(head, member), keep_first, kListsAtOnce);
      if (!has_list || first.member != member) continue;
      round.Write(job, place, head);
      head = next;
      next = read(unread++);
    }
  }
};

// `spare` has room for a list for each group of the first round.
template <class Value, class Index, class Outputs>
void merge_lists(Context& ctx, CandidateLists<Value, Index> from,
                 CandidateLists<Value, Index> spare, int lists, long_index_t rows, long_index_t k,
                 const Outputs& outputs) {
  // Both ways take a time in proportion to k, and it is the same with this many lists to share.
  constexpr int kListsPerMultiprocessor = 32;
  using Round = MergeRound<Value, Index, Outputs>;
  const auto config_for = [](long_index_t threads) {
    return LaunchConfig{.grid = math::integer_divide_ceil(threads, kListMergeThreads),
                        .block = kListMergeThreads,
                        .early_start = true};
  };
  do {
    const int width = math::min(lists, kListsAtOnce);
    const int groups = math::integer_divide_ceil(lists, kListsAtOnce);
    const Round round{
        from,   spare, KeyOrder<Value>{outputs.largest}, rows, k, lists, FastDivisor{groups},
        outputs};
    if (lists > 1 && rows * lists > kListsPerMultiprocessor * ctx.Device().multiprocessors) {
      launch_blocks(ctx, TakeHeadsKernel<Round>{}, config_for(rows * groups * kListsAtOnce), round);
    } else {
      launch_blocks(ctx,
                    PlaceCandidatesKernel<Round>{FastDivisor{width}, FastDivisor{k},
                                                 math::next_power_of_two(k + 1) / 2, round},
                    config_for(rows * groups * k * width));
    }
    std::swap(from, spare);
    lists = groups;
  } while (lists > 1);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
