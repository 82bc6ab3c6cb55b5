// Checks and launches the gradients of topk and softmax_topk.
#pragma once

#include "wavekit/engine/accumulating_sink.hpp"
#include "wavekit/engine/grid.hpp"
#include "wavekit/engine/map/run.hpp"
#include "wavekit/ops/topk/backward_kernels.hpp"
#include "wavekit/ops/topk/problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// `x` is dx itself for a plain top-k, whose gradient doesn't read the input.
inline TopkProblem make_topk_gradient_problem(Context& ctx, const char* operation,
                                              const TensorInfo& x, const TensorInfo& dvalues,
                                              const TensorInfo& indices, const TensorInfo& dx,
                                              long_index_t axis_option,
                                              const std::int32_t* row_lengths) {
  const Axis axis = resolve_axis(operation, "axis", axis_option, dx.layout.rank);
  const TensorInfo lengths = describe_row_lengths(operation, row_lengths, dx, axis);
  const TopkProblem problem =
      TopkProblem::Checked(operation, axis, x, lengths, dvalues, indices, dx);
  for (const TensorInfo* input : {&x, &lengths, &dvalues, &indices}) {
    if (input != &dx) require_disjoint(operation, dx, *input);
  }
  require_reachable(ctx, operation, x, lengths, dvalues, indices, dx);
  return problem;
}

// Borrows the scratch memory of a gradient, and finds its repeated indices.
template <class DValues, class Indices, class Dx>
struct TopkGradientCall {
  TopkGradientCall(Context& ctx, const TopkProblem& problem, const DValues& dvalues,
                   const Indices& indices, const Dx& dx, bool accumulate, bool stages)
      : repeats_at(stages ? aligned_for_scratch(problem.rows.RowCount() * problem.k *
                                                sizeof(typename Dx::stored_type))
                          : 0),
        scratch(ctx.ScratchForCall(repeats_at + RepeatFinder::ScratchBytes(problem.rows.RowCount(),
                                                                           problem.rows.RowLength(),
                                                                           problem.k))),
        gradients{dvalues,
                  indices,
                  make_accumulating_sink(dx, accumulate),
                  scratch.At<Vector<typename Dx::stored_type, 1>>(),
                  problem.WinnersLayout(),
                  {scratch.At<unsigned>(repeats_at),
                   RepeatFinder::WordsPerRow(problem.rows.RowLength(), problem.k),
                   FastDivisor{math::max(problem.k, 1)}, problem.rows.RowCount() * problem.k,
                   problem.rows.RowLength()}} {
    gradients.repeats.Run(ctx, gradients);
  }

  std::size_t repeats_at;
  Scratch scratch;
  TopkGradients<DValues, Indices, AccumulatingSink<Dx>> gradients;
};

template <class T>
struct Zeros {
  template <index_t N>
  WAVEKIT_DEVICE Vector<T, N> operator()(Number<N> /*width*/) const {
    return {};
  }
};

template <Source DValues, class Indices, Sink Dx>
void run_topk_backward(Context& ctx, const TopkProblem& problem, const DValues& dvalues,
                       const Indices& indices, const Output<Dx>& dx, bool accumulate) {
  if (dx.layout.ElementCount() == 0) return;
  const long_index_t count = problem.rows.RowCount() * problem.k;
  // Adding zero changes nothing, unless a transform then runs on the sum.
  const bool fills = !accumulate || Dx::kIsTransformed;
  const bool stages = accumulate && fills;
  const TopkGradientCall call{ctx, problem, dvalues, indices, dx.sink, accumulate, stages};
  const auto& gradients = call.gradients;
  const auto scatter = [&](ScatterPhase phase) {
    if (count == 0) return;
    constexpr int kThreads = ScatterGradientKernel::kMaxThreads;
    launch_blocks(ctx, ScatterGradientKernel{phase},
                  {.grid = math::integer_divide_ceil(count, kThreads), .block = kThreads},
                  gradients);
  };
  if (stages) scatter(ScatterPhase::kStage);
  if (fills) {
    map_elements(ctx, make_map_problem({&dx.layout}), Zeros<typename DValues::value_type>{},
                 gradients.dx);
  }
  scatter(stages ? ScatterPhase::kUnstage : ScatterPhase::kDirect);
}

template <class Rows, Source DValues, class Indices, Sink Dx>
void run_softmax_topk_backward(Context& ctx, const TopkProblem& problem, const Rows& rows,
                               const DValues& dvalues, const Indices& indices, const Dx& dx,
                               double scale, bool accumulate) {
  using Kernel = SoftmaxTopkGradientKernel<typename Rows::Value>;
  const TopkGradientCall call{ctx, problem, dvalues, indices, dx, accumulate, true};
  const int lanes = static_cast<int>(math::next_power_of_two(
      math::min(math::integer_divide_ceil(rows.Length(), 8), kMaxBlockSize)));
  const int threads = lanes <= ctx.Device().wave_size ? 256 : lanes;
  launch_blocks(ctx, Kernel{lanes, WideFactor<typename Rows::Value>{scale}},
                {.grid = math::integer_divide_ceil(rows.count, threads / lanes),
                 .block = threads,
                 .shared_bytes = Kernel::kSharedBytes},
                rows, call.gradients);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
