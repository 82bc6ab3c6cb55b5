// Operations on an axis that is split across ranks. docs/sharding.md has the rules and the costs.
//
// Every rank makes the same calls in the same order, each with its shard and the position on the
// axis at which that starts. Options are those of the unsharded call, and so are the results.
// The communicators are in sharded/nccl.hpp and sharded/mpi.hpp.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/sharded/cross_entropy.hpp"
#include "wavekit/sharded/group_call.hpp"
#include "wavekit/sharded/reduce.hpp"
#include "wavekit/sharded/softmax.hpp"
#include "wavekit/sharded/topk.hpp"
#include "wavekit/topk.hpp"

namespace wavekit::inline WAVEKIT_ABI::sharded {

// y is this rank's shard of the result, and may be x. One of `.axes` is the sharded axis.
template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y>
void softmax(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
             const SoftmaxOptions& options = {}) {
  detail::sharding::GroupCall group{ctx, comm};
  detail::sharding::run_softmax<Policy>(ctx, group, detail::SoftmaxKind::kPlain, x, offset, y,
                                        options);
}

template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y>
void log_softmax(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                 const SoftmaxOptions& options = {}) {
  detail::sharding::GroupCall group{ctx, comm};
  detail::sharding::run_softmax<Policy>(ctx, group, detail::SoftmaxKind::kLog, x, offset, y,
                                        options);
}

// Every rank passes the same labels, which count along the whole axis, and gets the whole loss.
template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss>
void cross_entropy(Context& ctx, Communicator& comm, const Logits& logits, AnyInteger offset,
                   const Labels& labels, Loss&& loss, const CrossEntropyOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  sharding::run_cross_entropy<Policy>(
      ctx, group, options, make_real_input(kCrossEntropy, "logits", logits), offset,
      make_labels(labels), make_real_output(kCrossEntropy, "loss", loss));
}

// Also this rank's shard of the gradient. `dlogits` may be `logits`.
template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss, Tensor Gradient>
void cross_entropy(Context& ctx, Communicator& comm, const Logits& logits, AnyInteger offset,
                   const Labels& labels, Loss&& loss, Gradient&& dlogits,
                   const CrossEntropyOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  sharding::run_cross_entropy<Policy>(
      ctx, group, options, make_real_input(kCrossEntropy, "logits", logits), offset,
      make_labels(labels), make_real_output(kCrossEntropy, "loss", loss),
      make_real_output(kCrossEntropy, "dlogits", dlogits));
}

// Every rank gets the whole result. One of `.axes` is the sharded axis.
template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y>
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   const ReduceOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  const auto input = make_input(kReduceTensor, "x", x);
  sharding::run_reduce<Op>(ctx, group, options, ReduceTuning::Of<Policy>(), input, offset,
                           make_output(kReduceTensor, "y", y));
}

// MIN, MAX or AMAX over the sharded axis alone, with the winner's position on the whole axis.
template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y, Tensor I>
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   I&& indices, const ReduceOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  static_assert(reduce_binary_operator<Op>::indexable, "Only MIN, MAX and AMAX have indices.");
  static_assert(IndexElement<element_of_t<I>>, "Indices are int32_t or int64_t.");
  const auto input = make_input(kReduceTensor, "x", x);
  const auto output = make_output(kReduceTensor, "y", y);
  sharding::run_reduce<Op>(ctx, group, options, ReduceTuning::Of<Policy>(), input, offset, output,
                           make_output(kReduceTensor, "indices", indices));
}

// With an operator of your own, as for the unsharded call.
template <class Policy = ReducePolicy, Tensor X, Tensor Y, class Op>
  requires(!Tensor<Op>)
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   const Op& op, const ReduceOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  const auto input = make_input(kReduceTensor, "x", x);
  sharding::run_reduce_by(ctx, group, options, ReduceTuning::Of<Policy>(), input, offset,
                          make_output(kReduceTensor, "y", y), op);
}

