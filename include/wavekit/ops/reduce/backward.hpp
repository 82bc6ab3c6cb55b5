// reduce_tensor_backward, from checked operands to kernels.
#pragma once

#include <cstddef>
#include <type_traits>

#include "wavekit/engine/accumulating_sink.hpp"

#include "wavekit/engine/streaming/run.hpp"
#include "wavekit/ops/reduce/gradient_map.hpp"
#include "wavekit/ops/reduce/gradients.hpp"
#include "wavekit/ops/reduce/options.hpp"
#include "wavekit/problem/operand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr const char* kReduceBackward = "reduce_tensor_backward";

// Every layout has the rank of x.
struct BackwardLayouts {
  BackwardLayouts(const TensorInfo& x_info, const TensorInfo& y_info, const TensorInfo& dy_info,
                  const TensorInfo& dx_info, const Axes& axis_list)
      : axes(resolve_axes(kReduceBackward, axis_list, x_info.layout.rank)),
        x(x_info.layout),
        y(per_row_layout(kReduceBackward, y_info, x_info, axes)),
        dy(per_row_layout(kReduceBackward, dy_info, x_info, axes)),
        dx(dx_info.layout) {
    require_same_shape(kReduceBackward, dx_info, x_info);
    for (const TensorInfo* input : {&x_info, &y_info, &dy_info}) {
      require_disjoint(kReduceBackward, dx_info, *input);
    }
  }

  // One element a row, packed in the order in which a reduction counts its outputs.
  Layout Summaries() const {
    Dimensions<2> kept;
    for (int axis = 0; axis < x.rank; ++axis) {
      if (!axes.Contains(axis)) kept.Append({x.lengths[axis], {x.strides[axis], axis}});
    }
    kept.SortBy(0);
    Layout summaries = one_per_row(x, axes);
    for (long_index_t stride = 1; kept.Rank() > 0;) {
      const auto [length, tags] = kept.RemoveInnermost();
      summaries.strides[tags[1]] = stride;
      stride *= length;
    }
    return summaries;
  }

  AxisSet axes;
  Layout x;
  Layout y;
  Layout dy;
  Layout dx;
};

// The last stage of a gradient's own reduction.
template <class Gradient, Source Y, Source Dy>
struct StoreSummary {
  WAVEKIT_DEVICE void operator()(long_index_t output, const Offsets<3>& addresses,
                                 const Gradient::State& state) const {
    using T = Gradient::Input;
    summaries[output] = gradient.Summarize(state, type_convert<T>(load_one(y, addresses[1])),
                                           type_convert<T>(load_one(dy, addresses[2])));
  }

  Gradient gradient;
  Y y;
  Dy dy;
  Gradient::Summary* summaries;
};

template <class Gradient, Source X, Source Y, Source Dy, Sink Dx>
void summarize_and_map(Context& ctx, const BackwardLayouts& layouts, const ReduceTuning& tuning,
                       const Gradient& gradient, const X& x, const Y& y, const Dy& dy,
                       const Dx& dx) {
  using Summary = Gradient::Summary;
  const ReduceProblem<3> problem =
      make_reduce_problem(layouts.x, layouts.y, layouts.dy, layouts.axes, RowOrder::kAny);
  const Scratch scratch = ctx.ScratchForCall(problem.rows.RowCount() * sizeof(Summary));
  auto* const summaries = scratch.At<Summary>();
  stream_rows(ctx, problem, x, gradient, StoreSummary<Gradient, Y, Dy>{gradient, y, dy, summaries},
              tuning);
  const Layout summary_layout = layouts.Summaries();
  map_gradient<1>(ctx, make_map_problem({&layouts.dx, &layouts.x, &summary_layout}), gradient, dx,
                  x, make_direct_source(summaries));
}

template <ReduceTensorOp Op, Source X, Source Y, Source Dy, Sink Dx>
void reduce_backward_operands(Context& ctx, const ReduceBackwardOptions& options,
                              [[maybe_unused]] const ReduceTuning& tuning, const Input<X>& x,
                              const Input<Y>& y, const Input<Dy>& dy, const Output<Dx>& dx) {
  using enum ReduceTensorOp;
  static_assert(FloatingElement<typename X::value_type> &&
                    FloatingElement<typename Y::value_type> &&
                    FloatingElement<typename Dy::value_type>,
                "Gradients are of floating-point tensors.");
  using T = std::common_type_t<compute_type_t<typename X::value_type>,
                               compute_type_t<typename Y::value_type>,
                               compute_type_t<typename Dy::value_type>>;
  const BackwardLayouts at{x, y, dy, dx, options.axes};
  require_reachable(ctx, kReduceBackward, x, y, dy, dx);
  if (at.x.ElementCount() == 0) return;
  const auto sink = make_accumulating_sink(dx.sink, options.accumulate);

  if constexpr (Op == ADD || Op == AVG) {
    const long_index_t length = Op == AVG ? at.x.ElementCount() / at.y.ElementCount() : 1;
    map_gradient<0>(ctx, make_map_problem({&at.dx, &at.dy}),
                    SumGradient<T>{static_cast<T>(1 / static_cast<double>(length))}, sink,
                    dy.source);
  } else if constexpr (Op == NORM1) {
    map_gradient<1>(ctx, make_map_problem({&at.dx, &at.x, &at.dy}), Norm1Gradient<T>{}, sink,
                    x.source, dy.source);
  } else if constexpr (Op == NORM2) {
    summarize_and_map(ctx, at, tuning, Norm2Gradient<T>{}, x.source, y.source, dy.source, sink);
  } else if constexpr (Op == MUL) {
    summarize_and_map(ctx, at, tuning, ProductGradient<T>{}, x.source, y.source, dy.source, sink);
  } else {
    summarize_and_map(ctx, at, tuning, ExtremeGradient<T>{KeyMaker<T>{kOrderOf<Op>}}, x.source,
                      y.source, dy.source, sink);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
