// The operations on run-time-typed views. The first template argument lists the types to compile.
// All of a call's values share one of them, and indices and labels are int32_t or int64_t. For
// other mixes of types, a policy or a transform, use `with_types`. See docs/frameworks.md.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <initializer_list>

#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/cross_entropy.hpp"
#include "wavekit/reduce.hpp"
#include "wavekit/runtime/with_types.hpp"
#include "wavekit/softmax.hpp"
#include "wavekit/softmax_topk.hpp"
#include "wavekit/split.hpp"
#include "wavekit/topk.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <detail::NonEmptyTypeList Types>
void softmax(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& y,
             const SoftmaxOptions& options = {}) {
  detail::call_typed(
      "softmax", [&](auto&... views) { softmax(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"y", y}));
}

template <detail::NonEmptyTypeList Types>
void log_softmax(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& y,
                 const SoftmaxOptions& options = {}) {
  detail::call_typed(
      "log_softmax", [&](auto&... views) { log_softmax(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"y", y}));
}

template <detail::NonEmptyTypeList Types>
void softmax_backward(Context& ctx, const ConstAnyTensorView& y, const ConstAnyTensorView& dy,
                      const AnyTensorView& dx, const SoftmaxBackwardOptions& options = {}) {
  detail::call_typed(
      "softmax_backward", [&](auto&... views) { softmax_backward(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"y", y}, detail::Named{"dy", dy},
                                 detail::Named{"dx", dx}));
}

template <detail::NonEmptyTypeList Types>
void log_softmax_backward(Context& ctx, const ConstAnyTensorView& y, const ConstAnyTensorView& dy,
                          const AnyTensorView& dx, const SoftmaxBackwardOptions& options = {}) {
  detail::call_typed(
      "log_softmax_backward", [&](auto&... views) { log_softmax_backward(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"y", y}, detail::Named{"dy", dy},
                                 detail::Named{"dx", dx}));
}

template <detail::NonEmptyTypeList Types, detail::NonEmptyTypeList LossTypes = TypeList<float>>
void cross_entropy(Context& ctx, const ConstAnyTensorView& logits, const ConstAnyTensorView& labels,
                   const AnyTensorView& loss, const CrossEntropyOptions& options = {}) {
  detail::call_typed(
      "cross_entropy", [&](auto&... views) { cross_entropy(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"logits", logits}),
      detail::typed_group<IndexTypes>(detail::Named{"labels", labels}),
      detail::typed_group<LossTypes>(detail::Named{"loss", loss}));
}

template <detail::NonEmptyTypeList Types, detail::NonEmptyTypeList LossTypes = TypeList<float>>
void cross_entropy(Context& ctx, const ConstAnyTensorView& logits, const ConstAnyTensorView& labels,
                   const AnyTensorView& loss, const AnyTensorView& dlogits,
                   const CrossEntropyOptions& options = {}) {
  detail::call_typed(
      "cross_entropy",
      [&](auto& typed_logits, auto& typed_dlogits, auto& typed_labels, auto& typed_loss) {
        cross_entropy(ctx, typed_logits, typed_labels, typed_loss, typed_dlogits, options);
      },
      detail::typed_group<Types>(detail::Named{"logits", logits},
                                 detail::Named{"dlogits", dlogits}),
      detail::typed_group<IndexTypes>(detail::Named{"labels", labels}),
      detail::typed_group<LossTypes>(detail::Named{"loss", loss}));
}

template <ReduceTensorOp Op, detail::NonEmptyTypeList Types>
void reduce_tensor(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& y,
                   const ReduceOptions& options = {}) {
  detail::call_typed(
      "reduce_tensor", [&](auto&... views) { reduce_tensor<Op>(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"y", y}));
}

template <ReduceTensorOp Op, detail::NonEmptyTypeList Types>
void reduce_tensor(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& y,
                   const AnyTensorView& indices, const ReduceOptions& options = {}) {
  detail::call_typed(
      "reduce_tensor", [&](auto&... views) { reduce_tensor<Op>(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"y", y}),
      detail::typed_group<IndexTypes>(detail::Named{"indices", indices}));
}

template <ReduceTensorOp Op, detail::NonEmptyTypeList Types>
void reduce_tensor_backward(Context& ctx, const ConstAnyTensorView& x, const ConstAnyTensorView& y,
                            const ConstAnyTensorView& dy, const AnyTensorView& dx,
                            const ReduceBackwardOptions& options = {}) {
  detail::call_typed(
      "reduce_tensor_backward",
      [&](auto&... views) { reduce_tensor_backward<Op>(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"y", y},
                                 detail::Named{"dy", dy}, detail::Named{"dx", dx}));
}

template <detail::NonEmptyTypeList Types>
void topk(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& values,
          const AnyTensorView& indices, const TopkOptions& options = {}) {
  detail::call_typed(
      "topk", [&](auto&... views) { topk(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"values", values}),
      detail::typed_group<IndexTypes>(detail::Named{"indices", indices}));
}

template <detail::NonEmptyTypeList Types>
void topk(Context& ctx, const ConstAnyTensorView& x, const ConstAnyTensorView& ids,
          const AnyTensorView& values, const AnyTensorView& out_ids,
          const TopkOptions& options = {}) {
  detail::call_typed(
      "topk",
      [&](auto& typed_x, auto& typed_values, auto& typed_ids, auto& typed_out_ids) {
        topk(ctx, typed_x, typed_ids, typed_values, typed_out_ids, options);
      },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"values", values}),
      detail::typed_group<IndexTypes>(detail::Named{"ids", ids},
                                      detail::Named{"out_ids", out_ids}));
}