// Every rank gets all k winners, sorted. Indices and `.row_lengths` count along the whole axis.
// If that is shorter than k, the slots left over are filled as for `.row_lengths`.
template <class Policy = TopkPolicy, Tensor X, Tensor Values, Tensor Indices>
void topk(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Values&& values,
          Indices&& indices, const TopkOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  static_assert(Element<element_of_t<const X>> && Element<element_of_t<Values>>,
                "topk takes floating-point or integer elements.");
  static_assert(IndexElement<element_of_t<Indices>>, "topk's indices are int32_t or int64_t.");
  const auto input = make_input(sharding::kTopk, "x", x);
  const auto kept = make_output(sharding::kTopk, "values", values);
  sharding::select_across(
      ctx, group, input, kept, make_output(sharding::kTopk, "indices", indices), options.axis,
      {options.largest, true, options.row_lengths, TopkTuning::Of<Policy>(), offset});
}

// The same calls with their axes as a Sequence. They are planned at run time.

template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y, detail::AxisSequence AxisList>
void softmax(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
             const AxisList& axes, const SoftmaxOptions& options = {}) {
  softmax<Policy>(ctx, comm, x, offset, y, detail::with_axes("softmax", options, axes));
}

template <class Policy = SoftmaxPolicy, Tensor X, Tensor Y, detail::AxisSequence AxisList>
void log_softmax(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                 const AxisList& axes, const SoftmaxOptions& options = {}) {
  log_softmax<Policy>(ctx, comm, x, offset, y, detail::with_axes("log_softmax", options, axes));
}

template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss,
          detail::AxisSequence AxisList>
void cross_entropy(Context& ctx, Communicator& comm, const Logits& logits, AnyInteger offset,
                   const Labels& labels, Loss&& loss, const AxisList& axes,
                   const CrossEntropyOptions& options = {}) {
  cross_entropy<Policy>(ctx, comm, logits, offset, labels, loss,
                        detail::with_axes("cross_entropy", options, axes));
}

template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss, Tensor Gradient,
          detail::AxisSequence AxisList>
void cross_entropy(Context& ctx, Communicator& comm, const Logits& logits, AnyInteger offset,
                   const Labels& labels, Loss&& loss, Gradient&& dlogits, const AxisList& axes,
                   const CrossEntropyOptions& options = {}) {
  cross_entropy<Policy>(ctx, comm, logits, offset, labels, loss, dlogits,
                        detail::with_axes("cross_entropy", options, axes));
}

template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y,
          detail::AxisSequence AxisList>
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   const AxisList& axes, const ReduceOptions& options = {}) {
  reduce_tensor<Op, Policy>(ctx, comm, x, offset, y,
                            detail::with_axes("reduce_tensor", options, axes));
}

template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y, Tensor I,
          detail::AxisSequence AxisList>
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   I&& indices, const AxisList& axes, const ReduceOptions& options = {}) {
  reduce_tensor<Op, Policy>(ctx, comm, x, offset, y, indices,
                            detail::with_axes("reduce_tensor", options, axes));
}

template <class Policy = ReducePolicy, Tensor X, Tensor Y, class Op, detail::AxisSequence AxisList>
  requires(!Tensor<Op>)
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   const Op& op, const AxisList& axes, const ReduceOptions& options = {}) {
  reduce_tensor<Policy>(ctx, comm, x, offset, y, op,
                        detail::with_axes("reduce_tensor", options, axes));
}

template <class Policy = TopkPolicy, Tensor X, Tensor Values, Tensor Indices,
          detail::AxisSequence AxisList>
void topk(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Values&& values,
          Indices&& indices, const AxisList& axes, const TopkOptions& options = {}) {
  topk<Policy>(ctx, comm, x, offset, values, indices, detail::with_axes("topk", options, axes));
}

}  // namespace wavekit::inline WAVEKIT_ABI::sharded

#include "wavekit/core/pop_macros.hpp"
