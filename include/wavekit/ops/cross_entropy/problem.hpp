// Checks the arguments of cross-entropy, and hands them to the row engine.
#pragma once

#include <type_traits>

#include "wavekit/ops/common/real_option.hpp"
#include "wavekit/ops/common/row_engine/real_operands.hpp"
#include "wavekit/ops/common/row_engine/run.hpp"
#include "wavekit/ops/cross_entropy/operation.hpp"
#include "wavekit/ops/cross_entropy/options.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr const char* kCrossEntropy = "cross_entropy";

// The layout of a tensor with one element a row, with the rank of the logits.
inline Layout per_row_layout(const TensorInfo& tensor, const TensorInfo& logits, Axis axis,
                             const char* operation = kCrossEntropy) {
  const Layout& given = tensor.layout;
  const bool keeps_axis = given.rank == logits.layout.rank;
  bool fits = keeps_axis || given.rank == logits.layout.rank - 1;
  Layout layout = logits.layout;
  for (int i = 0; fits && i < layout.rank; ++i) {
    const int own = i > axis.index && !keeps_axis ? i - 1 : i;
    fits = i == axis.index ? !keeps_axis || given.lengths[own] == 1
                           : given.lengths[own] == layout.lengths[i];
    layout.strides[i] = i == axis.index ? 0 : given.strides[own];
  }
  if (!fits) {
    fail(operation, tensor.name, " has lengths ", shape_text(given), ", but logits has ",
         shape_text(logits.layout), ": it takes the same without axis ", axis.index);
  }
  return layout;
}

// Stands in for dlogits when only the loss is wanted. Nothing is written to it.
template <Source S>
auto unused_output(const Input<S>& logits) {
  auto* data = reinterpret_cast<S::stored_type*>(std::uintptr_t{logits.source.Origin()} *
                                                 sizeof(typename S::stored_type));
  return Output<DirectSink<typename S::stored_type>>{logits, make_direct_sink(data)};
}

struct CrossEntropyLayouts {
  Axis axis;
  Layout labels;
  Layout losses;
};

// `dlogits` is null if only the loss is wanted.
inline CrossEntropyLayouts check_cross_entropy(const TensorInfo& logits, const TensorInfo& labels,
                                               const TensorInfo& loss, const TensorInfo* dlogits,
                                               const CrossEntropyOptions& options) {
  const Axis axis = resolve_axis(kCrossEntropy, "axis", options.axis, logits.layout.rank);
  const CrossEntropyLayouts layouts{axis, per_row_layout(labels, logits, axis),
                                    per_row_layout(loss, logits, axis)};
  const double smoothing = options.label_smoothing;
  if (!(ieee::less_equal(0.0, smoothing) && ieee::less_equal(smoothing, 1))) {
    fail(kCrossEntropy, "label_smoothing = ", smoothing, " is outside the range 0 to 1");
  }
  require_disjoint(kCrossEntropy, loss, logits);
  require_disjoint(kCrossEntropy, loss, labels);
  if (dlogits != nullptr) {
    require_same_shape(kCrossEntropy, *dlogits, logits);
    require_disjoint_or_in_place(kCrossEntropy, *dlogits, logits);
    require_disjoint(kCrossEntropy, *dlogits, labels);
    require_disjoint(kCrossEntropy, *dlogits, loss);
  }
  return layouts;
}

template <class Real, Source Labels, Sink Losses>
CrossEntropy<Real, Labels, Losses> make_cross_entropy(const Labels& labels, const Losses& losses,
                                                      long_index_t classes,
                                                      const CrossEntropyOptions& options) {
  static_assert(std::is_integral_v<typename Labels::value_type>,
                "The labels of cross_entropy are integers.");
  const double share = 1 / static_cast<double>(math::max(classes, 1));
  const double smoothing = options.label_smoothing;
  const double grad_scale = options.grad_scale;
  return {labels,
          losses,
          classes,
          options.ignore_index,
          static_cast<Real>(share),
          narrowed<Real>(smoothing),
          narrowed<Real>(1 - smoothing),
          checked_real<Real>(kCrossEntropy, "grad_scale", grad_scale),
          narrowed<Real>(grad_scale * (1 - smoothing + smoothing * share)),
          narrowed<Real>(grad_scale * smoothing * share)};
}

template <class Compiled, Source Logits, Source Labels, Sink Losses, Sink Gradients>
void run_cross_entropy(Context& ctx, const Input<Logits>& logits, const Input<Labels>& labels,
                       const Output<Losses>& loss, const Output<Gradients>& dlogits, bool writes,
                       const CrossEntropyOptions& options, const row_engine::Tuning& tuning) {
  const auto [axis, label_layout, loss_layout] =
      check_cross_entropy(logits, labels, loss, writes ? &dlogits : nullptr, options);
  require_reachable(ctx, kCrossEntropy, logits, labels, loss);
  if (writes) require_reachable(ctx, kCrossEntropy, dlogits);
  if (loss.layout.ElementCount() == 0) return;
  const RowProblem<4> problem = make_row_problem(
      {&logits.layout, &dlogits.layout, &label_layout, &loss_layout}, axis, RowOrder::kRowMajor);

  using Real = row_engine::real_of_t<typename Logits::value_type, typename Losses::stored_type,
                                     typename Gradients::stored_type>;
  const auto op = make_cross_entropy<Real>(labels.source, loss.sink, problem.RowLength(), options);
  const row_engine::Operands<Real, Gradients, Logits> tensors{
      Tuple<Logits>{logits.source}, {dlogits.sink, 0}, writes};
  row_engine::run<Compiled>(ctx, op, tensors, problem, tuning);
}

// `dlogits` is one tensor or none.
template <class Policy, Tensor X, Tensor Labels, Tensor Loss, Tensor... Dx>
void cross_entropy_with(Context& ctx, const CrossEntropyOptions& options,
                        const row_engine::Tuning& tuning, const X& logits, const Labels& labels,
                        Loss& loss, Dx&... dlogits) {
  const auto input = make_real_input(kCrossEntropy, "logits", logits);
  const auto gradients = [&] {
    if constexpr (sizeof...(Dx) > 0) {
      return make_real_output(kCrossEntropy, "dlogits", dlogits...);
    } else {
      return unused_output(input);
    }
  }();
  run_cross_entropy<row_engine::Kernels<Policy, static_last_length<const X>()>>(
      ctx, input, make_input(kCrossEntropy, "labels", labels),
      make_real_output(kCrossEntropy, "loss", loss), gradients, sizeof...(Dx) > 0, options, tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
