// An operation's steps over rows that lie in shared memory, element by element.
#pragma once

#include <cstdint>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/collective/shuffle.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/ops/common/row_engine/staged_plan.hpp"
#include "wavekit/ops/common/row_engine/staged_tensors.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// One lane's elements of a row: `count` of them from `at` on, at positions `lanes` apart.
struct StagedElements {
  int at;
  int step;
  int count;
  int lane;
  int log_lanes;
  int rotation;  // the lane begins about this many elements in, to avoid the banks of the others
  int lines;     // it has as many elements in each
  int line_step;
};

template <Operation Op, class Tensors, bool Early>
struct StagedRows {
  using Staged = StagedTensors<Op, Tensors>;
  using Statistic = Op::Statistic;
  using Inputs = Staged::Inputs;
  using RowOffsets = Offsets<kTensorCount<Op>>;

  // Elements that a lane reads before it uses them.
  static constexpr int kBatch = 4;

  WAVEKIT_DEVICE auto* Results(int at) const {
    return Staged::template At<typename Staged::template Result<Early>>(results_start, at);
  }

  // The whole wave calls it together. A row that doesn't exist has no elements.
  WAVEKIT_DEVICE void Transform(const RowOffsets& offsets, const StagedElements& own) const {
    const typename Op::Row row = op.Begin(offsets);
    Statistic base = Op::Empty();
    ForEachBatch(own, [&]<index_t Count>(const Array<Inputs, Count>& batch,
                                         const auto&... /*place*/) { Raise(base, batch); });
    Statistic total = base;
    ForEachBatch(own, [&]<index_t Count>(const Array<Inputs, Count>& batch,
                                         const auto&... /*place*/) {
      op.Add(total, pairwise_sum<Count>([&](int i) { return op.Term(base, batch[i]); }, adder(op)));
    });
    AddMarked(row, own, total);
    WAVEKIT_NO_UNROLL
    for (int mask = 1; mask < 1 << own.log_lanes; mask *= 2)
      op.Merge(total, wave_shuffle_xor(total, mask));
    if (own.count > 0 && own.lane == 0) op.Report(row, total, offsets);
    if (!writes) return;
    const typename Op::Factors factors = op.Finish(row, total);
    ForEachBatch(own, [&]<index_t Count>(const Array<Inputs, Count>& batch, int at,
                                         const Array<int, Count>& distances) {
      Write(factors, batch, at, distances, Count);
    });
    WriteMarked(row, own, factors);
  }

  // For a lane that has a whole row, of more than Most / 2 elements or just one.
  template <int Most>
  WAVEKIT_DEVICE void TransformTiny(const RowOffsets& offsets, const StagedElements& own,
                                    const Array<int, kTinyLength>& places) const {
    const typename Op::Row row = op.Begin(offsets);
    const int count = Most > 2 ? math::max(own.count, Most / 2 + 1) : math::max(own.count, 1);
    Array<int, Most> distances{};
    WAVEKIT_UNROLL
    for (int i = 0; i < Most; ++i) distances[i] = places[i];
    const Array<Inputs, Most> batch = staged.Read(own.at, distances);
    Statistic base = Op::Empty();
    Raise(base, batch);
    Statistic total = base;
    WAVEKIT_UNROLL
    for (int i = 0; i < Most; ++i) {
      if (i < count) op.Add(total, op.Term(base, batch[i]));
    }
    AddMarked(row, own, total);
    op.Report(row, total, offsets);
    if (!writes) return;
    const typename Op::Factors factors = op.Finish(row, total);
    Write(factors, batch, own.at, distances, count);
    WriteMarked(row, own, factors);
  }

  const Op& op;
  const Staged& staged;
  int results_start;
  bool writes;

 private:
  template <index_t Count>
  WAVEKIT_DEVICE void Raise(Statistic& base, const Array<Inputs, Count>& batch) const {
    Vector<typename Op::Real, Count> values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < Count; ++i) values(i) = batch[i][0];
    op.Raise(base, values);
  }

  template <index_t Count>
  WAVEKIT_DEVICE void Write(const Op::Factors& factors, const Array<Inputs, Count>& batch, int at,
                            const Array<int, Count>& distances, int count) const {
    auto* const first = Results(at);
    WAVEKIT_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i < count) first[distances[i]] = staged.template Encode<Early>(op.Map(factors, batch[i]));
    }
  }

  template <class Visit>
  WAVEKIT_DEVICE void ForEachBatch(StagedElements own, const Visit& visit) const {
    WAVEKIT_NO_UNROLL
    do {
      ForEachBatchInLine(own, visit);
      own.at += own.line_step;
    } while (--own.lines > 0);
  }

  // Calls `visit(batch, at, distances)` for single elements, until the rest make whole batches for
  // it.
  template <class Visit>
  WAVEKIT_DEVICE void ForEachBatchInLine(const StagedElements& own, const Visit& visit) const {
    const int begin = own.at + (own.count & (kBatch - 1)) * own.step;
    const int end = own.at + own.count * own.step;
    WAVEKIT_NO_UNROLL
    for (int at = own.at; at < begin; at += own.step)
      visit(staged.Read(at, Array<int, 1>{}), at, Array<int, 1>{});
    Array<int, kBatch> distances{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kBatch; ++i) distances[i] = (i ^ (own.rotation & (kBatch - 1))) * own.step;
    int at = begin + (own.rotation & -kBatch) * own.step;
    WAVEKIT_NO_UNROLL
    for (int left = own.count / kBatch; left > 0; --left) {
      visit(staged.Read(at, distances), at, distances);
      at += kBatch * own.step;
      if (at == end) at = begin;
    }
  }

  // Where the marked element is, or -1 if this lane doesn't have it.
  WAVEKIT_DEVICE static int FindMarked(const Op::Row& row, const StagedElements& own) {
    const std::uint64_t distance = static_cast<std::uint64_t>(row.marked) - own.lane;
    const std::uint64_t index = distance >> own.log_lanes;
    const bool found =
        index << own.log_lanes == distance && index < static_cast<std::uint64_t>(own.count);
    return found ? own.at + static_cast<int>(index) * own.step : -1;
  }

  WAVEKIT_DEVICE void AddMarked([[maybe_unused]] const Op::Row& row,
                                [[maybe_unused]] const StagedElements& own,
                                [[maybe_unused]] Statistic& total) const {
    if constexpr (Op::kHasMark) {
      if (const int at = FindMarked(row, own); at >= 0)
        op.Mark(total, staged.Read(at, Array<int, 1>{})[0][0]);
    }
  }

  WAVEKIT_DEVICE void WriteMarked([[maybe_unused]] const Op::Row& row,
                                  [[maybe_unused]] const StagedElements& own,
                                  [[maybe_unused]] const Op::Factors& factors) const {
    if constexpr (Op::kHasMark) {
      if (const int at = FindMarked(row, own); at >= 0)
        *Results(at) = staged.template Encode<Early>(op.MarkedResult(factors));
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
