// Lists the best of any set of candidates that a block can go through more than once.
//
// A pass either lists the candidates that reach a bound or, if too many do, counts them into bins
// to raise the bound: first its key, then, among ties, its position. So no data can overflow the
// list, and a good first bound makes it a single pass.
//
// A pass may see other keys than the last did, if the input changes meanwhile or its transform
// isn't pure. The result is then meaningless, but every loop still ends, and Select never returns
// a list with unwritten entries.
//
// A set of candidates is a function `for_each(visit)` that calls `visit(batch)` with each of the
// calling thread's CandidateBatches.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/collective/candidate.hpp"
#include "wavekit/collective/scan.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/atomic.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Groups of candidates at consecutive positions, which are under 2^31.
template <class Key, int Groups, int GroupSize = 1>
class CandidateBatch {
 public:
  WAVEKIT_DEVICE void Set(int group, const Vector<Key, GroupSize>& keys, int first_position,
                          bool present) {
    keys_(group) = present ? keys : Vector<Key, GroupSize>{};
    positions_(group) = present ? first_position : INT32_MAX;
  }

  // An absent candidate has the worst key, at a position past every real one.
  template <class Visit>
  WAVEKIT_DEVICE void ForEach(const Visit& visit) const {
    WAVEKIT_UNROLL
    for (int i = 0; i < Groups * GroupSize; ++i) {
      visit(i, Candidate<Key>{keys_[i / GroupSize][i % GroupSize],
                              positions_[i / GroupSize] + i % GroupSize});
    }
  }

 private:
  static_assert(Groups * GroupSize <= 32, "A batch has at most 32 candidates.");

  StaticBuffer<AddressSpaceEnum::Vgpr, Vector<Key, GroupSize>, Groups> keys_;
  StaticBuffer<AddressSpaceEnum::Vgpr, std::uint32_t, Groups> positions_;
};

// The whole block, which is whole waves, makes every call together.
template <class Key>
class BlockSelector {
  static constexpr int kBinBits = 8;
  static constexpr int kBins = 1 << kBinBits;
  static constexpr Key kGreatestKey = ~Key{0};
  // Each pass settles a byte of the key or of the position, so no set needs nearly this many.
  static constexpr int kMaxPasses = 2 * sizeof(Candidate<Key>);

  // Two of these leave Window no padding, which AMD's compiler would keep in private memory.
  using Small = std::conditional_t<sizeof(Key) == 4, std::int16_t, std::int32_t>;

  struct alignas(16) Window {
    WAVEKIT_DEVICE bool AmongTies() const { return bound.key == ceiling; }

    Candidate<Key> bound;  // the worst that counts
    Key ceiling;           // the key of the last one needed is no greater
    Small shift;           // a bin is 2^shift keys wide, or as many positions among ties
    Small passes_left;     // 0 once few enough candidates reach the bound
  };

 public:
  struct KeyRange {
    Key least;
    Key greatest;
  };

  struct alignas(16) Shared {
    std::uint32_t bins[kBins];
    KeyRange ranges[kMaxWavesPerBlock];
    Window next;
    std::uint32_t listed[3];
  };

  // The block passes a barrier before the next call.
  WAVEKIT_DEVICE explicit BlockSelector(Shared& shared) : shared_(shared) {
    if (get_thread_local_1d_id() >= kWaveSize) return;
    LaneBins() = {};
    if (get_lane_id() == 0) shared.listed[0] = 0;
  }

  // The union of the threads' ranges.
  WAVEKIT_DEVICE KeyRange Unite(const KeyRange& range) {
    Post(range);
    block_sync_lds();
    const KeyRange united = Collect();
    block_sync_lds();
    return united;
  }

