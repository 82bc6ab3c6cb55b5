// The shortest way through a small problem. A group of lanes loads one row straight into registers,
// merges its states, and maps it. engine/small_plan.hpp says why that is all.
#pragma once

#include "wavekit/engine/resident/thread_tiles.hpp"
#include "wavekit/engine/resident/traits.hpp"
#include "wavekit/engine/small_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// The most vectors or elements that a lane holds.
constexpr int small_items(const Traits& traits, int width) {
  return width > 1 ? math::min(traits.TileOf(Regime::kRows).items, 4)
                   : math::min(traits.TileOf(Regime::kScalars).items, 8);
}

template <int K>
struct SmallLayout {
  // The problem has at most kMaxSmallRank dimensions across, and one along. With a `width` over 1,
  // its rows are whole aligned vectors.
  constexpr SmallLayout(const RowProblem<K>& problem, const ThreadMap& thread_map, int width)
      : rows(problem.across),
        steps(in_vectors(problem.along.Innermost(), width).strides),
        threads(thread_map),
        least_items(static_cast<int>(problem.RowLength() / width / threads.Lanes())),
        longer_lanes(static_cast<int>(problem.RowLength() / width % threads.Lanes())) {}

  IndexMap<K, kMaxSmallRank> rows;
  Offsets<K> steps;  // from one vector of a row to the next
  ThreadMap threads;
  int least_items;
  int longer_lanes;  // the first so many have one more item
};

// A lane holds from LeastItems to Items vectors of Width elements.
template <class Op, class Tensors, int Width, int Items, int LeastItems, int MaxThreads>
struct SmallRowsKernel {
  static constexpr int kMaxThreads = MaxThreads;
  static constexpr int kCount = Tensors::kCount;
  using Calls = RowCalls<Op, Tensors>;

  // The layout is Dynamic or Static.
  template <class LayoutArgument>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op, const Tensors& tensors,
                                 long_index_t row_count, const LayoutArgument& layout) const {
    const ThreadMap& threads = layout->threads;
    const ThreadMap::Coordinate at = threads.CoordinateOf(get_thread_local_1d_id());
    const long_index_t row = (first_block + get_block_1d_id()) * threads.Groups() + at.group;
    const bool has_row = row < row_count;
    const Offsets<kCount> offsets = layout->rows(row);
    ThreadSlice<kCount> slice{{},
                              {},
                              at.lane * Width,
                              threads.Lanes() * Width,
                              layout->least_items + (at.lane < layout->longer_lanes ? 1 : 0)};
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < kCount; ++tensor) {
      slice.address[tensor] = offsets[tensor] + at.lane * layout->steps[tensor];
      slice.step[tensor] = threads.Lanes() * layout->steps[tensor];
    }
    wait_for_previous_kernel();
    allow_next_kernel();

    Array<typename Calls::Element, 1> row_inputs{};
    SliceTile<Op, Tensors, SliceShape{Width, Items, LeastItems}, 1> tile{op, tensors, row_inputs};
    typename Op::State state = op.Empty();
    if (has_row) {
      row_inputs[0] = Calls::LoadRow(tensors, offsets);
      tile.Load(slice);
      state = tile.Reduce()[0];
    }
    merge_lanes(op, state, [&]<class T>(T value, const auto& combine) {
      return threads.Reduce(value, combine, at.lane, shared_memory<T>());
    });
    if (!has_row) return;
    if (at.lane == 0) Calls::Report(op, state, row_inputs[0], tensors, offsets);
    if constexpr (Tensors::Outputs::Size() > 0) tile.Map({Calls::Finish(op, state, row_inputs[0])});
  }
};

// Whether SmallRowsKernel can take a problem, by vectors of `width`, however many rows it has.
template <int K>
constexpr bool fits_small_kernel(const RowProblem<K>& problem, const Traits& traits,
                                 int width = 1) {
  return problem.across.Rank() <= kMaxSmallRank && problem.along.Rank() <= 1 &&
         problem.RowLength() <=
             long_index_t{width} * small_items(traits, width) * traits.MaxThreads(1);
}

template <class Tensors>
constexpr SmallLayout<Tensors::kCount> plan_small(const RowProblem<Tensors::kCount>& problem,
                                                  const Traits& traits, int width,
                                                  const DeviceProperties& device) {
  const SmallShape shape = small_shape(problem, Tensors::kAligned, traits.ElementBytes(), width);
  return {problem,
          plan_small_threads(shape, small_items(traits, width), traits.MaxThreads(1), device),
          width};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
