// The k largest or smallest elements along an axis. See docs/topk.md.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <concepts>
#include <cstdint>

#include "wavekit/ops/topk/backward.hpp"
#include "wavekit/ops/topk/run.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct TopkOptions {
  AnyInteger axis = -1;
  bool largest = true;
  bool sorted = true;  // if not, the same winners come in an unspecified but repeatable order
  // On the device, one for each row: only that prefix of the row counts.
  const std::int32_t* row_lengths = nullptr;
};

struct TopkBackwardOptions {
  AnyInteger axis = -1;
  bool accumulate = false;
};

namespace detail {

// Ids is std::nullptr_t for a call without them. AxisList is the Sequence of `options.axis`, or
// void.
template <class Policy = TopkPolicy, class AxisList = void, class X, class Ids, class Values,
          class Indices>
void tuned_topk(Context& ctx, const X& x, const Ids& ids, Values& values, Indices& indices,
                const TopkOptions& options, const TopkTuning& tuning = TopkTuning::Of<Policy>()) {
  static_assert(Element<element_of_t<const X>> && Element<element_of_t<Values>>,
                "topk takes floating-point or integer elements.");
  const auto input = make_input("topk", "x", x);
  const auto kept = make_output("topk", "values", values);
  const auto places =
      make_output("topk", std::is_null_pointer_v<Ids> ? "indices" : "out_ids", indices);
  using LikeX = std::conditional_t<std::is_null_pointer_v<Ids>, X, Ids>;
  const auto run = [&]<class S>(const Input<S>& /*like_x*/, const TensorInfo* ids_info,
                                const auto& id_reader) {
    using ByOffset = Sequence<decltype(input.source)::kIsDirect, decltype(kept.sink)::kIsDirect,
                              decltype(places.sink)::kIsDirect, S::kIsDirect>;
    const TopkProblem problem = make_topk_problem(ctx, "topk", input, ids_info, kept, places,
                                                  options.axis, options.row_lengths);
    run_topk<shape_t<AxisList, X, Values, Indices, LikeX>, ByOffset, Policy>(
        ctx, problem, {options.largest, options.sorted, options.row_lengths, tuning}, input.source,
        OwnValues{}, kept.sink, as_integers(places.sink), id_reader, ids_info != nullptr);
  };
  if constexpr (std::is_null_pointer_v<Ids>) {
    static_assert(IndexElement<element_of_t<Indices>>, "topk's indices are int32_t or int64_t.");
    run(input, nullptr, IntegerArray{});
  } else {
    using Id = element_of_t<const Ids>;
    using OutId = element_of_t<Indices>;
    static_assert(std::integral<Id> && std::integral<OutId> && sizeof(Id) >= 4 &&
                      NumericLimits<Id>::Max() + 0ULL <= NumericLimits<OutId>::Max() + 0ULL &&
                      (std::is_unsigned_v<Id> || std::is_signed_v<OutId>),
                  "topk's ids are 32- or 64-bit integers, and out_ids must be able to hold them.");
    const auto payload = make_input("topk", "ids", ids);
    run(payload, &payload, as_integers(payload.source));
  }
}

}  // namespace detail

// Each call has two forms. The second takes the axis as a Sequence, or by default the last one, and
// compiles only the kernels that it can reach if the tensors' shapes are static.

// k is the length of `values` and `indices` on the axis. Ties go to the lowest index, -0 equals +0,
// and NaN is the greatest value.
template <class Policy = TopkPolicy, Tensor X, Tensor Values, Tensor Indices>
void topk(Context& ctx, const X& x, Values&& values, Indices&& indices,
          const TopkOptions& options) {
  detail::tuned_topk<Policy, void>(ctx, x, nullptr, values, indices, options);
}

template <class Policy = TopkPolicy, Tensor X, Tensor Values, Tensor Indices,
          detail::AxisSequence AxisList = Sequence<-1>>
void topk(Context& ctx, const X& x, Values&& values, Indices&& indices,
          const AxisList& axes = AxisList{}, const TopkOptions& options = {}) {
  detail::tuned_topk<Policy, AxisList>(ctx, x, nullptr, values, indices,
                                       detail::with_axes("topk", options, axes));
}

// Writes the winners' entries of `ids`, which has the shape of x, in place of their positions.
template <class Policy = TopkPolicy, Tensor X, Tensor Ids, Tensor Values, Tensor OutIds>
void topk(Context& ctx, const X& x, const Ids& ids, Values&& values, OutIds&& out_ids,
          const TopkOptions& options) {
  detail::tuned_topk<Policy, void>(ctx, x, ids, values, out_ids, options);
}

template <class Policy = TopkPolicy, Tensor X, Tensor Ids, Tensor Values, Tensor OutIds,
          detail::AxisSequence AxisList = Sequence<-1>>
void topk(Context& ctx, const X& x, const Ids& ids, Values&& values, OutIds&& out_ids,
          const AxisList& axes = AxisList{}, const TopkOptions& options = {}) {
  detail::tuned_topk<Policy, AxisList>(ctx, x, ids, values, out_ids,
                                       detail::with_axes("topk", options, axes));
}

// dx is 0 except at `indices`, where it is `dvalues`. An index outside the row, such as -1, is
// skipped, and one that a row repeats gets the sum.
template <Tensor DValues, Tensor Indices, Tensor Dx>
void topk_backward(Context& ctx, const DValues& dvalues, const Indices& indices, Dx&& dx,
                   const TopkBackwardOptions& options = {}) {
  static_assert(detail::IndexElement<detail::element_of_t<const Indices>>,
                "topk_backward's indices are int32_t or int64_t.");
  constexpr const char* kName = "topk_backward";
  const auto incoming = detail::make_input(kName, "dvalues", dvalues);
  const auto places = detail::make_input(kName, "indices", indices);
  const auto output = detail::make_output(kName, "dx", dx);
  const detail::TopkProblem problem = detail::make_topk_gradient_problem(
      ctx, kName, output, incoming, places, output, options.axis, nullptr);
  detail::run_topk_backward(ctx, problem, incoming.source, detail::as_integers(places.source),
                            output, options.accumulate);
}

template <Tensor DValues, Tensor Indices, Tensor Dx, detail::AxisSequence AxisList>
void topk_backward(Context& ctx, const DValues& dvalues, const Indices& indices, Dx&& dx,
                   const AxisList& axes, const TopkBackwardOptions& options = {}) {
  topk_backward(ctx, dvalues, indices, dx, detail::with_axes("topk_backward", options, axes));
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> topk(Context&, detail::Anything, detail::Anything, detail::Anything,
                                const TopkOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> topk(Context&, detail::Anything, detail::Anything, detail::Anything,
                                detail::Anything, const TopkOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> topk_backward(Context&, detail::Anything, detail::Anything,
                                         detail::Anything, const TopkBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
