// Reductions over a sharded axis. The ranks exchange what the blocks of a split row would.
#pragma once

#include <type_traits>

#include "wavekit/ops/reduce/forward.hpp"
#include "wavekit/sharded/exchange.hpp"
#include "wavekit/sharded/shard.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// An average also needs the length of the whole row.
template <class State>
struct Counted {
  State partial;
  long_index_t count;
};

template <class State, bool Counts>
using Message = std::conditional_t<Counts, Counted<State>, State>;

// The Reporter of the shard's own reduction.
template <class State, bool Counts>
struct PostPartial {
  WAVEKIT_DEVICE void operator()(long_index_t /*output*/, const Offsets<3>& addresses,
                                 State partial) const {
    const long_index_t number = addresses[1];
    if constexpr (requires { partial.position; }) partial.position += offset;
    if constexpr (Counts) {
      message[number] = {partial, count};
    } else {
      message[number] = partial;
    }
  }

  Message<State, Counts>* message;
  long_index_t offset;
  long_index_t count;
};

template <RowOperation Op>
struct CountingOperation {
  using State = Counted<typename Op::State>;

  WAVEKIT_DEVICE State Empty() const { return {op.Empty(), 0}; }

  WAVEKIT_DEVICE void Merge(State& total, State other) const {
    op.Merge(total.partial, other.partial);
    total.count += other.count;
  }

  Op op;
};

template <class Reporter>
struct FinishAverage {
  template <class State>
  WAVEKIT_DEVICE void operator()(long_index_t row, const Offsets<3>& addresses,
                                 const Counted<State>& total) const {
    finish.With(unary::UnaryDivide{total.count})(row, addresses, total.partial);
  }

  Reporter finish;
};

// The last step for a user's operator. Only the merge learns that the whole axis is empty, from a
// result that is still the identity. It then gives what an unsharded call would.
template <class Op, class Value>
struct FinishCustom {
  using Reducer = CustomReducer<Op, Value>;
  using State = Reducer::State;

  template <class Y>
  WAVEKIT_DEVICE void operator()(Y& y, State result) const {
    if constexpr (std::is_integral_v<State>) {
      if (result == of_empty_axis.op.template GetIdentityValue<State>()) {
        result = of_empty_axis.Neutral();
      }
    }
    y = type_convert<Y>(result);
  }

  Reducer of_empty_axis;
};

// A checked call. The two layouts have the rank of x.
struct ShardedReduction {
  // `index_output` is null if there are no indices.
  ShardedReduction(const TensorInfo& x, long_index_t shard_offset, const TensorInfo& y,
                   const TensorInfo* index_output, const Axes& axis_list)
      : axes(resolve_sharded_axes(kReduceTensor, axis_list, x.layout.rank)),
        values(per_row_layout(kReduceTensor, y, x, axes)),
        indices(index_output != nullptr ? per_row_layout(kReduceTensor, *index_output, x, axes)
                                        : values),
        rows(x.layout, axes),
        offset(shard_offset),
        local(make_reduce_problem(x.layout, rows.AsLayout(), rows.AsLayout(), axes,
                                  index_output != nullptr ? RowOrder::kRowMajor : RowOrder::kAny)) {
    check_offset(kReduceTensor, offset);
    require_disjoint(kReduceTensor, y, x);
    if (index_output == nullptr) return;
    const int count = axis_list.IsAll() ? x.layout.rank : axis_list.Size();
    if (count > 1) {
      fail(kReduceTensor, "indices count along the sharded axis alone, but ", count,
           " axes are reduced: view them as one");
    }
    require_disjoint(kReduceTensor, *index_output, x);
    require_disjoint(kReduceTensor, *index_output, y);
  }

  AxisSet axes;
  Layout values;
  Layout indices;
  RowNumbers rows;
  long_index_t offset;
  ReduceProblem<3> local;
};

template <bool Counts, Source S, StreamingOperation R, class Last, Sink Y, class Indices>
void reduce_across(Context& ctx, sharded::Communicator& comm, const ShardedReduction& call,
                   const S& source, const R& reducer, const Last& last, const Y& y,
                   const Indices& indices, const ReduceOptions& options,
                   const ReduceTuning& tuning) {
  using State = R::State;
  const Blend blend{kReduceTensor, options};
  if (call.rows.Count() == 0) return comm.SkipAllGather();
  const Exchange exchange{ctx, comm, call.rows.Count() * sizeof(Message<State, Counts>)};
  const PostPartial<State, Counts> post{exchange.Message<Message<State, Counts>>(), call.offset,
                                        call.local.rows.RowLength()};
  stream_rows(ctx, call.local, source, reducer, post, tuning);
  using Reporter = Finish<State, Last, Y, Indices>;
  const Reporter finish{last, blend, y, indices};
  exchange.GatherAndMerge(std::conditional_t<Counts, CountingOperation<R>, R>{reducer},
                          std::conditional_t<Counts, FinishAverage<Reporter>, Reporter>{finish},
                          call.rows.MapTo(call.values, call.indices));
}

// There may be one output of indices.
template <ReduceTensorOp Op, Source S, Sink Y, Sink... I>
void run_reduce(Context& ctx, sharded::Communicator& comm, const ReduceOptions& options,
                const ReduceTuning& tuning, const Input<S>& x, long_index_t offset,
                const Output<Y>& y, const Output<I>&... indices) {
  const TensorInfo* const index_info[] = {&indices..., nullptr};
  const ShardedReduction call{x, offset, y, index_info[0], options.axes};
  require_reachable(ctx, kReduceTensor, x, y, indices...);
  const auto reducer = make_reducer<Op, typename S::value_type, typename Y::stored_type>(
      skips_nan(options), sizeof...(I) > 0);
  const auto run = [&](const auto& index_sink) {
    reduce_across<Op == ReduceTensorOp::AVG>(ctx, comm, call, x.source, reducer,
                                             make_last_step<Op>(kLongestAxis), y.sink, index_sink,
                                             options, tuning);
  };
  if constexpr (sizeof...(I) > 0) {
    // Bytes of 0xFF have the greatest rank, at position -1.
    require_index_range_of_shard(
        ctx, comm, kReduceTensor, indices..., offset + call.local.rows.RowLength(),
        call.rows.Count() * sizeof(typename decltype(reducer)::State), 0xFF);
    run(as_integers(indices.sink...));
  } else {
    run(kNoIndices);
  }
}

template <Source S, Sink Y, class Op>
void run_reduce_by(Context& ctx, sharded::Communicator& comm, const ReduceOptions& options,
                   const ReduceTuning& tuning, const Input<S>& x, long_index_t offset,
                   const Output<Y>& y, const Op& op) {
  if constexpr (std::is_same_v<Op, reduce::Add>) {
    run_reduce<ReduceTensorOp::ADD>(ctx, comm, options, tuning, x, offset, y);
  } else if constexpr (std::is_same_v<Op, reduce::Mul>) {
    run_reduce<ReduceTensorOp::MUL>(ctx, comm, options, tuning, x, offset, y);
  } else {
    using Last = FinishCustom<Op, typename S::value_type>;
    const ShardedReduction call{x, offset, y, nullptr, options.axes};
    require_reachable(ctx, kReduceTensor, x, y);
    reduce_across<false>(ctx, comm, call, x.source, typename Last::Reducer{op, skips_nan(options)},
                         Last{{.op = op, .skips_nan = false, .is_empty = true}}, y.sink, kNoIndices,
                         options, tuning);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
