// The second read of a softmax or a gradient: each element is mapped with its row's RowConstants.
//
// A Mapper has Real, RowConstants, and Map(constants, xs, position) for a Vector of one row's
// elements.
#pragma once

#include <cstdint>

#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/engine/grid.hpp"
#include "wavekit/engine/map/run.hpp"
#include "wavekit/engine/resident/analysis.hpp"
#include "wavekit/problem/operand.hpp"
#include "wavekit/sharded/shard.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// For contiguous rows that are equally misaligned in x and y. A group of threads takes a chunk of
// one row, so each thread reads the RowConstants once for several vectors.
template <class Mapper, Source S, Sink Y>
struct MapChunksKernel {
  static constexpr int kMaxThreads = 128;
  static constexpr int kVectors = 4;  // a thread
  static constexpr int kWidth = kMapWidth<Y, S>;
  using Real = Mapper::Real;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const int lanes = group_size.Divisor();
    const auto [group, lane] = group_size.DivideWithRemainder(get_thread_local_1d_id());
    // Backwards, to begin with what the cache still has.
    const long_index_t job =
        chunk_count - 1 -
        ((first_block + get_block_1d_id()) * group_size.Divide(kMaxThreads) + group);
    wait_for_previous_kernel();
    if (job < 0) return;
    const auto [row, chunk] = row_chunks.DivideWithRemainder(job);
    const Offsets<3> start = starts(row);
    const RowSplit<kWidth, long_index_t> split{y, start[1], length};
    const long_index_t vector = chunk * kVectors * lanes + lane;
    const auto left = static_cast<int>(math::min(split.vector_count - vector, kVectors * lanes));
    const long_index_t first = split.VectorPosition(vector);
    const int step = lanes * kWidth;
    VectorBatch<S, kWidth, kVectors> batch{x, start[0] + first, step,
                                           left > 0 ? group_size.Divide(left + lanes - 1) : 0};
    const typename Mapper::RowConstants own = constants[start[2]];
    const auto write = [&](long_index_t position, const auto& xs) {
      store(y, start[1] + position, mapper.Map(own, type_convert<Real>(xs), position));
    };
    batch.ForEach([&](int i, const auto& xs) { write(first + i * step, xs); });
    WAVEKIT_NO_UNROLL
    for (int edge = lane; chunk == 0 && edge < split.edge_count; edge += lanes) {
      write(split.EdgePosition(edge), load<1>(x, start[0] + split.EdgePosition(edge)));
    }
  }

  Mapper mapper;
  const Mapper::RowConstants* constants;
  S x;
  Y y;
  long_index_t length;
  long_index_t chunk_count;
  FastDivisor row_chunks;
  FastDivisor32 group_size;
  IndexMap<3> starts;  // in x, in y and among the RowConstants
};

template <class Mapper, Source S, Sink Y>
void map_chunks(Context& ctx, const Mapper& mapper, const typename Mapper::RowConstants* constants,
                const RowProblem<3>& problem, const S& x, const Y& y) {
  using Kernel = MapChunksKernel<Mapper, S, Y>;
  constexpr int kCoalescedLanes = 4;
  const long_index_t vectors = math::max(problem.RowLength() / Kernel::kWidth, 1);
  const long_index_t wanted = math::max(math::integer_divide_ceil(vectors, Kernel::kVectors),
                                        math::min(vectors, kCoalescedLanes));
  const int group =
      math::next_power_of_two(static_cast<int>(math::min(wanted, Kernel::kMaxThreads)));
  const long_index_t row_chunks = math::integer_divide_ceil(vectors, group * Kernel::kVectors);
  const long_index_t chunks = problem.RowCount() * row_chunks;
  launch_blocks(ctx,
                Kernel{mapper, constants, x, y, problem.RowLength(), chunks,
                       FastDivisor{row_chunks}, FastDivisor32{group}, IndexMap<3>{problem.across}},
                {.grid = math::integer_divide_ceil(chunks, Kernel::kMaxThreads / group),
                 .block = Kernel::kMaxThreads,
                 .early_start = true});
}

// Memory in which each element is its own address. A layout makes that a row or a position.
struct Addresses {
  struct Address {
    long_index_t value;
  };

  using element_type = Address;
  static constexpr bool kIsDirect = false;

  WAVEKIT_HOST_DEVICE static std::uint32_t Origin() { return 0; }

  template <int N>
  WAVEKIT_DEVICE static Vector<Address, N> Read(long_index_t first) {
    Vector<Address, N> addresses{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) addresses.Set(i, {first + i});
    return addresses;
  }
};

// For any other strides, as a functor of the element-wise engine.
template <class Mapper>
struct MapOneElement {
  using Real = Mapper::Real;

  WAVEKIT_DEVICE Real operator()(Real x, Addresses::Address row,
                                 Addresses::Address position) const {
    const typename Mapper::RowConstants own = constants[row.value];
    return mapper.Map(own, Vector<Real, 1>{x}, position.value)[0];
  }

  Mapper mapper;
  const Mapper::RowConstants* constants;
};

// `constants` go by row number. Positions mean something only in rows of one axis.
template <class Mapper, Source S, Sink Y>
void map_rows(Context& ctx, const Mapper& mapper, const typename Mapper::RowConstants* constants,
              AxisSet row_axes, const Input<S>& x, const Layout& y_layout, const Y& y) {
  if (y_layout.ElementCount() == 0) return;
  const Layout numbers = RowNumbers{x.layout, row_axes}.AsLayout();
  const RowProblem<3> problem =
      make_row_problem({&x.layout, &y_layout, &numbers}, row_axes, RowOrder::kAny);
  const RowProblem<2> elements{problem.across.Of(0, 1), problem.along.Of(0, 1)};
  const resident::StrideAnalyzer<2> strides{elements, {x.source.Origin(), y.Origin()}};
  if (elements.along.Rank() == 1 && strides.AllStepBy(elements.along[0], 1) &&
      strides.SameAlignment(kMapWidth<Y, S>)) {
    return map_chunks(ctx, mapper, constants, problem, x.source, y);
  }
  Layout positions{y_layout.rank, y_layout.lengths};
  for (int axis = 0; axis < positions.rank; ++axis) {
    positions.strides[axis] = row_axes.Contains(axis) ? 1 : 0;
  }
  const PlainSource<Addresses> addresses{};
  map_elements(ctx, make_map_problem({&y_layout, &x.layout, &numbers, &positions}),
               EachElement{MapOneElement<Mapper>{mapper, constants}}, y, x.source, addresses,
               addresses);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
