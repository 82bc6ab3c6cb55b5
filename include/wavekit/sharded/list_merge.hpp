// Merges sorted lists of k candidates into the k best, in one of two ways that give the same
// result.
#pragma once

#include <cstdint>
#include <utility>

#include "wavekit/collective/reduce.hpp"
#include "wavekit/engine/grid.hpp"
#include "wavekit/sharded/candidates.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// For few rows and a large k. A thread finds one candidate's place by counting those that precede
// it. Neighbours take the same slot of different lists, so the waves with late slots soon find that
// they have lost.
template <class Round>
struct PlaceCandidatesKernel {
  static constexpr int kMaxThreads = 128;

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
    Registers<long_index_t, kListsAtOnce> ahead{};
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
        const bool counts = i < job.members && i != own.seat && reach <= round.k;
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

// For many rows, or a small k. A block is one wave, which holds a window on each list of a job. It
// ranks what it holds, takes everything up to the first end of a window, and moves the windows on.
template <class Round>
struct SlideWindowsKernel {
  static constexpr int kMaxThreads = kMaxWaveSize;
  using Entry = Round::Entry;
  using Standing = Round::Standing;

  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Round& round) const {
    constexpr int kWindow = kWaveSize / kListsAtOnce;
    const int lane = get_thread_local_1d_id();
    const int member = lane / kWindow;
    const LaneMask window = ((LaneMask{1} << kWindow) - 1) << (member * kWindow);
    const typename Round::Job job = round.JobAt(first_block + get_block_1d_id());
    const auto held = shared_memory<Standing>();
    wait_for_previous_kernel();
    allow_next_kernel();
    long_index_t slot = lane % kWindow;
    WAVEKIT_NO_UNROLL
    for (long_index_t place = 0; place < round.k;) {
      const Entry entry =
          member < job.members && slot < round.k ? round.Read(job, member, slot) : Entry{{}, -1};
      const Standing own = round.StandingOf(entry, lane);
      held[lane] = own;
      block_sync_lds();
      std::uint32_t ahead = 0;
      WAVEKIT_UNROLL
      for (int i = 0; i < kWaveSize; ++i) ahead += Standing{held[i]}.Precedes(own) ? 1 : 0;
      block_sync_lds();
      const bool ends_window = lane % kWindow == kWindow - 1;
      const std::uint32_t taken = wave_reduce(ends_window ? ahead + 1 : UINT32_MAX, reduce::Min{});
      if (ahead < taken && place + ahead < round.k) round.Write(job, place + ahead, entry);
      slot += platform::popcount(wave_ballot(ahead < taken) & window);
      place += taken;
    }
  }
};

// Sliding takes a step for every dozen winners. Placing takes about as long as three of them, and
// then more for each candidate that a multiprocessor has.
constexpr bool slides_windows(int lists, long_index_t rows, long_index_t k,
                              const DeviceProperties& device) {
  return lists > 1 && k < 32 + rows * lists * k / (8 * device.multiprocessors);
}

// `spare` has room for a list for each group of the first round.
template <class Value, class Index, class Outputs>
void merge_lists(Context& ctx, CandidateLists<Value, Index> from,
                 CandidateLists<Value, Index> spare, int lists, long_index_t rows, long_index_t k,
                 const Outputs& outputs) {
  using Round = MergeRound<Value, Index, Outputs>;
  using Placing = PlaceCandidatesKernel<Round>;
  do {
    const int width = math::min(lists, kListsAtOnce);
    const int groups = math::integer_divide_ceil(lists, kListsAtOnce);
    const Round round{
        from,   spare, KeyOrder<Value>{outputs.largest}, rows, k, lists, FastDivisor{groups},
        outputs};
    if (slides_windows(lists, rows, k, ctx.Device())) {
      const int lanes = ctx.Device().wave_size;
      launch_blocks(ctx, SlideWindowsKernel<Round>{},
                    {.grid = rows * groups,
                     .block = lanes,
                     .shared_bytes = lanes * sizeof(typename Round::Standing),
                     .early_start = true},
                    round);
    } else {
      launch_blocks(
          ctx,
          Placing{FastDivisor{width}, FastDivisor{k}, long_index_t{1} << math::log2_floor(k),
                  round},
          {.grid = math::integer_divide_ceil(rows * groups * k * width, Placing::kMaxThreads),
           .block = Placing::kMaxThreads,
           .early_start = true});
    }
    std::swap(from, spare);
    lists = groups;
  } while (lists > 1);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
