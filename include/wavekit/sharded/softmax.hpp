// Softmax over a sharded axis. The ranks exchange each row's maximum and sum.
#pragma once

#include "wavekit/ops/softmax/call.hpp"
#include "wavekit/ops/softmax/forward.hpp"
#include "wavekit/ops/softmax/real_operands.hpp"
#include "wavekit/sharded/exchange.hpp"
#include "wavekit/sharded/row_map.hpp"
#include "wavekit/sharded/row_statistics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

template <class T, bool AnyScale = true>
struct SoftmaxOfShard : SoftmaxForward<T, AnyScale> {
  WAVEKIT_DEVICE void Report(SoftmaxState<T> state, SoftmaxState<T>& message) const {
    message = state;
  }
  SoftmaxOfShard<T, false> Usual() const { return {SoftmaxForward<T, AnyScale>::Usual()}; }
};

// Takes each row's merged state from the exchange, and then maps the shard with it.
template <class T>
struct SoftmaxOfWhole {
  using Real = T;

  struct alignas(16) RowConstants {
    SoftmaxForward<T>::RowConstants of_row;
    T filler;  // padding would be read with the rest, but never written
  };

  WAVEKIT_DEVICE void operator()(long_index_t row, const Offsets<3>& /*addresses*/,
                                 SoftmaxState<T> total) const {
    constants[row] = {op.Finish(total), 0};
  }

  template <int N>
  WAVEKIT_DEVICE Vector<T, N> Map(const RowConstants& own, Vector<T, N> xs,
                                  long_index_t /*position*/) const {
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) op.Map(own.of_row, xs[i], xs(i));
    return xs;
  }

  SoftmaxForward<T> op;
  RowConstants* constants;
};

template <class Policy, Tensor X, Tensor Y>
void run_softmax(Context& ctx, sharded::Communicator& comm, SoftmaxKind kind, const X& x,
                 long_index_t offset, Y& y, const SoftmaxOptions& options) {
  const char* operation = kind == SoftmaxKind::kLog ? "log_softmax" : "softmax";
  const auto input = make_real_input(operation, "x", x);
  const auto output = make_real_output(operation, "y", y);
  check_offset(operation, offset);
  require_same_shape(operation, output, input);
  const AxisSet axes = resolve_sharded_axes(operation, options.axes, input.layout.rank);
  require_disjoint_or_in_place(operation, output, input);
  require_reachable(ctx, operation, input, output);
  const RowNumbers rows{input.layout, axes};
  if (rows.Count() == 0) return comm.SkipAllGather();

  using Real = real_of_t<typename decltype(input.source)::value_type, element_of_t<Y>>;
  using Whole = SoftmaxOfWhole<Real>;
  const auto op = make_softmax_forward<Real>(operation, kind, options);
  const auto beta = checked_real<Real>(operation, "beta", options.beta);
  const Exchange exchange{ctx, comm, rows.Count() * sizeof(SoftmaxState<Real>),
                          rows.Count() * sizeof(typename Whole::RowConstants)};
  report_states<Policy>(ctx, SoftmaxOfShard<Real>{op}, exchange.Message<SoftmaxState<Real>>(),
                        input, axes);
  const Whole whole{op, exchange.Merged<typename Whole::RowConstants>()};
  exchange.GatherAndMerge(op, whole, {});
  const BlendingSink<decltype(output.sink), Real> sink{output.sink, beta};
  map_rows(ctx, whole, whole.constants, axes, input, output.layout, sink);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
