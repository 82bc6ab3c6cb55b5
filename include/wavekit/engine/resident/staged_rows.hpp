// An operation's passes over rows that lie in shared memory, element by element.
#pragma once

#include <cstdint>

#include "wavekit/engine/resident/staged_plan.hpp"
#include "wavekit/engine/resident/staged_tensors.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// One lane's elements of a row: `count` of them from `at` on. The row's lanes take turns.
struct StagedSlice {
  int at;
  int step;
  int count;
  int lane;
  int log_lanes;
  int rotation;  // the lane begins about this many elements in, to avoid bank conflicts
  int lines;     // it has as many elements in each
  int line_step;
};

template <class Op, class Tensors, bool Early>
struct StagedRows {
  using Calls = RowCalls<Op, Tensors>;
  using State = Op::State;
  using Element = Calls::Element;
  using RowOffsets = Calls::RowOffsets;
  static constexpr bool kMaps = Tensors::Outputs::Size() > 0;
  // Elements that a lane reads before it uses them.
  static constexpr int kBatch = 4;

  // Some of a lane's elements: their distances from `at`, and their numbers among the lane's.
  template <index_t Count>
  struct Batch {
    int at;
    Array<int, Count> distances;
    Array<int, Count> numbers;
  };

  // The whole wave calls it together. A row that doesn't exist has no elements.
  WAVEKIT_DEVICE void Transform(const RowOffsets& offsets, const StagedSlice& own) const {
    const Element row = Calls::LoadRow(tensors, offsets);
    const auto read = [&](const auto& batch) { return Read(row, offsets, own, batch); };
    State state = op.Empty();
    if constexpr (Calls::HasMaxPass())
      ForEachBatch(own, [&](const auto& batch) { MaxPass(state, read(batch)); });
    ForEachBatch(own, [&](const auto& batch) { Calls::Add(op, state, read(batch)); });
    AddTarget(row, own, state);
    if (own.log_lanes > 0) {
      merge_lanes(op, state, [&](auto value, const auto& combine) {
        return lanes_reduce(value, combine, 1 << own.log_lanes);
      });
    }
    if (own.count > 0 && own.lane == 0) Calls::Report(op, state, row, tensors, offsets);
    if constexpr (kMaps) {
      const typename Calls::Constants constants = Calls::Finish(op, state, row);
      ForEachBatch(own, [&]<index_t Count>(const Batch<Count>& batch) {
        Map(constants, batch, read(batch), Count);
      });
      MapTarget(row, own, constants);
    }
  }

  // For a lane that has a whole row, of more than Most / 2 elements or just one, in its registers.
  template <int Most>
  WAVEKIT_DEVICE void TransformTiny(const RowOffsets& offsets, const StagedSlice& own,
                                    const Array<int, kTinyLength>& places) const {
    const Element row = Calls::LoadRow(tensors, offsets);
    const int count = Most > 2 ? math::max(own.count, Most / 2 + 1) : math::max(own.count, 1);
    Batch<Most> batch{own.at, {}, {}};
    WAVEKIT_UNROLL
    for (int i = 0; i < Most; ++i) {
      batch.distances[i] = places[i];
      batch.numbers[i] = math::min(i, count - 1);
    }
    const Array<Element, Most> elements = Read(row, offsets, own, batch);
    State state = op.Empty();
    if constexpr (Calls::HasMaxPass()) MaxPass(state, elements);
    WAVEKIT_UNROLL
    for (int i = 0; i < Most; ++i) {
      if (i < count) Calls::Add(op, state, Array<Element, 1>{elements[i]});
    }
    AddTarget(row, own, state);
    Calls::Report(op, state, row, tensors, offsets);
    if constexpr (kMaps) {
      const typename Calls::Constants constants = Calls::Finish(op, state, row);
      Map(constants, batch, elements, count);
      MapTarget(row, own, constants);
    }
  }

  const Op& op;
  const Tensors& tensors;
  const StagedTensors<Op, Tensors>& staged;
  const RowOffsets& steps;  // along a row, for the per-column inputs