  // Starts on a new set. Its keys are probably, or if `top_is_exact` certainly, at most `top`.
  WAVEKIT_DEVICE void Begin(Candidate<Key> bound, int last_position, Key top, bool top_is_exact) {
    last_position_ = math::max(last_position, 0);
    bound.position = math::min(bound.position, last_position_);
    top = math::max(top, bound.key);
    window_.bound = bound;
    window_.ceiling = top_is_exact ? top : kGreatestKey;
    window_.shift = ShiftFor(window_.AmongTies() ? bound.position : top - bound.key);
  }

  WAVEKIT_DEVICE const Candidate<Key>& Bound() const { return window_.bound; }
  // Whether there were so many ties with the bound that it leaves some out.
  WAVEKIT_DEVICE bool CutsTies() const { return window_.bound.position < last_position_; }

  // Raises the bound until at most `limit` candidates reach it, and still the best `need` do.
  template <class ForEach>
  WAVEKIT_DEVICE void Narrow(int need, int limit, const ForEach& for_each) {
    window_.passes_left = kMaxPasses;
    do {
      KeyRange leads{kGreatestKey, 0};
      for_each([&](const auto& batch) { Count(batch, leads); });
      Post(leads);
      block_sync_lds();
      if (get_thread_local_1d_id() < kWaveSize) RaiseBound(need, limit);
      block_sync_lds();
      window_ = shared_.next;
    } while (window_.passes_left > 0);
  }

  // Returns how many candidates reach the bound. If that is at most `limit`, they are all in
  // `list`, in no fixed order.
  template <class ForEach>
  WAVEKIT_DEVICE int List(Candidate<Key>* list, int limit, const ForEach& for_each) {
    // Three counters take turns, so that a pass needs one barrier: it clears the next one, while
    // other threads may still be reading the last.
    std::uint32_t& counter = shared_.listed[turn_];
    if (get_thread_local_1d_id() == 0) shared_.listed[turn_ == 2 ? 0 : turn_ + 1] = 0;
    for_each([&](const auto& batch) {
      std::uint32_t reaching = 0;
      batch.ForEach([&](int i, const Candidate<Key>& candidate) {
        if (!window_.bound.Beats(candidate)) reaching |= std::uint32_t{1} << i;
      });
      if (reaching == 0) return;
      const int count = platform::popcount(reaching);
      const auto slot = static_cast<int>(atomic_add(&counter, count));
      if (slot + count > limit) return;
      Candidate<Key>* next = list + slot;
      batch.ForEach([&](int i, const Candidate<Key>& candidate) {
        if ((reaching >> i & 1) != 0) *next++ = candidate;
      });
    });
    block_sync_lds();
    turn_ = turn_ == 2 ? 0 : turn_ + 1;
    return static_cast<int>(counter);
  }

  // Lists the best `need` of the candidates that reach the bound, and others, and returns their
  // number. If `likely_fits`, it first tries the bound as it is, and clears the flag should that
  // let more than `capacity` through. Otherwise it narrows them to `limit`.
  template <class ForEach>
  WAVEKIT_DEVICE int Select(Candidate<Key>* list, int need, int limit, int capacity,
                            bool& likely_fits, const ForEach& for_each) {
    for (;; likely_fits = false) {
      if (!likely_fits) Narrow(need, limit, for_each);
      const int count = List(list, capacity, for_each);
      if (count <= capacity) return count;
      if (!likely_fits) return 0;  // the set has changed, and the list has gaps
    }
  }

 private:
  using Bins = Vector<int, kBins / kWaveSize>;

  WAVEKIT_DEVICE static Small ShiftFor(Key span) {
    return static_cast<Small>(math::max(platform::bit_width(span) - kBinBits, 0));
  }

  // This lane's share of the bins. Lane 0 has those of the best candidates.
  WAVEKIT_DEVICE Bins& LaneBins() {
    return reinterpret_cast<Bins*>(shared_.bins)[kWaveSize - 1 - get_lane_id()];
  }

  WAVEKIT_DEVICE static KeyRange UniteLanes(KeyRange range) {
    return {wave_reduce(range.least, reduce::Min{}), wave_reduce(range.greatest, reduce::Max{})};
  }

