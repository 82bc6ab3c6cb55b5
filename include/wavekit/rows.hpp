// Row operations of your own, on the kernels that run softmax and the reductions.
// docs/row_operations.md is the guide.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/functor/math_functions.hpp"
#include "wavekit/functor/welford.hpp"
#include "wavekit/ops/rows/call.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Each call has two forms. The second takes the axes as a Sequence, or by default the last one, and
// is planned at compile time if the tensors' shapes are static.

// Reduces each row to a state, and reports that to the per-row outputs.
template <class Policy = RowPolicy, class Op, class... Ins, class... Outs>
void reduce_rows(Context& ctx, const Op& op, const detail::InputList<Ins...>& ins,
                 const detail::OutputList<Outs...>& outs, const RowOptions& options) {
  detail::run_user_rows<Policy, void, false>(ctx, op, ins, outs, options);
}

template <class Policy = RowPolicy, class Op, class... Ins, class... Outs,
          detail::AxisSequence AxisList = Sequence<-1>>
void reduce_rows(Context& ctx, const Op& op, const detail::InputList<Ins...>& ins,
                 const detail::OutputList<Outs...>& outs, const AxisList& axes = AxisList{},
                 const RowOptions& options = {}) {
  detail::run_user_rows<Policy, AxisList, false>(ctx, op, ins, outs,
                                                 detail::with_axes("reduce_rows", options, axes));
}

// Also maps each element with its row's state. An output may be the same elements as an input.
template <class Policy = RowPolicy, class Op, class... Ins, class... Outs>
void transform_rows(Context& ctx, const Op& op, const detail::InputList<Ins...>& ins,
                    const detail::OutputList<Outs...>& outs, const RowOptions& options) {
  detail::run_user_rows<Policy, void, true>(ctx, op, ins, outs, options);
}

template <class Policy = RowPolicy, class Op, class... Ins, class... Outs,
          detail::AxisSequence AxisList = Sequence<-1>>
void transform_rows(Context& ctx, const Op& op, const detail::InputList<Ins...>& ins,
                    const detail::OutputList<Outs...>& outs, const AxisList& axes = AxisList{},
                    const RowOptions& options = {}) {
  detail::run_user_rows<Policy, AxisList, true>(ctx, op, ins, outs,
                                                detail::with_axes("transform_rows", options, axes));
}

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
