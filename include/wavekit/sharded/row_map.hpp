// The second read of a softmax or a gradient: each element is mapped with its row's Factors.
//
// A Mapper has Real, Factors, and Map(factors, xs, position) for a Vector of one row's elements.
#pragma once

#include <cstdint>

#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/ops/common/grid.hpp"
#include "wavekit/ops/common/map.hpp"
#include "wavekit/ops/common/operand.hpp"
#include "wavekit/ops/common/row_engine/geometry.hpp"
#include "wavekit/sharded/shard.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// For contiguous rows that are equally misaligned in x and y. A team of threads takes a chunk of
// one row, so each thread reads the Factors once for several vectors.
template <class Mapper, Source S, Sink Y>
struct MapChunksKernel {
  static constexpr int kMaxThreads = 128;
  static constexpr int kVectors = 4;  // a thread
  static constexpr int kWidth = kMapWidth<Y, S>;
  using Real = Mapper::Real;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const int members = team_size.Divisor();
    const auto [team, member] = team_size.DivideWithRemainder(get_thread_local_1d_id());
    // Backwards, to begin with what the cache still has.
    const long_index_t job =
        chunk_count - 1 -
        ((first_block + get_block_1d_id()) * team_size.Divide(kMaxThreads) + team);
    wait_for_previous_kernel();
    if (job < 0) return;
    const auto [row, chunk] = row_chunks.DivideWithRemainder(job);
    const Offsets<3> start = starts(row);
    const RowSplit<kWidth, long_index_t> split{y, start[1], length};
    const long_index_t vector = chunk * kVectors * members + member;
    const auto left = static_cast<int>(math::min(split.vector_count - vector, kVectors * members));
    const long_index_t first = split.VectorPosition(vector);
    const int step = members * kWidth;
    VectorBatch<S, kWidth, kVectors> batch{x, start[0] + first, step,
                                           left > 0 ? team_size.Divide(left + members - 1) : 0};
    const typename Mapper::Factors own = factors[start[2]];
    const auto write = [&](long_index_t position, const auto& xs) {
      store(y, start[1] + position, mapper.Map(own, type_convert<Real>(xs), position));
    };
    batch.ForEach([&](int i, const auto& xs) { write(first + i * step, xs); });
    WAVEKIT_NO_UNROLL
    for (int edge = member; chunk == 0 && edge < split.edge_count; edge += members) {
      write(split.EdgePosition(edge), load<1>(x, start[0] + split.EdgePosition(edge)));
    }
  }

  Mapper mapper;
  const Mapper::Factors* factors;
  S x;
  Y y;
  long_index_t length;
  long_index_t chunk_count;
  FastDivisor row_chunks;
  FastDivisor32 team_size;
  OffsetMap<3> starts;  // in x, in y and among the Factors
};

template <class Mapper, Source S, Sink Y>
void map_chunks(Context& ctx, const Mapper& mapper, const typename Mapper::Factors* factors,
                const RowProblem<3>& problem, const S& x, const Y& y) {
  using Kernel = MapChunksKernel<Mapper, S, Y>;
  constexpr int kCoalescedTeam = 4;
  const long_index_t vectors = math::max(problem.RowLength() / Kernel::kWidth, 1);
  const long_index_t wanted = math::max(math::integer_divide_ceil(vectors, Kernel::kVectors),
                                        math::min(vectors, kCoalescedTeam));
  const int team =
      math::next_power_of_two(static_cast<int>(math::min(wanted, Kernel::kMaxThreads)));
  const long_index_t row_chunks = math::integer_divide_ceil(vectors, team * Kernel::kVectors);
  const long_index_t chunks = problem.RowCount() * row_chunks;
  launch_blocks(ctx,
                Kernel{mapper, factors, x, y, problem.RowLength(), chunks, FastDivisor{row_chunks},
                       FastDivisor32{team}, OffsetMap<3>{problem.across}},
                {.grid = math::integer_divide_ceil(chunks, Kernel::kMaxThreads / team),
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
    const typename Mapper::Factors own = factors[row.value];
    return mapper.Map(own, Vector<Real, 1>{x}, position.value)[0];
  }

  Mapper mapper;
  const Mapper::Factors* factors;
};

// `factors` go by row number. Positions mean something only in rows of one axis.
template <class Mapper, Source S, Sink Y>
void map_rows(Context& ctx, const Mapper& mapper, const typename Mapper::Factors* factors,
              AxisSet row_axes, const Input<S>& x, const Layout& y_layout, const Y& y) {
  if (y_layout.ElementCount() == 0) return;
  const Layout numbers = RowNumbers{x.layout, row_axes}.AsLayout();
  const RowProblem<3> problem =
      make_row_problem({&x.layout, &y_layout, &numbers}, row_axes, RowOrder::kAny);
  const row_engine::StrideSurvey<2, 3> strides{problem, {x.source.Origin(), y.Origin()}};
  if (problem.along.Rank() == 1 && strides.AllStepBy(problem.along[0], 1) &&
      strides.SamePhase(kMapWidth<Y, S>)) {
    return map_chunks(ctx, mapper, factors, problem, x.source, y);
  }
  Layout positions{y_layout.rank, y_layout.lengths};
  for (int axis = 0; axis < positions.rank; ++axis) {
    positions.strides[axis] = row_axes.Contains(axis) ? 1 : 0;
  }
  const PlainSource<Addresses> addresses{};
  map_elements(ctx, make_map_problem({&y_layout, &x.layout, &numbers, &positions}),
               EachElement{MapOneElement<Mapper>{mapper, factors}}, y, x.source, addresses,
               addresses);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
