// The k largest probabilities of a softmax, without computing the others. See docs/topk.md.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <cstdint>

#include "wavekit/ops/topk/backward.hpp"
#include "wavekit/ops/topk/run.hpp"
#include "wavekit/ops/topk/signed_source.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct SoftmaxTopkOptions {
  AnyInteger axis = -1;
  AnyReal scale = 1;
  bool renormalize = false;  // the k winners sum to 1
  bool log = false;
  // On the device, one for each row: only that prefix of the row counts.
  const std::int32_t* row_lengths = nullptr;
};

// All but `accumulate` are the forward call's.
struct SoftmaxTopkBackwardOptions {
  AnyInteger axis = -1;
  AnyReal scale = 1;
  bool renormalize = false;
  bool log = false;
  const std::int32_t* row_lengths = nullptr;
  bool accumulate = false;
};

namespace detail {

template <class Real>
double finite_scale(const char* operation, double scale) {
  if (!ieee::is_finite(scale)) fail(operation, "scale = ", scale, " is not finite");
  if (SoftmaxOperator<Real>::IsHuge(scale)) {
    fail(operation, "scale = ", scale, " is too large for ", element_name<Real>());
  }
  return scale;
}

// AxisList is the Sequence of `options.axis`, or void.
template <class Policy = TopkPolicy, class AxisList = void, class X, class Values, class Indices>
void tuned_softmax_topk(Context& ctx, const X& x, Values& values, Indices& indices,
                        const SoftmaxTopkOptions& options,
                        const TopkTuning& tuning = TopkTuning::Of<Policy>()) {
  constexpr const char* kName = "softmax_topk";
  const auto input = make_input(kName, "x", x);
  using Reader = decltype(input.source);
  using Real = compute_type_t<typename Reader::value_type>;
  static_assert(FloatingElement<Real> && FloatingElement<element_of_t<Values>>,
                "softmax_topk takes floating-point x and values.");
  static_assert(IndexElement<element_of_t<Indices>>,
                "softmax_topk's indices are int32_t or int64_t.");
  const auto kept = make_output(kName, "values", values);
  const auto places = make_output(kName, "indices", indices);
  const TopkProblem problem = make_topk_problem(ctx, kName, input, nullptr, kept, places,
                                                options.axis, options.row_lengths);
  const double scale = finite_scale<Real>(kName, options.scale);
  const int sign = (scale > 0 ? 1 : 0) - (scale < 0 ? 1 : 0);
  using ByOffset = Sequence<Reader::kIsDirect, decltype(kept.sink)::kIsDirect,
                            decltype(places.sink)::kIsDirect, Reader::kIsDirect>;
  run_topk<shape_t<AxisList, X, Values, Indices, X>, ByOffset, Policy>(
      ctx, problem, {true, true, options.row_lengths, tuning},
      SignedSource<Reader>{input.source, sign},
      Probabilities<Real>{SoftmaxOperator<Real, false>{sign == 0 ? 1 : scale * sign},
                          options.renormalize, options.log},
      kept.sink, as_integers(places.sink), IntegerArray{}, false);
}

}  // namespace detail

// The k largest of softmax(scale * x), largest first. k is the outputs' length on the axis. It has
// the same two forms as topk.
template <class Policy = TopkPolicy, Tensor X, Tensor Values, Tensor Indices>
void softmax_topk(Context& ctx, const X& x, Values&& values, Indices&& indices,
                  const SoftmaxTopkOptions& options) {
  detail::tuned_softmax_topk<Policy, void>(ctx, x, values, indices, options);
}

template <class Policy = TopkPolicy, Tensor X, Tensor Values, Tensor Indices,
          detail::AxisSequence AxisList = Sequence<-1>>
void softmax_topk(Context& ctx, const X& x, Values&& values, Indices&& indices,
                  const AxisList& axes = AxisList{}, const SoftmaxTopkOptions& options = {}) {
  detail::tuned_softmax_topk<Policy, AxisList>(ctx, x, values, indices,
                                               detail::with_axes("softmax_topk", options, axes));
}

// The gradient of softmax_topk's values with respect to x. An index outside the row is skipped.
template <Tensor X, Tensor Indices, Tensor DValues, Tensor Dx>
void softmax_topk_backward(Context& ctx, const X& x, const Indices& indices, const DValues& dvalues,
                           Dx&& dx, const SoftmaxTopkBackwardOptions& options = {}) {
  constexpr const char* kName = "softmax_topk_backward";
  const auto input = detail::make_input(kName, "x", x);
  using Real = compute_type_t<typename decltype(input.source)::value_type>;
  static_assert(FloatingElement<Real> && FloatingElement<detail::element_of_t<Dx>>,
                "softmax_topk_backward takes floating-point x and dx.");
  static_assert(detail::IndexElement<detail::element_of_t<const Indices>>,
                "softmax_topk_backward's indices are int32_t or int64_t.");
  const auto places = detail::make_input(kName, "indices", indices);
  const auto incoming = detail::make_input(kName, "dvalues", dvalues);
  const auto output = detail::make_output(kName, "dx", dx);
  const detail::TopkProblem problem = detail::make_topk_gradient_problem(
      ctx, kName, input, incoming, places, output, options.axis, options.row_lengths);
  const double scale = detail::finite_scale<Real>(kName, options.scale);
  if (output.layout.ElementCount() == 0) return;
  const detail::Probabilities<Real> scoring{SoftmaxOperator<Real, false>{scale},
                                            options.renormalize, options.log};
  detail::run_softmax_topk_backward(ctx, problem,
                                    problem.RowsOf(input.source, scoring, true, options.row_lengths,
                                                   Dynamic{problem.RowsLayout()}),
                                    incoming.source, detail::as_integers(places.source),
                                    output.sink, scale, options.accumulate);
}

template <Tensor X, Tensor Indices, Tensor DValues, Tensor Dx, detail::AxisSequence AxisList>
void softmax_topk_backward(Context& ctx, const X& x, const Indices& indices, const DValues& dvalues,
                           Dx&& dx, const AxisList& axes,
                           const SoftmaxTopkBackwardOptions& options = {}) {
  softmax_topk_backward(ctx, x, indices, dvalues, dx,
                        detail::with_axes("softmax_topk_backward", options, axes));
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> softmax_topk(Context&, detail::Anything, detail::Anything,
                                        detail::Anything, const SoftmaxTopkOptions& = {});
template <int Call = 0>
detail::NeedsTensors<Call> softmax_topk_backward(Context&, detail::Anything, detail::Anything,
                                                 detail::Anything, detail::Anything,
                                                 const SoftmaxTopkBackwardOptions& = {});

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