  // The two halves of Unite, between which the block passes a barrier.
  WAVEKIT_DEVICE void Post(const KeyRange& range) {
    const KeyRange of_wave = UniteLanes(range);
    if (get_lane_id() == 0) shared_.ranges[get_warp_local_1d_id()] = of_wave;
  }

  WAVEKIT_DEVICE KeyRange Collect() const {
    const int lane = get_lane_id();
    return UniteLanes(shared_.ranges[lane * kWaveSize < get_block_size() ? lane : 0]);
  }

  // Bins the candidates that reach the bound by their lead over it: in key, or among ties in
  // position. Bins by key count every tie with the bound, which can only delay a fit.
  // `leads` gets the greatest lead of a key in the window, and one less than the least above 0.
  template <class Batch>
  WAVEKIT_DEVICE void Count(const Batch& batch, KeyRange& leads) {
    const Candidate<Key> bound = window_.bound;
    const int shift = window_.shift;
    if (window_.AmongTies()) {
      batch.ForEach([&](int /*i*/, const Candidate<Key>& candidate) {
        const std::uint32_t lead =
            candidate.key > bound.key ? ~0U : bound.position - candidate.position;
        if (!bound.Beats(candidate))
          atomic_add(&shared_.bins[math::min(lead >> shift, kBins - 1U)], 1);
      });
      return;
    }
    const Key span = window_.ceiling - bound.key;
    batch.ForEach([&](int /*i*/, const Candidate<Key>& candidate) {
      const Key lead = candidate.key - bound.key;
      leads.least = math::min(leads.least, lead - 1);
      if (lead <= span) leads.greatest = math::max(leads.greatest, lead);
      const auto bin = static_cast<int>(math::min(lead >> shift, Key{kBins - 1}));
      if (candidate.key >= bound.key) atomic_add(&shared_.bins[bin], 1);
    });
  }

  // One wave moves the bound up to the bin of the last candidate needed, and clears the bins.
  WAVEKIT_DEVICE void RaiseBound(int need, int limit) {
    const Bins counts = LaneBins();
    LaneBins() = {};
    const KeyRange leads = Collect();
    int in_lane = 0;
    WAVEKIT_UNROLL
    for (int i = 0; i < Bins::kSize; ++i) in_lane += counts[i];
    int reaching = wave_inclusive_sum(in_lane);
    const bool short_of_need = reaching < need && get_lane_id() < kWaveSize - 1;
    if (short_of_need || reaching - in_lane >= need) return;

    int bin = Bins::kSize * (kWaveSize - 1 - get_lane_id());
    int above = reaching;
    WAVEKIT_UNROLL
    for (int i = 0; i < Bins::kSize - 1; ++i) {
      above -= counts[i];
      reaching = above >= need ? above : reaching;
      bin += above >= need ? 1 : 0;
    }
    Window next = window_;
    next.passes_left = reaching <= limit ? 0 : window_.passes_left - 1;
    const Key bin_start = static_cast<Key>(bin) << window_.shift;
    const Key bin_span = (Key{1} << window_.shift) - 1;
    if (window_.AmongTies()) {
      next.bound.position -= static_cast<std::uint32_t>(bin_start);
      next.shift = ShiftFor(bin_span);
    } else {
      // Keys seldom fill their bin. Ties shrink it to a single key here.
      const Key first = bin > 0 ? math::max(bin_start, leads.least + 1) : 0;
      Key last = bin < kBins - 1 ? math::min(bin_start + bin_span, leads.greatest) : leads.greatest;
      if (bin == 0 && leads.least >= bin_span) last = 0;
      if (first != 0) next.bound = {window_.bound.key + first, last_position_};
      next.ceiling = window_.bound.key + math::max(first, last);
      next.shift = ShiftFor(next.AmongTies() ? next.bound.position : next.ceiling - next.bound.key);
    }
    shared_.next = next;
  }

  Shared& shared_;
  Window window_{};
  std::uint32_t last_position_ = 0;
  int turn_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI
