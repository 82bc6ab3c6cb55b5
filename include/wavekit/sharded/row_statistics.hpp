// The first read of a softmax or cross-entropy: a row operation that reports each row's state.
#pragma once

#include <utility>

#include "wavekit/engine/row_call.hpp"
#include "wavekit/sharded/shard.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// The message has an entry for each row, by its number. `others` are per-row inputs, with layouts.
template <class Policy, class Op, class Message, Source S, class... Others>
void report_states(Context& ctx, const Op& op, Message* message, const Input<S>& x,
                   AxisSet row_axes, const std::pair<Others, Layout>&... others) {
  const Layout numbers = RowNumbers{x.layout, row_axes}.AsLayout();
  run_rows<DynamicShape, Policy>(
      ctx, op,
      make_row_tensors<Op>(
          WithRole<Role::kInput, S>{x.source}, WithRole<Role::kRowInput, Others>{others.first}...,
          WithRole<Role::kRowOutput, DirectSink<Message>>{make_direct_sink(message)}),
      make_row_problem({&x.layout, &others.second..., &numbers}, row_axes, RowOrder::kAny),
      resident::Tuning::Of<Policy>());
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
