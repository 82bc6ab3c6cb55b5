// The shortest way through a small reduction. A group of lanes folds one row, element by element,
// straight from memory. engine/small_plan.hpp says why that is all.
#pragma once

#include "wavekit/engine/small_plan.hpp"
#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/engine/streaming/problem.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <int K>
struct SmallReduceLayout {
  IndexMap<K, kMaxSmallRank> rows;
  IndexMap<1, kMaxSmallRank, int> along;
  ThreadMap threads;
  int length;
};

// So that a state for each fits in shared memory.
constexpr int small_reduce_threads(std::size_t state_bytes) {
  return state_bytes <= 32 ? kMaxBlockSize : kMaxWaveSize;
}

// A lane has up to Batches vectors of Width elements in flight.
template <Source S, StreamingOperation Op, class Reporter, int Width, int Batches>
struct SmallReduceKernel {
  static constexpr int kMaxThreads = small_reduce_threads(sizeof(typename Op::State));
  using Input = Op::Input;
  using State = Op::State;

  // The layout is Dynamic or Static.
  template <class LayoutArgument>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, long_index_t row_count,
                                 const LayoutArgument& layout) const {
    const ThreadMap& threads = layout->threads;
    const int lanes = threads.Lanes();
    const auto [group, lane] = threads.CoordinateOf(get_thread_local_1d_id());
    const long_index_t row = (first_block + get_block_1d_id()) * threads.Groups() + group;
    const auto addresses = layout->rows(row);
    const int length = row < row_count ? layout->length : 0;
    wait_for_previous_kernel();
    allow_next_kernel();

    auto accumulator = op.template Start<Width>();
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < layout->length; first += Batches * Width * lanes) {
      Array<Vector<typename S::stored_type, 1>, Batches * Width> stored{};
      const auto position = [&](int item) { return first + lane + item * lanes; };
      const auto address = [&](int item) {
        return addresses[0] + layout->along(position(item))[0];
      };
      WAVEKIT_UNROLL
      for (int item = 0; item < Batches * Width; ++item) {
        if (item % Width == 0 && first + item * lanes >= layout->length) break;
        if (position(item) < length) stored[item] = source.template Fetch<1>(address(item));
      }
      WAVEKIT_UNROLL
      for (int item = 0; item < Batches * Width; item += Width) {
        if (position(item) >= length) break;
        Vector<Input, Width> values{};
        WAVEKIT_UNROLL
        for (int i = 0; i < Width; ++i) {
          values.Set(i, position(item + i) < length ? type_convert<Input>(source.Decode(
                                                          stored[item + i], address(item + i))[0])
                                                    : op.Neutral());
        }
        op.Fold(accumulator, values, position(item));
      }
    }
    // Only lane 0's result is used, so the others needn't get the same bits.
    const State state =
        threads.Reduce(op.Close(accumulator, 0, lanes), Commutative{merge_operator(op)}, lane,
                       shared_memory<State>());
    if (lane == 0 && row < row_count) reporter(row, addresses, state);
  }

  S source;
  Op op;
  Reporter reporter;
};

// What a lane of the kernel for run-time shapes has in flight.
inline constexpr int kSmallReduceWidth = 4;
inline constexpr int kSmallReduceItems = 8;

// Whether SmallReduceKernel can take a problem, however many rows it has. A longer row would keep
// one block busy for longer than a second launch takes.
template <int K>
constexpr bool fits_small_reduction(const ReduceProblem<K>& problem) {
  constexpr int kLongestRow = 32768;
  const Dimensions<1>& along = problem.rows.along;
  return problem.outputs.Rank() <= kMaxSmallRank && along.Rank() <= kMaxSmallRank &&
         along.Count() > 0 && along.Count() <= kLongestRow &&
         AddressRange{INT32_MIN, INT32_MAX}.Holds(along.Range(0).begin,
                                                  along.Range(0).end - along.Range(0).begin);
}

template <int K>
constexpr SmallReduceLayout<K> plan_small_reduction(const ReduceProblem<K>& problem,
                                                    int element_bytes, int max_threads,
                                                    const DeviceProperties& device) {
  return {IndexMap<K, kMaxSmallRank>{problem.outputs},
          IndexMap<1, kMaxSmallRank, int>{problem.rows.along},
          plan_small_threads(small_shape(problem.rows, 0, element_bytes), kSmallReduceItems,
                             max_threads, device),
          static_cast<int>(problem.rows.RowLength())};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
