// Plans a transpose or a cast at compile time, and launches the same kernels with their plans as
// constants.
#pragma once

#include <type_traits>

#include "wavekit/ops/copy/copy.hpp"
#include "wavekit/platform/planning_device.hpp"
#include "wavekit/problem/row_roles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The problem of a StaticShape of two tensors, whose axes say which axis of the first each axis of
// the second is. The first is the source, or with Backward the sink. Each T moves as words.
template <class Shape, bool Backward, class ByOffset, class T = unsigned char>
struct StaticCopy {
  static constexpr bool kIsFixed = Shape::kIsFixed;

  template <class Element>
  using InWords = StaticCopy<Shape, Backward, ByOffset, Element>;

  // False if the shapes don't match, and the call throws. A plan for any outermost length needs
  // that axis to be the outermost in both tensors, and may write an element twice, which a gradient
  // can't.
  static constexpr bool Exists() {
    const Array<Layout, 2> layouts = Layouts(kManyElements);
    return Shape::AxisCount() == Shape::kRank && same_shape(layouts[0], layouts[1]) &&
           (kIsFixed || (!Backward && Shape::AxisAt(0) == 0 && has_outermost_stride(layouts[1])));
  }

  static constexpr CopyProblem With(long_index_t elements) {
    const Array<Layout, 2> layouts = Layouts(elements);
    return in_words<T>(make_map_problem({&layouts[Backward ? 0 : 1], &layouts[Backward ? 1 : 0]}));
  }

 private:
  static constexpr Array<Layout, 2> Layouts(long_index_t elements) {
    Array<Layout, 2> layouts = Shape::Layouts(elements, ByOffset{});
    const Layout plain = layouts[0];
    for (int i = 0; i < math::min(Shape::AxisCount(), Shape::kRank); ++i) {
      layouts[0].lengths[i] = plain.lengths[Shape::AxisAt(i)];
      layouts[0].strides[i] = plain.strides[Shape::AxisAt(i)];
    }
    return layouts;
  }
};

template <class Copy, Source X, Sink Y, class Policy>
struct StaticCopyPlan {
  static constexpr CopyTuning kTuning = copy_tuning<Policy>();
  static constexpr DeviceProperties kDevice = platform::kPlanningDevice;
  static constexpr CopyProblem kProblem = Copy::With(kManyElements);
  static constexpr bool kNeedsTiles = needs_tiles(kProblem, ends_at<X, Y>(0, 0), kTuning);
  static constexpr long_index_t kMostSmall =
      most_for_small_copy(kProblem, sizeof(typename X::stored_type), kDevice, kTuning);
  // The elements in one step of the outermost dimension.
  static constexpr long_index_t kInner =
      kProblem.dimensions.Count() / kProblem.dimensions[0].length;

  // For pointers with this Origin(). An origin of 1 stands for any, since plans ask only which
  // powers of two divide all addresses.
  static constexpr TilePlan PlanTiles(std::uint32_t origin, int tile_bytes) {
    if (Copy::kIsFixed)
      return plan_tiles(kProblem, ends_at<X, Y>(origin, origin), kDevice, kTuning);
    // Enough tiles for a chunk's ends not to matter.
    constexpr int kTilesPerChunk = 4;
    const long_index_t steps =
        math::integer_divide_ceil(kTilesPerChunk * tile_bytes, kInner * int{sizeof(staging_t<X>)});
    const Offsets<2> strides = kProblem.dimensions[0].strides;
    CopyProblem chunk{{}, kProblem.origins};
    chunk.dimensions.Append({math::next_power_of_two(steps), strides});
    for (int i = 1; i < kProblem.dimensions.Rank(); ++i)
      chunk.dimensions.Append(kProblem.dimensions[i]);
    const auto origin_of = [&](int side) {
      return static_cast<std::uint32_t>((kProblem.origins[side] | strides[side]) -
                                        kProblem.origins[side]);
    };
    CopyTuning tuning = kTuning;
    tuning.tile_bytes = math::min(tuning.tile_bytes, tile_bytes);
    TilePlan plan = plan_tiles(chunk, ends_at<X, Y>(origin_of(kSource), origin_of(kSink)),
                               {.multiprocessors = 1}, tuning);
    plan.chunk = static_cast<int>(math::next_power_of_two(steps));
    plan.chunk_strides = strides;
    return plan;
  }

  // Providers, for Static.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Int>
  struct Small {
    static constexpr SmallCopyLayout<Int> value{kProblem};
  };

  template <std::uint32_t Origin, int TileBytes = kMaxTileBytes>
  struct Tiled {
    static constexpr TilePlan value = PlanTiles(Origin, TileBytes);
  };

  struct RowStarts {
    static constexpr IndexMap<2> value = [] {
      Dimensions<2> rows = kProblem.dimensions;
      rows.RemoveInnermost();
      return IndexMap<2>{rows};
    }();
  };
  // NOLINTEND(readability-identifier-naming)
};

