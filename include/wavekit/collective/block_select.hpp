// Lists the best of any set of candidates that a block can go through more than once.
//
// A pass either lists the candidates that reach a bound, or, if too many do, counts them into bins
// to raise the bound: first its key, then, among ties, its position. So the list can't overflow
// whatever the data, and a good first bound makes it a single pass.
//
//   selector.Begin(...);
//   do { for (each of this thread's candidates) selector.Offer(candidate); } while
//   (selector.EndPass());
#pragma once

#include <cstdint>

#include "wavekit/collective/candidate.hpp"
#include "wavekit/collective/scan.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/numeric/vector_type.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <class Key>
struct SelectGoal {
  int need;   // the list must hold the best `need`, or all that reach `bound` if those are fewer
  int limit;  // its capacity, at least `need`
  Candidate<Key>* list;
  Candidate<Key> bound;         // the worst that counts
  std::uint32_t last_position;  // of all the candidates
  bool likely_fits;             // whether to try listing before counting
};

template <class Key>
class BlockSelector {
  static constexpr int kBinBits = 8;
  static constexpr int kBins = 1 << kBinBits;
  static constexpr Key kGreatestKey = ~Key{0};

  struct alignas(16) Tally {
    std::uint32_t bins[kBins];
    Key least;
    Key greatest;
    std::uint32_t listed;
  };

 public:
  // While one tally is filled, the last is read and the next cleared: a pass has one barrier.
  struct Shared {
    Tally tallies[3];
  };

  // The block is whole waves, and passes a barrier before the first Offer.
  WAVEKIT_DEVICE explicit BlockSelector(Shared& shared) : shared_(shared) {
    Clear(0);
    Clear(1);
  }

  WAVEKIT_DEVICE void Begin(const SelectGoal<Key>& goal) {
    goal_ = goal;
    goal_.bound.position = math::min(goal.bound.position, goal.last_position);
    ceiling_ = kGreatestKey;
    listing_ = goal.likely_fits;
    SpreadBinsOver(ceiling_ == goal_.bound.key ? goal_.bound.position : ceiling_ - goal_.bound.key);
  }

  // Starts again on the candidates just listed, whose range is known, to list fewer of them.
  WAVEKIT_DEVICE void Resume(int need, int limit, Candidate<Key>* list) {
    goal_.need = need;
    goal_.limit = limit;
    goal_.list = list;
    listing_ = false;
  }

  WAVEKIT_DEVICE const Candidate<Key>& Bound() const { return goal_.bound; }
  // How many are listed, in no fixed order, once EndPass has returned false.
  WAVEKIT_DEVICE int Count() const { return count_; }

  WAVEKIT_DEVICE void Offer(const Candidate<Key>& candidate) {
    const Candidate<Key>& bound = goal_.bound;
    if (bound.Beats(candidate)) return;
    Tally& tally = shared_.tallies[turn_];
    least_ = math::min(least_, candidate.key);
    if (candidate.key <= ceiling_) greatest_ = math::max(greatest_, candidate.key);
    if (listing_) {
      const auto slot = static_cast<int>(atomic_add(&tally.listed, 1));
      if (slot < goal_.limit) goal_.list[slot] = candidate;
      return;
    }
    Key lead = candidate.key - bound.key;
    if (AmongTies()) lead = lead == 0 ? bound.position - candidate.position : kGreatestKey;
    atomic_add(&tally.bins[math::min(lead >> shift_, Key{kBins - 1})], 1);
  }

  // The whole block calls this. It returns whether every candidate must be offered again.
  WAVEKIT_DEVICE bool EndPass() {
    Tally& tally = shared_.tallies[turn_];
    least_ = wave_reduce(least_, reduce::Min{});
    greatest_ = wave_reduce(greatest_, reduce::Max{});
    if (get_lane_id() == 0) {
      atomic_min(&tally.least, least_);
      atomic_max(&tally.greatest, greatest_);
    }
    least_ = kGreatestKey;
    greatest_ = 0;
    block_sync_lds();
    Clear(turn_ == 0 ? 2 : turn_ - 1);
    turn_ = turn_ == 2 ? 0 : turn_ + 1;

    const bool was_among_ties = AmongTies();
    bool again = true;
    Key span = goal_.bound.position;
    if (listing_) {
      count_ = static_cast<int>(tally.listed);
      again = count_ > goal_.limit;
      listing_ = false;
    } else {
      span = RaiseBound(tally);
    }
    if (!was_among_ties) {
      // Keys seldom fill the range that was binned. Ties shrink it to one key here.
      if (tally.least > goal_.bound.key) goal_.bound = {tally.least, goal_.last_position};
      ceiling_ = math::max(math::min(ceiling_, tally.greatest), goal_.bound.key);
      span = AmongTies() ? goal_.bound.position : ceiling_ - goal_.bound.key;
    }
    SpreadBinsOver(span);
    return again;
  }

 private:
  WAVEKIT_DEVICE bool AmongTies() const { return goal_.bound.key == ceiling_; }

  WAVEKIT_DEVICE void SpreadBinsOver(Key span) {
    shift_ = math::max(platform::bit_width(span) - kBinBits, 0);
  }

  WAVEKIT_DEVICE void Clear(int turn) {
    Tally& tally = shared_.tallies[turn];
    const int thread = get_thread_local_1d_id();
    WAVEKIT_NO_UNROLL
    for (int i = thread; i < kBins / 4; i += get_block_size()) {
      reinterpret_cast<Vector<std::uint32_t, 4>*>(tally.bins)[i] = {};
    }
    if (thread == 0) {
      tally.least = kGreatestKey;
      tally.greatest = 0;
      tally.listed = 0;
    }
  }

  // Moves the bound up to the bin of the need-th best, and returns that bin's span.
  // Every wave works this out for itself, which saves a barrier.
  WAVEKIT_DEVICE Key RaiseBound(const Tally& tally) {
    constexpr int kPerLane = kBins / kWaveSize;
    const int lowest = kBins - kPerLane * (get_lane_id() + 1);
    const auto counts = *reinterpret_cast<const Vector<int, kPerLane>*>(tally.bins + lowest);
    int in_lane = 0;
    WAVEKIT_UNROLL
    for (int i = 0; i < kPerLane; ++i) in_lane += counts[i];
    int reaching = wave_inclusive_sum(in_lane);
    const LaneMask enough = wave_ballot(reaching >= goal_.need);
    const int lane = enough != 0 ? platform::lowest_bit(enough) : kWaveSize - 1;
    int bin = lowest;
    int above = reaching;
    WAVEKIT_UNROLL
    for (int i = 0; i < kPerLane - 1; ++i) {
      above -= counts[i];
      if (above >= goal_.need) {
        reaching = above;
        ++bin;
      }
    }
    listing_ = wave_shuffle(reaching, lane) <= goal_.limit;
    const Key lead = static_cast<Key>(wave_shuffle(bin, lane)) << shift_;
    const Key span = (Key{1} << shift_) - 1;
    Candidate<Key>& bound = goal_.bound;
    if (AmongTies()) {
      bound.position -= static_cast<std::uint32_t>(lead);
    } else {
      if (lead != 0) bound = {bound.key + lead, goal_.last_position};
      ceiling_ = bound.key + math::min(ceiling_ - bound.key, span);
    }
    return span;
  }

  Shared& shared_;
  SelectGoal<Key> goal_{};
  Key ceiling_ = kGreatestKey;  // the need-th best key is no greater
  Key least_ = kGreatestKey;
  Key greatest_ = 0;
  int shift_ = 0;
  int turn_ = 0;
  int count_ = 0;
  bool listing_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI
