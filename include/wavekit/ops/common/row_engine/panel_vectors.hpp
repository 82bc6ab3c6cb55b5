// One thread's vectors of every input of a panel, and an operation's steps over them.
#pragma once

#include <type_traits>

#include "wavekit/numeric/packed.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/ops/common/row_engine/panel_slots.hpp"
#include "wavekit/ops/common/row_engine/panel_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The elements of a vector from `begin` up to, but not including, `end`.
struct Lanes {
  WAVEKIT_DEVICE bool Has(int lane) const { return begin <= lane && lane < end; }

  int begin;
  int end;
};

// A round is as many vectors as there are slots, and is known by the first of them.
template <Operation Op, class Tensors, int Width>
class PanelVectors {
  static constexpr int kInputs = Op::kInputs;
  using Real = Op::Real;
  using Elements = Array<Array<Real, kInputs>, Width>;

  template <class S>
  using Slots = PanelSlots<S, Width>;

 public:
  using Walk = PanelWalk<kInputs + 1, kTensorCount<Op>, Width>;
  using AllSlots = Tensors::template PerSource<Slots>;

  WAVEKIT_DEVICE PanelVectors(const Op& op, const Tensors& tensors, const Walk& walk,
                              const Seat& seat)
      : op_(op), tensors_(tensors), walk_(walk), strand_(walk.StrandOf(tensors.sink, seat)) {
    static_for<0, kInputs>{}([&](auto i) { slots_(i).Place(walk.slot_places[i]); });
  }

  WAVEKIT_DEVICE const PanelStrand<kInputs + 1>& Own() const { return strand_; }
  WAVEKIT_DEVICE int EndOf(int round) const {
    return math::min(round + walk_.Slots(), strand_.count);
  }

  WAVEKIT_DEVICE Lanes LanesOf(int vector) const {
    const int position = strand_.position + vector * walk_.Advance();
    return {-position, strand_.length - position};
  }

  WAVEKIT_DEVICE void Fetch(int round) const {
    if (strand_.count == 0) return;
    static_for<0, kInputs>{}([&](auto i) {
      slots_[i].Fetch(tensors_.sources[i], Address(i, round), walk_.Step(), EndOf(round) - round,
                      walk_.ReachOf(i));
    });
  }

  // Waits for a round. A transform mustn't see what its vectors hold besides the input.
  WAVEKIT_DEVICE void Await([[maybe_unused]] int round) const {
    platform::wait_for_copies();
    static_for<0, kInputs>{}([&](auto i) {
      if constexpr (std::remove_cvref_t<decltype(tensors_.sources[i])>::kIsTransformed) {
        const auto holds = [&](int vector) {
          return walk_.ReachOf(i).Holds(Address(i, vector), Width);
        };
        if (!walk_.HasGaps() && holds(0) && holds(strand_.count - 1)) return;
        WAVEKIT_NO_UNROLL
        for (int vector = round; vector < EndOf(round); ++vector) {
          const auto [begin, end] = LanesOf(vector);
          if (begin > 0 || end < Width) slots_[i].Trim(vector - round, begin, end);
        }
      }
    });
  }

  WAVEKIT_DEVICE Array<typename Op::Statistic, Width> Gather(int round, int begin, int end) const {
    auto bases = empty_statistics<Op, Width>();
    if (begin >= end) return bases;
    // The extremes are cheap to find in packed vectors, and are all that raising needs.
    using Values = Vector<typename Tensors::First::value_type, Width>;
    Values least = Values::Filled(NumericLimits<typename Values::value_type>::QuietNaN());
    Values greatest = least;
    for (int vector = begin; vector < end; ++vector) {
      const Values values = slots_[Number<0>{}].Read(tensors_.sources[Number<0>{}], vector - round);
      least = extreme<Extreme::kMin, NanRule::kNumberWins>(least, values);
      greatest = extreme<Extreme::kMax, NanRule::kNumberWins>(greatest, values);
    }
    WAVEKIT_UNROLL
    for (int i = 0; i < Width; ++i)
      op_.Raise(bases[i],
                Vector<Real, 2>{type_convert<Real>(least[i]), type_convert<Real>(greatest[i])});
    auto totals = bases;
    WAVEKIT_NO_UNROLL
    for (int vector = begin; vector < end; ++vector) {
      const Elements elements = Read(vector - round);
      WAVEKIT_UNROLL
      for (int i = 0; i < Width; ++i) op_.Add(totals[i], op_.Term(bases[i], elements[i]));
    }
    return totals;
  }

  template <Sink S>
  WAVEKIT_DEVICE void Map(const S& sink, const Array<typename Op::Factors, Width>& factors,
                          int round) const {
    Cursor<S> cursor{sink, Address(kInputs, round)};
    const int end = EndOf(round);
    const Sectors sectors = walk_.SectorsOf(strand_);
    const long_index_t step = walk_.Step();
    const int advance = forgotten(walk_.Advance());
    const unsigned whole_positions = forgotten(math::max(strand_.length - Width + 1, 0));
    unsigned phase = misalignment<kLineBytes>(sink, Address(kInputs, round));
    unsigned position = -LanesOf(round).begin;
    WAVEKIT_NO_UNROLL
    for (int vector = round; vector < end; ++vector) {
      const Elements elements = Read(vector - round);
      Vector<Real, Width> results{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Width; ++i) results(i) = op_.Map(factors[i], elements[i]);
      const bool included = sectors.Include(phase);
      if (included && position < whole_positions) {
        store(cursor.access, cursor.address, results);
      } else if (included) {
        WAVEKIT_UNROLL
        for (int i = 0; i < Width; ++i) {
          if (position + i < static_cast<unsigned>(strand_.length))
            store_one(cursor.access, cursor.address + i, results[i]);
        }
      }
      cursor.Advance(step);
      phase += step;
      position += advance;
    }
  }

 private:
  WAVEKIT_DEVICE long_index_t Address(int tensor, int vector) const {
    return strand_.address[tensor] + vector * walk_.Step();
  }

  WAVEKIT_DEVICE Elements Read(int slot) const {
    Elements elements{};
    static_for<0, kInputs>{}([&](auto input) {
      const auto values = type_convert<Real>(slots_[input].Read(tensors_.sources[input], slot));
      WAVEKIT_UNROLL
      for (int i = 0; i < Width; ++i) elements[i][input] = values[i];
    });
    return elements;
  }

  const Op& op_;
  const Tensors& tensors_;
  const Walk& walk_;
  PanelStrand<kInputs + 1> strand_;
  AllSlots slots_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
