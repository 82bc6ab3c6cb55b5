// Gradients through a top-k: each winner's goes back to the place that it came from.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/ops/common/integers.hpp"
#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source DValues, class Indices, Sink Dx>
struct TopkGradients {
  enum Tensor { kDValues, kIndices, kDx };

  // The position of a slot's winner, or -1 if it has none among the first `length`.
  WAVEKIT_DEVICE long_index_t Position(const Offsets<3>& start, long_index_t slot,
                                       long_index_t length) const {
    const long_index_t position = indices.Get(start[kIndices] + slot * steps[kIndices]);
    return position >= 0 && position < length ? position : -1;
  }

  WAVEKIT_DEVICE auto Incoming(const Offsets<3>& start, long_index_t slot) const {
    return load_one(dvalues, start[kDValues] + slot * steps[kDValues]);
  }

  WAVEKIT_DEVICE long_index_t Address(const Offsets<3>& start, long_index_t position) const {
    return start[kDx] + position * steps[kDx];
  }

  DValues dvalues;
  Indices indices;
  Dx dx;
  // The winners' results, worked out before the rest of dx is written over what they add to.
  Vector<typename Dx::stored_type, 1>* staged;
  Offsets<3> steps;
  OffsetMap<3> starts;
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
    if (id >= count) return;
    const auto [row, slot] = k.DivideWithRemainder(id);
    const Offsets<3> start = gradients.starts(row);
    const long_index_t position = gradients.Position(start, slot, length);
    if (position < 0) return;
    const long_index_t address = gradients.Address(start, position);
    using Incoming = Vector<decltype(gradients.Incoming(start, slot)), 1>;
    const auto result =
        phase == ScatterPhase::kUnstage
            ? gradients.staged[id]
            : gradients.dx.Encode(Incoming{gradients.Incoming(start, slot)}, address);
    if (phase == ScatterPhase::kStage) {
      gradients.staged[id] = result;
    } else {
      gradients.dx.Write(address, result);
    }
  }

  ScatterPhase phase;
  FastDivisor k;
  long_index_t count;
  long_index_t length;
};

// `lanes` threads for each row: a power of two within a wave, or the whole block.
struct SoftmaxTopkGradientKernel {
  static constexpr int kSharedBytes = sizeof(BlockScratch<SoftmaxState<double>>);

  template <class Rows, class Gradients>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Rows& rows,
                                 const Gradients& gradients) const {
    using Real = Rows::Value;
    const auto& scoring = rows.scoring;
    const int lane = get_thread_local_1d_id() & (lanes - 1);
    const long_index_t row_id = (first_block + get_block_1d_id()) * (get_block_size() / lanes) +
                                get_thread_local_1d_id() / lanes;
    const bool present = row_id < rows.count;
    const TopkRow row = present ? rows.Row(row_id) : TopkRow{};
    const Offsets<3> start = gradients.starts(present ? row_id : 0);
    const auto for_each_winner = [&](const auto& visit) {
      for (long_index_t slot = lane; present && slot < rows.k; slot += lanes) {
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
      return scoring.log ? gradient : gradient * probability(position);
    };

    double sum = 0;
    for_each_winner(
        [&](long_index_t slot, long_index_t position) { sum += incoming(slot, position); });
    const auto total = static_cast<Real>(Reduce(sum, Plus{}, 0.0));
    const auto factor = static_cast<Real>(scale);
    for_each_winner([&](long_index_t slot, long_index_t position) {
      const Real result = factor * (incoming(slot, position) - probability(position) * total);
      gradients.staged[row_id * rows.k + slot] =
          gradients.dx.Encode(Vector<Real, 1>{result}, gradients.Address(start, position));
    });
    block_sync_lds();
    for (long_index_t position = lane; present && position < rows.length; position += lanes) {
      const bool counts = !scoring.over_winners && position < row.length;
      store_one(gradients.dx, gradients.Address(start, position),
                counts ? -factor * probability(position) * total : Real{0});
    }
    block_sync_lds();
    for_each_winner([&](long_index_t slot, long_index_t position) {
      gradients.dx.Write(gradients.Address(start, position),
                         gradients.staged[row_id * rows.k + slot]);
    });
  }

  int lanes;
  double scale;

 private:
  template <class T, class Op>
  WAVEKIT_DEVICE T Reduce(const T& value, const Op& op, const T& identity) const {
    if (lanes <= kWaveSize) return lanes_reduce(value, op, lanes);
    return block_reduce(value, op, identity, *shared_memory<BlockScratch<T>>());
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
