// Copies one source into one sink, by rows where rows survive and otherwise by tiles.
#pragma once

#include <type_traits>

#include "wavekit/engine/map/run.hpp"
#include "wavekit/ops/copy/small_kernel.hpp"
#include "wavekit/ops/copy/tile_kernel.hpp"
#include "wavekit/ops/copy/words.hpp"
#include "wavekit/problem/operand.hpp"
#include "wavekit/runtime/kernel_argument.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// For the gradients of transpose, split, concat and cast.
struct CopyBackwardOptions {
  bool accumulate = false;  // adds to the output
};

namespace detail {

struct Unchanged {
  template <class T, index_t N>
  WAVEKIT_DEVICE Vector<T, N> operator()(Number<N> /*width*/, const Vector<T, N>& values) const {
    return values;
  }
};

// The type of y for an input's transform that is a template: one that suits both tensors.
template <class X, class Y>
constexpr auto copy_value_type() {
  using From = compute_type_t<element_of_t<X>>;
  using To = compute_type_t<element_of_t<Y>>;
  static_assert(std::is_same_v<From, To> || (Element<From> && Element<To>),
                "Only the library's element types convert: give both tensors the same type.");
  return std::common_type<From, To>{};
}

template <class X, class Y>
using copy_value_t = decltype(copy_value_type<X, Y>())::type;

constexpr bool needs_tiles(CopyProblem problem, const CopyEnds& ends, const CopyTuning& tuning) {
  if (problem.dimensions.Rank() <= 1) return false;
  const Dimension<2> row = problem.dimensions.RemoveInnermost();
  for (int axis = 0; axis < problem.dimensions.Rank(); ++axis) {
    const long_index_t stride = magnitude(problem.dimensions[axis].strides[kSource]);
    if (stride != 0 && stride < magnitude(row.strides[kSource])) return true;
  }
  const int width = math::min(ends.source_width, ends.sink_width);
  const bool aligned = row.length % width == 0 &&
                       problem.StartsVectors(row, kSink, ends.sink_origin, width) &&
                       problem.StartsVectors(row, kSource, ends.source_origin, width);
  return tuning.IsShortRow(row.length * math::min(ends.staged_bytes, ends.sink_bytes), aligned);
}

template <Source X, Sink Y, class PlanArgument>
void launch_tiles(Context& ctx, const CopyProblem& problem, const X& x, const Y& y,
                  const PlanArgument& plan, long_index_t outermost = 1) {
  const AddressRange range = problem.dimensions.Range(kSource);
  const long_index_t origin = problem.origins[kSource];
  const long_index_t chunks = math::integer_divide_ceil(outermost, math::max(plan->chunk, 1));
  launch(ctx, TileKernel{},
         {.grid = chunks * plan->tiles.Count(),
          .block = plan->threads,
          .shared_bytes = plan->shared_bytes,
          .early_start = true},
         x, y, RowExtent<1>{outermost, {{{origin + range.begin, origin + range.end}}}}, plan);
}

// Whether the kernels for tiles and for small permutations are compiled.
enum class Tiles : bool { kNever, kWhereNeeded };

template <Tiles Use = Tiles::kWhereNeeded, Source X, Sink Y>
void copy_elements(Context& ctx, const CopyProblem& problem, const X& x, const Y& y,
                   const CopyTuning& tuning) {
  const long_index_t count = problem.dimensions.Count();
  if (count == 0) return;
  if constexpr (kMovesAsWords<X, Y>) {
    copy_elements<Use>(ctx, in_words<typename X::stored_type>(problem), as_words(x), as_words(y),
                       tuning);
  } else {
    require_element_types<X, Y>();
    if constexpr (Use == Tiles::kWhereNeeded) {
      const CopyEnds ends = ends_of(x, y);
      if (needs_tiles(problem, ends, tuning)) {
        if (count <= most_for_small_copy(problem, sizeof(typename X::stored_type), ctx.Device(),
                                         tuning) &&
            is_near(problem))
          return launch_small_copy<int, kSmallCopyItems>(ctx, x, y, count,
                                                         Dynamic{SmallCopyLayout<int>{problem}});
        const Dynamic plan{plan_tiles(problem, ends, ctx.Device(), tuning)};
        if (plan->threads > 0) return launch_tiles(ctx, problem, x, y, plan);
      }
    }
    map_elements(ctx, problem, Unchanged{}, y, x);
  }
}

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
