// Top-k over a sharded axis. The ranks exchange their own k best, sorted.
#pragma once

#include <cstddef>

#include "wavekit/ops/topk/run.hpp"
#include "wavekit/sharded/exchange.hpp"
#include "wavekit/sharded/list_merge.hpp"
#include "wavekit/sharded/shard.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

inline constexpr const char* kTopk = "topk";

// Unlike in an unsharded call, k may exceed the length of x.
inline void check_topk(const TensorInfo& x, long_index_t offset, const TensorInfo& row_lengths,
                       const TensorInfo& values, const TensorInfo& indices, Axis axis) {
  check_offset(kTopk, offset);
  require_same_rows(kTopk, values, x, axis);
  require_same_shape(kTopk, indices, values);
  require_disjoint_winners(kTopk, values, indices, {&x, &row_lengths});
}

// The slots of a message that the shard fills, as the output of a top-k.
inline TensorInfo describe_candidates(const TensorInfo& x, const RowNumbers& rows, Axis axis,
                                      long_index_t k) {
  TensorInfo candidates{"candidates", 0, 0, rows.AsLayout(), {}};
  Layout& layout = candidates.layout;
  for (int i = 0; i < layout.rank; ++i) layout.strides[i] *= k;
  layout.lengths[axis.index] = math::min(k, length_on(x.layout, axis));
  layout.strides[axis.index] = 1;
  return candidates;
}

template <Source S, Sink Values, Sink Indices>
void select_across(Context& ctx, sharded::Communicator& comm, const Input<S>& x,
                   const Output<Values>& values, const Output<Indices>& indices,
                   long_index_t axis_option, const TopkRequest& request) {
  const Axis axis = resolve_axis(kTopk, "axis", axis_option, x.layout.rank);
  const TensorInfo row_lengths = describe_row_lengths(kTopk, request.row_lengths, x, axis);
  check_topk(x, request.first_position, row_lengths, values, indices, axis);
  require_reachable(ctx, kTopk, x, row_lengths, values, indices);
  const RowNumbers rows{x.layout, axis};
  const long_index_t k = length_on(values.layout, axis);
  const long_index_t entries = rows.Count() * k;
  using Value = S::value_type;
  using Index = Indices::stored_type;
  using Lists = CandidateLists<Value, Index>;
  const std::size_t bytes = Lists::BytesFor(entries);
  require_index_range_of_shard(ctx, comm, kTopk, indices,
                               request.first_position + length_on(x.layout, axis), bytes,
                               kSpoiledIndexByte);
  if (entries == 0) return comm.SkipAllGather();

  const Exchange exchange{ctx, comm, bytes,
                          bytes * math::integer_divide_ceil(comm.Size(), kListsAtOnce)};
  const Lists own{exchange.Message<unsigned char>(), entries};
  // The slots that a short shard leaves get the index -1, and a value that any type can hold.
  if (length_on(x.layout, axis) < k) {
    ctx.FillBytes(own.indices, 0xFF, entries * sizeof(Index));
    ctx.FillBytes(own.values, 0, entries * sizeof(Value));
  }
  const TensorInfo candidates = describe_candidates(x, rows, axis, k);
  run_topk(ctx,
           TopkProblem{axis, x.layout, row_lengths.layout, candidates.layout, candidates.layout,
                       x.layout},
           request, x.source, OwnValues{}, make_direct_sink(own.values),
           as_integers(make_direct_sink(own.indices)), IntegerArray{}, false);

  const WinnerOutputs<Values, decltype(as_integers(indices.sink))> outputs{
      values.sink,
      as_integers(indices.sink),
      request.largest,
      values.layout.strides[axis.index],
      indices.layout.strides[axis.index],
      rows.MapTo(values.layout, indices.layout)};
  merge_lists(ctx, Lists{exchange.AllGather<unsigned char>(), entries},
              Lists{exchange.Merged<unsigned char>(), entries}, comm.Size(), rows.Count(), k,
              outputs);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
