// A thread's part in a panel. It gathers a statistic for each element of its vectors, and passes
// those through a table to the threads that are seated at their rows. Factors come back that way.
#pragma once

#include <cstddef>

#include "wavekit/ops/common/row_engine/panel_vectors.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors>
class PanelShare {
  static constexpr int kInputs = Op::kInputs;
  static constexpr int kWidth = footprint_of<Op, Tensors>().MostRows();
  using Real = Op::Real;
  using Statistic = Op::Statistic;
  using Factors = Op::Factors;
  using Vectors = PanelVectors<Op, Tensors, kWidth>;

 public:
  using Walk = Vectors::Walk;

  // Adds the table and the slots to `bytes` of shared memory.
  static void Place(const PanelPlan& plan, Walk& walk, int& bytes) {
    const auto place = [&](std::size_t size) {
      const int start = math::integer_least_multiple(bytes, kVectorBytes);
      bytes = start + static_cast<int>(size);
      return start;
    };
    walk.table_place = place(math::max(Padded(plan.Lines() * plan.LineLength()) * sizeof(Statistic),
                                       Padded(plan.groups) * sizeof(Factors)));
    static_for<0, kInputs>{}([&](auto i) {
      walk.slot_places[i] = place(plan.slots * plan.block * typename Vectors::AllSlots{}[i].kBytes);
    });
  }

  WAVEKIT_DEVICE PanelShare(const Op& op, const Tensors& tensors, const Walk& walk,
                            const Seat& seat)
      : op_(op), tensors_(tensors), walk_(walk), seat_(seat), vectors_(op, tensors, walk, seat) {}

  // Starts to fetch the first round of slots, which Gather would leave there.
  WAVEKIT_DEVICE void Prefetch() const { vectors_.Fetch(0); }

  WAVEKIT_DEVICE void Load(const Seat& /*seat*/,
                           [[maybe_unused]] const Array<typename Op::Row, 1>& rows) {
    if constexpr (Op::kHasMark) {
      if (seat_.has_rows && seat_.member == 0 && walk_.Has(seat_, rows[0].marked))
        marked_ = rows[0].marked;
    }
  }

  // The whole block calls this and Map together.
  WAVEKIT_DEVICE Array<Statistic, 1> Gather() const {
    bool fresh = true;
    WAVEKIT_NO_UNROLL
    for (int round = walk_.LastRound(); round >= 0; round -= walk_.Slots()) {
      if (round > 0 && round >= vectors_.Own().count) continue;
      vectors_.Fetch(round);
      vectors_.Await(round);
      GatherRound(round, fresh);
      fresh = false;
    }
    block_sync_lds();
    Statistic total = Op::Empty();
    walk_.ForEachEntry(seat_, [&](int entry) { op_.Merge(total, Table<Statistic>(entry)); });
    if constexpr (Op::kHasMark) {
      if (marked_ >= 0)
        op_.Mark(total,
                 type_convert<Real>(load_one(tensors_.sources[Number<0>{}], MarkedAddress(0))));
    }
    return {total};
  }

  WAVEKIT_DEVICE void Map(const Array<Factors, 1>& of_seat) const {
    block_sync_lds();
    if (seat_.member == 0) Table<Factors>(seat_.group) = of_seat[0];
    block_sync_lds();
    const Array<Factors, kWidth> factors = ReadFactors();
    WAVEKIT_NO_UNROLL
    for (int round = 0; round < vectors_.Own().count; round += walk_.Slots()) {
      if (round > 0) vectors_.Fetch(round);
      vectors_.Await(round);
      if (Op::kHasMark || !tensors_.sink.Blends()) {
        vectors_.Map(tensors_.Unblended(), factors, round);
      } else {
        vectors_.Map(tensors_.sink, factors, round);
      }
    }
    if constexpr (Op::kHasMark) {
      block_sync_lds();
      if (marked_ >= 0)
        store_one(tensors_.Unblended(), MarkedAddress(kInputs), op_.MarkedResult(of_seat[0]));
    }
  }

 private:
  WAVEKIT_DEVICE long_index_t MarkedAddress(int tensor) const {
    return walk_.RowOffsets(seat_)[tensor] + walk_.OffsetOf(marked_);
  }

  // A gap after each vector's entries spreads them over the banks.
  WAVEKIT_HOST_DEVICE static int Padded(int entries) {
    return entries + static_cast<int>(static_cast<unsigned>(entries) / kWidth);
  }

  template <class T>
  WAVEKIT_DEVICE T& Table(int entry) const {
    return shared_memory<T>(walk_.table_place)[Padded(entry)];
  }

  // The two ends of a joined line have fewer elements than the body between them, which goes first
  // so that a wave takes its bodies together.
  WAVEKIT_DEVICE void GatherRound(int round, bool fresh) const {
    const int end = vectors_.EndOf(round);
    const bool joined = walk_.Advance() > 0 && round < end;
    const int body = joined && vectors_.LanesOf(round).begin > 0 ? round + 1 : round;
    const int tail = joined && body < end && vectors_.LanesOf(end - 1).end < kWidth ? end - 1 : end;
    WAVEKIT_NO_UNROLL
    for (int stretch = 0; stretch < (body > round || tail < end ? 3 : 1); ++stretch) {
      const int from = stretch == 0 ? body : stretch == 1 ? round : tail;
      const int to = stretch == 0 ? tail : stretch == 1 ? body : end;
      if (from >= to && !fresh) continue;
      Enter(vectors_.Gather(round, from, to), vectors_.LanesOf(from), fresh);
      fresh = false;
    }
  }

  // Puts statistics in the table, or unless they are the thread's first, merges them into it.
  WAVEKIT_DEVICE void Enter(const Array<Statistic, kWidth>& statistics, Lanes lanes,
                            bool fresh) const {
    if (vectors_.Own().line >= walk_.Lines()) return;
    const int start = vectors_.Own().line * walk_.LineLength();
    const int position = forgotten(vectors_.Own().position);
    const auto for_each_entry = [&](const auto& visit) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) {
        const int entry = walk_.EntryOf(position + i);
        if (entry >= 0)
          visit(Table<Statistic>(start + entry), lanes.Has(i) ? statistics[i] : Op::Empty());
      }
    };
    if (fresh) {
      for_each_entry([](Statistic& entry, Statistic own) { entry = own; });
    } else {
      for_each_entry([&](Statistic& entry, Statistic own) { op_.Merge(entry, own); });
    }
  }

  WAVEKIT_DEVICE Array<Factors, kWidth> ReadFactors() const {
    Array<Factors, kWidth> factors{};
    const int position = forgotten(vectors_.Own().position);
    const auto read_factors = [&](const auto& row_at) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) factors[i] = Table<Factors>(row_at(position + i));
    };
    if (walk_.EntriesAreRows()) {
      read_factors([&](int at) {
        return static_cast<int>(math::min(static_cast<unsigned>(at), walk_.Groups() - 1U));
      });
    } else {
      read_factors([&](int at) { return walk_.RowOf(math::max(walk_.EntryOf(at), 0)); });
    }
    return factors;
  }

  const Op& op_;
  const Tensors& tensors_;
  const Walk& walk_;
  Seat seat_;
  Vectors vectors_;
  long_index_t marked_ = -1;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