template <detail::NonEmptyTypeList Types>
void topk_backward(Context& ctx, const ConstAnyTensorView& dvalues,
                   const ConstAnyTensorView& indices, const AnyTensorView& dx,
                   const TopkBackwardOptions& options = {}) {
  detail::call_typed(
      "topk_backward",
      [&](auto& typed_dvalues, auto& typed_dx, auto& typed_indices) {
        topk_backward(ctx, typed_dvalues, typed_indices, typed_dx, options);
      },
      detail::typed_group<Types>(detail::Named{"dvalues", dvalues}, detail::Named{"dx", dx}),
      detail::typed_group<IndexTypes>(detail::Named{"indices", indices}));
}

template <detail::NonEmptyTypeList Types>
void softmax_topk(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& values,
                  const AnyTensorView& indices, const SoftmaxTopkOptions& options = {}) {
  detail::call_typed(
      "softmax_topk", [&](auto&... views) { softmax_topk(ctx, views..., options); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"values", values}),
      detail::typed_group<IndexTypes>(detail::Named{"indices", indices}));
}

template <detail::NonEmptyTypeList Types>
void softmax_topk_backward(Context& ctx, const ConstAnyTensorView& x,
                           const ConstAnyTensorView& indices, const ConstAnyTensorView& dvalues,
                           const AnyTensorView& dx,
                           const SoftmaxTopkBackwardOptions& options = {}) {
  detail::call_typed(
      "softmax_topk_backward",
      [&](auto& typed_x, auto& typed_dvalues, auto& typed_dx, auto& typed_indices) {
        softmax_topk_backward(ctx, typed_x, typed_indices, typed_dvalues, typed_dx, options);
      },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"dvalues", dvalues},
                                 detail::Named{"dx", dx}),
      detail::typed_group<IndexTypes>(detail::Named{"indices", indices}));
}

template <detail::NonEmptyTypeList Types>
void transpose(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& y,
               const Axes& perm = {}) {
  detail::call_typed(
      "transpose", [&](auto&... views) { transpose(ctx, views..., perm); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"y", y}));
}

template <detail::NonEmptyTypeList Types>
void transpose_backward(Context& ctx, const ConstAnyTensorView& dy, const AnyTensorView& dx,
                        const Axes& perm = {}, const CopyBackwardOptions& options = {}) {
  detail::call_typed(
      "transpose_backward",
      [&](auto&... views) { transpose_backward(ctx, views..., perm, options); },
      detail::typed_group<Types>(detail::Named{"dy", dy}, detail::Named{"dx", dx}));
}

template <detail::NonEmptyTypeList Types, class Pieces = std::initializer_list<AnyTensorView>>
void split(Context& ctx, const ConstAnyTensorView& x, Pieces&& ys, OneAxis axis) {
  detail::call_typed(
      "split", [&](auto&... views) { split(ctx, views..., axis); },
      detail::typed_group<Types>(detail::Named{"x", x}, detail::Named{"ys", ys}));
}

template <detail::NonEmptyTypeList Types, class Pieces = std::initializer_list<ConstAnyTensorView>>
void split_backward(Context& ctx, Pieces&& dys, const AnyTensorView& dx, OneAxis axis,
                    const CopyBackwardOptions& options = {}) {
  detail::call_typed(
      "split_backward",
      [&](auto& typed_dx, auto& typed_dys) {
        split_backward(ctx, typed_dys, typed_dx, axis, options);
      },
      detail::typed_group<Types>(detail::Named{"dx", dx}, detail::Named{"dys", dys}));
}

template <detail::NonEmptyTypeList Types, class Pieces = std::initializer_list<ConstAnyTensorView>>
void concat(Context& ctx, Pieces&& xs, const AnyTensorView& y, OneAxis axis) {
  detail::call_typed(
      "concat", [&](auto& typed_y, auto& typed_xs) { concat(ctx, typed_xs, typed_y, axis); },
      detail::typed_group<Types>(detail::Named{"y", y}, detail::Named{"xs", xs}));
}

template <detail::NonEmptyTypeList Types, class Pieces = std::initializer_list<AnyTensorView>>
void concat_backward(Context& ctx, const ConstAnyTensorView& dy, Pieces&& dxs, OneAxis axis,
                     const CopyBackwardOptions& options = {}) {
  detail::call_typed(
      "concat_backward", [&](auto&... views) { concat_backward(ctx, views..., axis, options); },
      detail::typed_group<Types>(detail::Named{"dy", dy}, detail::Named{"dxs", dxs}));
}

template <detail::NonEmptyTypeList From, detail::NonEmptyTypeList To = From>
void cast(Context& ctx, const ConstAnyTensorView& x, const AnyTensorView& y,
          const CastOptions& options = {}) {
  detail::call_typed(
      "cast", [&](auto&... views) { cast(ctx, views..., options); },
      detail::typed_group<From>(detail::Named{"x", x}),
      detail::typed_group<To>(detail::Named{"y", y}));
}

template <detail::NonEmptyTypeList From, detail::NonEmptyTypeList To = From>
void cast_backward(Context& ctx, const ConstAnyTensorView& dy, const AnyTensorView& dx,
                   const CopyBackwardOptions& options = {}) {
  detail::call_typed(
      "cast_backward", [&](auto&... views) { cast_backward(ctx, views..., options); },
      detail::typed_group<From>(detail::Named{"dy", dy}),
      detail::typed_group<To>(detail::Named{"dx", dx}));
}

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
