// An operation of the row engine as two reads of a shard, with the exchange between them.
#pragma once

#include "wavekit/ops/common/map.hpp"
#include "wavekit/ops/cross_entropy/problem.hpp"
#include "wavekit/sharded/shard.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// Hiding `writes` with a constant leaves the mapping out of the engine's kernels.
template <class Real, Source S>
struct ReadOnlyOperands : row_engine::Operands<Real, DirectSink<typename S::stored_type>, S> {
  static constexpr bool writes = false;  // NOLINT(readability-identifier-naming)
};

// The first read: `op` Reports each row's statistic. The layouts are those of its row tensors.
template <class Policy, long_index_t StaticLength, class Op, Source S, class... Layouts>
void gather_statistics(Context& ctx, const Op& op, const Input<S>& x, AxisSet row_axes,
                       const Layouts&... layouts) {
  const ReadOnlyOperands<typename Op::Real, S> tensors{
      {Tuple<S>{x.source}, {unused_output(x).sink, 0}, false}};
  row_engine::run<row_engine::Kernels<Policy, StaticLength>>(
      ctx, op, tensors,
      make_row_problem({&x.layout, &x.layout, &layouts...}, row_axes, RowOrder::kAny),
      row_engine::kTuningOf<Policy>);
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

// A Mapper has Real, Factors, and Map(factors, x, position).
template <class Mapper>
struct MapByRow {
  using Real = Mapper::Real;
  using Factors = Mapper::Factors;

  template <index_t N, class X>
  WAVEKIT_DEVICE Vector<Real, N> operator()(Number<N> /*width*/, const Vector<X, N>& stored,
                                            const Vector<Addresses::Address, N>& rows,
                                            const Vector<Addresses::Address, N>& positions) const {
    const Vector<Real, N> xs = type_convert<Real>(stored);
    const bool one_row = rows[0].value == rows[N - 1].value;
    Factors own = factors[rows[0].value];
    Vector<Real, N> results{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i > 0 && !one_row) own = factors[rows[i].value];
      results.Set(i, mapper.Map(own, xs[i], positions[i].value));
    }
    return results;
  }

  Mapper mapper;
  const Factors* factors;  // by row number
};

// The second read. `positions` has the shard's lengths, and strides that give a position.
template <class Mapper, Source S, Sink Y>
void map_rows(Context& ctx, const MapByRow<Mapper>& map, const RowNumbers& rows,
              const Layout& positions, const Input<S>& x, const Layout& y_layout, const Y& y) {
  const PlainSource<Addresses> addresses{};
  map_elements(ctx, make_map_problem({&y_layout, &x.layout, &rows.AsLayout(), &positions}), map, y,
               x.source, addresses, addresses);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
