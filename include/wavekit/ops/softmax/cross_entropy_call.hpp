// From the arguments of cross-entropy to its row operation.
#pragma once

#include <type_traits>

#include "wavekit/engine/row_call.hpp"
#include "wavekit/ops/softmax/cross_entropy.hpp"
#include "wavekit/ops/softmax/options.hpp"
#include "wavekit/ops/softmax/real_operands.hpp"
#include "wavekit/problem/real_option.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr const char* kCrossEntropy = "cross_entropy";

template <class Real>
CrossEntropy<Real> make_cross_entropy(long_index_t classes, const CrossEntropyOptions& options) {
  const double share = 1 / static_cast<double>(math::max(classes, 1));
  const double smoothing = options.label_smoothing;
  const double grad_scale = options.grad_scale;
  if (!(ieee::less_equal(0.0, smoothing) && ieee::less_equal(smoothing, 1))) {
    fail(kCrossEntropy, "label_smoothing = ", smoothing, " is outside the range 0 to 1");
  }
  return {classes,
          options.ignore_index,
          static_cast<Real>(share),
          narrowed<Real>(smoothing),
          narrowed<Real>(1 - smoothing),
          checked_real<Real>(kCrossEntropy, "grad_scale", grad_scale),
          narrowed<Real>(grad_scale * (1 - smoothing + smoothing * share)),
          narrowed<Real>(grad_scale * smoothing * share)};
}

template <Tensor Labels>
auto make_labels(const Labels& labels) {
  auto input = make_input(kCrossEntropy, "labels", labels);
  static_assert(std::is_integral_v<typename decltype(input.source)::value_type>,
                "The labels of cross_entropy are integers.");
  return input;
}

// AxisList is the Sequence of `options.axis`, or void. `dlogits` is one tensor or none.
template <class Policy, class AxisList = void, Tensor X, Tensor Labels, Tensor Loss, Tensor... Dx>
void cross_entropy_with(Context& ctx, const CrossEntropyOptions& options,
                        const resident::Tuning& tuning, const X& logits, const Labels& labels,
                        Loss& loss, Dx&... dlogits) {
  const auto input = make_real_input(kCrossEntropy, "logits", logits);
  const auto classes = make_labels(labels);
  const auto losses = make_real_output(kCrossEntropy, "loss", loss);
  const Axis axis = resolve_axis(kCrossEntropy, "axis", options.axis, input.layout.rank);
  using Real = real_of_t<typename decltype(input.source)::value_type, element_of_t<Loss>,
                         element_of_t<Dx>...>;
  check_and_run_rows<shape_t<AxisList, X, Labels, Loss, Dx...>, Policy>(
      ctx, kCrossEntropy, make_cross_entropy<Real>(length_on(input.layout, axis), options), axis,
      tuning, row_operand(input), row_operand<Role::kRowInput>(classes),
      row_operand<Role::kRowOutput>(losses),
      row_operand(make_real_output(kCrossEntropy, "dlogits", dlogits))...);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
