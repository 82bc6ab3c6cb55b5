// The first read of a softmax or cross-entropy: the row engine gathers, and maps nothing.
#pragma once

#include "wavekit/ops/cross_entropy/problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// Hiding `writes` with a constant leaves the mapping out of the engine's kernels.
template <class Real, Source S>
struct ReadOnlyOperands : row_engine::Operands<Real, DirectSink<typename S::stored_type>, S> {
  static constexpr bool writes = false;  // NOLINT(readability-identifier-naming)
};

// `op` Reports each row's statistic. The layouts are those of its row tensors.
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

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
