// Gradients through a top-k: each winner's goes back to the place that it came from.
#pragma once

#include <type_traits>

#include "wavekit/collective/reduce.hpp"
#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/numeric/wide_factor.hpp"
#include "wavekit/ops/topk/repeats.hpp"
#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/ops/topk/winners.hpp"
#include "wavekit/problem/integers.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source DValues, class Indices, Sink Dx>
struct TopkGradients {
  enum Tensor { kDValues, kIndices, kDx };

  // The position of a slot's winner, or -1 if it has none among the first `length`.
  WAVEKIT_DEVICE long_index_t Position(const Offsets<3>& start, long_index_t slot,
                                       long_index_t length) const {
    const long_index_t position = indices.Get(start[kIndices] + slot * layout.steps[kIndices]);
    return position >= 0 && position < length ? position : -1;
  }

  WAVEKIT_DEVICE auto Incoming(const Offsets<3>& start, long_index_t slot) const {
    return load_one(dvalues, start[kDValues] + slot * layout.steps[kDValues]);
  }

  WAVEKIT_DEVICE long_index_t Address(const Offsets<3>& start, long_index_t position) const {
    return start[kDx] + position * layout.steps[kDx];
  }

  // Calls `visit` with each later slot that has the same position. It does nothing, and returns
  // false, if an earlier slot has it too: that one speaks for them all.
  template <class Visit>
  WAVEKIT_DEVICE bool ForEachRepeat(long_index_t row, const Offsets<3>& start, long_index_t slot,
                                    long_index_t position, const Visit& visit) const {
    if (!repeats.MayRepeat(row)) return true;
    for (long_index_t other = 0; other < repeats.k.Divisor(); ++other) {
      if (other == slot || Position(start, other, repeats.length) != position) continue;
      if (other < slot) return false;
      visit(other);
    }
    return true;
  }

  DValues dvalues;
  Indices indices;
  Dx dx;
  // The winners' results, worked out before the rest of dx is written over what they add to.
  Vector<typename Dx::stored_type, 1>* staged;
  TopkWinnersLayout layout;
  RepeatFinder repeats;
};

// Results go straight to dx, or by way of `staged` in two launches.
enum class ScatterPhase { kDirect, kStage, kUnstage };

// A thread for each winner.
struct ScatterGradientKernel {
  static constexpr int kMaxThreads = 256;

  template <class Gradients>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Gradients& gradients) const {
    const long_index_t id =
        (first_block + get_block_1d_id()) * kMaxThreads + get_thread_local_1d_id();
    const RepeatFinder& sizes = gradients.repeats;
    if (id >= sizes.count) return;
    const auto [row, slot] = sizes.k.DivideWithRemainder(id);
    const Offsets<3> start = gradients.layout.starts(row);
    const long_index_t position = gradients.Position(start, slot, sizes.length);
    if (position < 0) return;
    const auto incoming = gradients.Incoming(start, slot);
    using Sum = compute_type_t<std::remove_const_t<decltype(incoming)>>;
    Vector<Sum, 1> sum{type_convert<Sum>(incoming)};
    const auto add = [&](long_index_t repeat) {
      sum += Vector<Sum, 1>{type_convert<Sum>(gradients.Incoming(start, repeat))};
    };
    if (!gradients.ForEachRepeat(row, start, slot, position, add)) return;
    const long_index_t address = gradients.Address(start, position);
    const auto result =
        phase == ScatterPhase::kUnstage ? gradients.staged[id] : gradients.dx.Encode(sum, address);
    if (phase == ScatterPhase::kStage) {
      gradients.staged[id] = result;
    } else {
      gradients.dx.Write(address, result);
    }
  }

  ScatterPhase phase;
};

// `lanes` threads for each row: a power of two within a wave, or the whole block.
template <class Real>
struct SoftmaxTopkGradientKernel {
  static constexpr int kSharedBytes = sizeof(BlockScratch<SoftmaxState<double>>);

  template <class Rows, class Gradients>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const Gradients& gradients) const {
    const auto& scoring = rows.scoring;
    const int lane = get_thread_local_1d_id() & (lanes - 1);
    const long_index_t row_id = (first_block + get_block_1d_id()) * (get_block_size() / lanes) +
                                get_thread_local_1d_id() / lanes;
    const bool present = row_id < rows.count;
    const TopkRow row = present ? rows.Row(row_id) : TopkRow{};
    const Offsets<3> start = gradients.layout.starts(present ? row_id : 0);
    const auto for_each_winner = [&](const auto& visit) {
      for (long_index_t slot = lane; present && slot < rows.K(); slot += lanes) {
        const long_index_t position = gradients.Position(start, slot, row.length);
        if (position >= 0) visit(slot, position);
      }
    };

    RunningState running{scoring};
    const auto include = [&](long_index_t /*slot*/, long_index_t position) {
      running.Include(Vector<Real, 1>{rows.At(row, position)});
      running.Step();
    };
    if (scoring.over_winners) {
      for_each_winner(include);
    } else {
      for (long_index_t position = lane; position < row.length; position += lanes)
        include(0, position);
    }
    const auto state = Reduce(running.Total(), scoring.softmax, Rows::State::Empty());
    const auto probability = [&](long_index_t position) {
      return scoring.softmax.Probability(rows.At(row, position), state);
    };
    // The gradient of a winner's logarithm.
    const auto incoming = [&](long_index_t slot, long_index_t position) {
      const Real gradient = type_convert<Real>(gradients.Incoming(start, slot));
      return scoring.log ? gradient : ieee::multiply(gradient, probability(position));
    };

    double sum = 0;
    for_each_winner([&](long_index_t slot, long_index_t position) {
      Plus{}(sum, type_convert<double>(incoming(slot, position)));
    });
    const auto total = type_convert<Real>(Reduce(sum, Plus{}, 0.0));
    // What a position gets for being in the softmax's sum.
    const auto through_sum = [&](long_index_t position) {
      return ieee::subtract(-Real{0}, ieee::multiply(probability(position), total));
    };
    for_each_winner([&](long_index_t slot, long_index_t position) {
      Real result = ieee::add(incoming(slot, position), through_sum(position));
      const auto add = [&](long_index_t repeat) {
        Plus{}(result, incoming(repeat, position));
        if (scoring.over_winners) Plus{}(result, through_sum(position));
      };
      if (!gradients.ForEachRepeat(row_id, start, slot, position, add)) return;
      gradients.staged[row_id * rows.K() + slot] = gradients.dx.Encode(
          Vector<Real, 1>{scale.Times(result)}, gradients.Address(start, position));
    });
    block_sync_lds();
    for (long_index_t position = lane; present && position < rows.Length(); position += lanes) {
      const bool counts = !scoring.over_winners && position < row.length;
      store_one(gradients.dx, gradients.Address(start, position),
                counts ? scale.Times(through_sum(position)) : Real{0});
    }
    block_sync_lds();
    for_each_winner([&](long_index_t slot, long_index_t position) {
      if (!gradients.ForEachRepeat(row_id, start, slot, position, [](long_index_t) {})) return;
      gradients.dx.Write(gradients.Address(start, position),
                         gradients.staged[row_id * rows.K() + slot]);
    });
  }

  int lanes;
  WideFactor<Real> scale;

 private:
  template <class T, class Op>
  WAVEKIT_DEVICE T Reduce(const T& value, const Op& op, const T& identity) const {
    if (lanes <= kWaveSize) return lanes_reduce(value, op, lanes);
    return block_reduce(value, op, identity, *shared_memory<BlockScratch<T>>());
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