 private:
  template <index_t Count>
  WAVEKIT_DEVICE Array<Element, Count> Read(const Element& row, const RowOffsets& offsets,
                                            const StagedSlice& own,
                                            const Batch<Count>& batch) const {
    Array<Element, Count> elements{};
    WAVEKIT_UNROLL
    for (int i = 0; i < Count; ++i) {
      elements[i] = row;
      const int position = own.lane + (batch.numbers[i] << own.log_lanes);
      for_each_tensor<typename Tensors::Columns>([&]<index_t I>(Number<I> tensor) {
        elements[i](tensor) = type_convert<typename Tensors::template Value<I>>(
            load_columns<1>(tensors[tensor], offsets[I] + position * steps[I])[0]);
      });
    }
    staged.Read(batch.at, batch.distances, elements);
    return elements;
  }

  template <index_t Count>
  WAVEKIT_DEVICE void MaxPass(State& state, const Array<Element, Count>& elements) const {
    op.MaxPass(state, Calls::template VectorOf<Tensors::kFirstInput>(elements));
  }

  template <index_t Count>
  WAVEKIT_DEVICE void Map(const Calls::Constants& constants, const Batch<Count>& batch,
                          Array<Element, Count> elements, int count) const {
    WAVEKIT_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i < count) Calls::Map(op, constants, elements[i]);
    }
    staged.template Write<Early>(batch.at, batch.distances, elements, count);
  }

  template <class Visit>
  WAVEKIT_DEVICE void ForEachBatch(StagedSlice own, const Visit& visit) const {
    WAVEKIT_NO_UNROLL
    do {
      ForEachBatchInLine(own, visit);
      own.at += own.line_step;
    } while (--own.lines > 0);
  }

  // Visits single elements until the rest make whole batches, and then those, rotated.
  template <class Visit>
  WAVEKIT_DEVICE void ForEachBatchInLine(const StagedSlice& own, const Visit& visit) const {
    const int singles = own.count & (kBatch - 1);
    const int begin = own.at + singles * own.step;
    const int end = own.at + own.count * own.step;
    WAVEKIT_NO_UNROLL
    for (Batch<1> single{own.at, {}, {}}; single.at < begin;
         single.at += own.step, ++single.numbers[0])
      visit(single);

    const int skipped = own.rotation & -kBatch;
    Batch<kBatch> batch{begin + skipped * own.step, {}, {}};
    WAVEKIT_UNROLL
    for (int i = 0; i < kBatch; ++i) {
      batch.distances[i] = (i ^ (own.rotation & (kBatch - 1))) * own.step;
      batch.numbers[i] = singles + skipped + (i ^ (own.rotation & (kBatch - 1)));
    }
    WAVEKIT_NO_UNROLL
    for (int left = own.count / kBatch; left > 0; --left) {
      visit(batch);
      batch.at += kBatch * own.step;
      const bool wraps = batch.at == end;
      if (wraps) batch.at = begin;
      WAVEKIT_UNROLL
      for (int& number : batch.numbers) number += wraps ? kBatch + singles - own.count : kBatch;
    }
  }

  // Where the row's target is, or -1 if this lane doesn't have it.
  WAVEKIT_DEVICE int FindTarget(const Element& row, const StagedSlice& own) const {
    const std::uint64_t distance = static_cast<std::uint64_t>(Calls::Target(op, row)) - own.lane;
    const std::uint64_t index = distance >> own.log_lanes;
    const bool found =
        index << own.log_lanes == distance && index < static_cast<std::uint64_t>(own.count);
    return found ? own.at + static_cast<int>(index) * own.step : -1;
  }

  WAVEKIT_DEVICE void AddTarget([[maybe_unused]] const Element& row,
                                [[maybe_unused]] const StagedSlice& own,
                                [[maybe_unused]] State& state) const {
    if constexpr (kHasTarget<Op>) {
      const int at = FindTarget(row, own);
      if (at < 0) return;
      Array<Element, 1> target{};
      staged.Read(at, {}, target);
      op.AddTarget(state, target[0][Number<Tensors::kFirstInput>{}]);
    }
  }

  WAVEKIT_DEVICE void MapTarget([[maybe_unused]] const Element& row,
                                [[maybe_unused]] const StagedSlice& own,
                                [[maybe_unused]] const Calls::Constants& constants) const {
    if constexpr (kHasTarget<Op>) {
      const int at = FindTarget(row, own);
      if (at < 0) return;
      Array<Element, 1> target{};
      target[0](Number<Tensors::kAligned>{}) = op.MapTarget(constants);
      staged.template Write<Early>(at, {}, target, 1);
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
