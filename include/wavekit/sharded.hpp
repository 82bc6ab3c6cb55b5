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
  sharding::run_cross_entropy<Policy, static_last_length<const Logits>()>(
      ctx, group, options, make_real_input(kCrossEntropy, "logits", logits), offset,
      make_input(kCrossEntropy, "labels", labels), make_real_output(kCrossEntropy, "loss", loss));
}

// Also this rank's shard of the gradient. `dlogits` may be `logits`.
template <class Policy = SoftmaxPolicy, Tensor Logits, Tensor Labels, Tensor Loss, Tensor Gradient>
void cross_entropy(Context& ctx, Communicator& comm, const Logits& logits, AnyInteger offset,
                   const Labels& labels, Loss&& loss, Gradient&& dlogits,
                   const CrossEntropyOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  sharding::run_cross_entropy<Policy, static_last_length<const Logits>()>(
      ctx, group, options, make_real_input(kCrossEntropy, "logits", logits), offset,
      make_input(kCrossEntropy, "labels", labels), make_real_output(kCrossEntropy, "loss", loss),
      make_real_output(kCrossEntropy, "dlogits", dlogits));
}

// Every rank gets the whole result. One of `.axes` is the sharded axis.
template <ReduceTensorOp Op, class Policy = ReducePolicy, Tensor X, Tensor Y>
void reduce_tensor(Context& ctx, Communicator& comm, const X& x, AnyInteger offset, Y&& y,
                   const ReduceOptions& options = {}) {
  using namespace detail;
  sharding::GroupCall group{ctx, comm};
  const auto input = make_input(kReduceTensor, "x", x);
  sharding::run_reduce<Op, kernels_for<Policy, const X, Y>()>(
      ctx, group, options, ReduceTuning::Of<Policy>(), input, offset,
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
  sharding::run_reduce<Op, kernels_for<Policy, const X, Y>()>(
      ctx, group, options, ReduceTuning::Of<Policy>(), input, offset, output,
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
  sharding::run_reduce_by<kernels_for<Policy, const X, Y>()>(
      ctx, group, options, ReduceTuning::Of<Policy>(), input, offset,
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
  sharding::select_across<topk_kernels_for<const X>()>(
      ctx, group, input, kept, make_output(sharding::kTopk, "indices", indices), options.axis,
      {options.largest, true, options.row_lengths, TopkTuning::Of<Policy>(), offset});
}

}  // namespace wavekit::inline WAVEKIT_ABI::sharded

#include "wavekit/core/pop_macros.hpp"