// A copy whose outermost length isn't static: single elements, then small tiles, then large ones.
template <class Plan, Source X, Sink Y>
void copy_any_batch(Context& ctx, const CopyProblem& problem, const X& x, const Y& y,
                    bool aligned) {
  constexpr int kMediumTileBytes = 8192;
  using Medium = Plan::template Tiled<0, kMediumTileBytes>;
  using Large = Plan::template Tiled<0>;
  const long_index_t count = problem.dimensions.Count();
  const long_index_t outermost = count / Plan::kInner;
  const auto suits = [&](const TilePlan& plan) {
    return aligned && count > Plan::kMostSmall && plan.threads > 0 && outermost >= plan.chunk &&
           (outermost / plan.chunk + 1) * plan.tiles.Count() <= ctx.Device().MaxGrid(plan.threads);
  };
  const bool is_large = Plan::kTuning.TileBytesFor(count * sizeof(staging_t<X>), ctx.Device()) >=
                        2 * kMediumTileBytes;
  if (is_large && suits(Large::value))
    return launch_tiles(ctx, problem, x, y, Static<Large>{}, outermost);
  if (suits(Medium::value)) return launch_tiles(ctx, problem, x, y, Static<Medium>{}, outermost);
  launch_small_copy<long_index_t, kSmallCopyItems>(
      ctx, x, y, count, Static<typename Plan::template Small<long_index_t>>{});
}

// `problem` is one of Copy, a StaticCopy.
template <class Copy, class Policy, Source X, Sink Y>
void copy_static(Context& ctx, const CopyProblem& problem, const X& x, const Y& y,
                 const CopyTuning& tuning) {
  if (problem.dimensions.Count() == 0) return;
  if constexpr (kMovesAsWords<X, Y>) {
    using T = X::stored_type;
    copy_static<typename Copy::template InWords<T>, Policy>(ctx, in_words<T>(problem), as_words(x),
                                                            as_words(y), tuning);
  } else {
    require_element_types<X, Y>();
    using Plan = StaticCopyPlan<Copy, X, Y, Policy>;
    constexpr long_index_t kCount = Plan::kProblem.dimensions.Count();
    // A plan for aligned pointers may count on whole sectors, but works with whole vectors.
    [[maybe_unused]] const bool aligned =
        x.Origin() % kStagedWidth<X> == 0 && y.Origin() % kGatherWidth<X, Y> == 0;
    if constexpr (!Plan::kNeedsTiles) {
      const MapRows<2, Static<typename Plan::RowStarts>> rows(problem, {{y.Origin(), x.Origin()}},
                                                              kMapWidth<Y, X>);
      launch_map(ctx, rows, Unchanged{}, y, x);
    } else if constexpr (!Copy::kIsFixed && Plan::kMostSmall > 0) {
      copy_any_batch<Plan>(ctx, problem, x, y, aligned);
    } else if constexpr (!Copy::kIsFixed) {
      copy_elements(ctx, problem, x, y, tuning);
    } else if constexpr (kCount <= Plan::kMostSmall && is_near(Plan::kProblem)) {
      launch_small_copy<int, small_copy_items(kCount, Plan::kDevice)>(
          ctx, x, y, kCount, Static<typename Plan::template Small<int>>{});
    } else if constexpr (Plan::template Tiled<0>::value.threads == 0 ||
                         Plan::template Tiled<1>::value.threads == 0) {
      copy_elements(ctx, problem, x, y, tuning);
    } else if (aligned) {
      launch_tiles(ctx, problem, x, y, Static<typename Plan::template Tiled<0>>{});
    } else {
      launch_tiles(ctx, problem, x, y, Static<typename Plan::template Tiled<1>>{});
    }
  }
}

template <class Shape, bool Backward, class ByOffset>
constexpr bool has_static_copy() {
  if constexpr (Shape::kIsStatic) return StaticCopy<Shape, Backward, ByOffset>::Exists();
  return false;
}

// Shape is a DynamicShape, or as for StaticCopy.
template <class Shape, class Policy, bool Backward = false, Tiles Use = Tiles::kWhereNeeded,
          Source X, Sink Y>
void copy_shaped(Context& ctx, const CopyProblem& problem, const X& x, const Y& y,
                 const CopyTuning& tuning) {
  using ByOffset =
      Sequence<Backward ? Y::kIsDirect : X::kIsDirect, Backward ? X::kIsDirect : Y::kIsDirect>;
  if constexpr (has_static_copy<Shape, Backward, ByOffset>()) {
    copy_static<StaticCopy<Shape, Backward, ByOffset>, Policy>(ctx, problem, x, y, tuning);
  } else {
    copy_elements<Use>(ctx, problem, x, y, tuning);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
