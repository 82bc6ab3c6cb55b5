// Plans a reduction at compile time, and launches the same kernels with their layouts as constants.
//
// If the number of rows isn't static, a call compiles a kernel for each of three sizes.
#pragma once

#include "wavekit/engine/streaming/run.hpp"
#include "wavekit/platform/planning_device.hpp"
#include "wavekit/problem/row_roles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Rows is a StaticRows.
template <Source S, class Op, class Rows, RowOrder Order, class Policy>
struct StaticReduction {
  static constexpr int kCount = Rows::kCount;
  static constexpr ReduceTuning kTuning = ReduceTuning::Of<Policy>();
  static constexpr DeviceProperties kDevice = platform::kPlanningDevice;
  static constexpr long_index_t kSmall =
      long_index_t{kTuning.small_elements} * kDevice.multiprocessors;
  // The plan for a medium problem is made for the first size, and serves up to the second.
  static constexpr long_index_t kMedium = 8 * kSmall;
  static constexpr long_index_t kMostMedium = 32 * kSmall;

  template <long_index_t Elements>
  static constexpr ReduceProblem<kCount> kProblem{Rows::With(Elements), Order};

  // For a pointer that starts a vector.
  template <long_index_t Elements>
  static constexpr ReduceChoice kChoice =
      choose_reduction(kProblem<Elements>.rows, kProblem<Elements>.HasPackedOutputs(), 0,
                       reduce_types<S, Op>(kProblem<Elements>.dense), kDevice, kTuning);

  static constexpr bool kHasSmall = fits_small_reduction(kProblem<kMedium>);
  static constexpr bool kIsSmall =
      Rows::kIsFixed && kHasSmall &&
      kProblem<kMedium>.rows.RowCount() * kProblem<kMedium>.rows.RowLength() <= kSmall;

  // Providers, for Static.
  // NOLINTBEGIN(readability-identifier-naming)
  struct Small {
    static constexpr SmallReduceLayout<kCount> value =
        plan_small_reduction<S, Op>(kProblem<kSmall / 4>, kDevice);
  };

  template <long_index_t Elements>
  struct Large {
    static constexpr ReduceKernel kKernel = kChoice<Elements>.kernel;
    static constexpr auto value = lay_out_reduction<kKernel>(kChoice<Elements>, kProblem<Elements>);
  };
  // NOLINTEND(readability-identifier-naming)
};

template <class Plan, Source S, class Op, class Reporter>
void launch_static_small_reduction(Context& ctx, long_index_t rows, const S& source, const Op& op,
                                   const Reporter& reporter) {
  constexpr int kItems =
      math::integer_divide_ceil(Plan::Small::value.length, Plan::Small::value.threads.Lanes());
  constexpr int kWidth = math::min(math::next_power_of_two(kItems), kSmallReduceWidth);
  constexpr int kBatches =
      math::integer_divide_ceil(math::min(kItems, 2 * kSmallReduceItems), kWidth);
  launch_small_reduction<kWidth, kBatches>(ctx, rows, source, op, reporter,
                                           Static<typename Plan::Small>{});
}

// There is at least one row, and `problem` is one of Rows.
template <class Rows, RowOrder Order, class Policy, Source S, StreamingOperation Op, class Reporter,
          int K>
void stream_static_rows(Context& ctx, const ReduceProblem<K>& problem, const S& source,
                        const Op& op, const Reporter& reporter, const ReduceTuning& tuning) {
  using Plan = StaticReduction<S, Op, Rows, Order, Policy>;
  const long_index_t rows = problem.rows.RowCount();
  if constexpr (Plan::kIsSmall) {
    launch_static_small_reduction<Plan>(ctx, rows, source, op, reporter);
  } else {
    using Medium = Plan::template Large<Plan::kMedium>;
    using Many = Plan::template Large<Rows::kIsFixed ? Plan::kMedium : kManyElements>;
    constexpr bool kNeedsAlignment =
        Medium::kKernel == ReduceKernel::kColumns || Many::kKernel == ReduceKernel::kColumns;
    if constexpr (Medium::value.plan.splits.count > 1 || Many::value.plan.splits.count > 1 ||
                  (!Plan::kHasSmall && (kNeedsAlignment || !Rows::kIsFixed))) {
      // How rows are best split depends on the device.
      constexpr ReduceKernels kKernels =
          bit_of(Medium::kKernel) | bit_of(Many::kKernel) |
          (Plan::kHasSmall && !Rows::kIsFixed ? bit_of(ReduceKernel::kSmall) : 0);
      stream_rows<kKernels>(ctx, problem, source, op, reporter, tuning);
    } else {
      const long_index_t elements = rows * problem.rows.RowLength();
      if constexpr (kNeedsAlignment || !Rows::kIsFixed) {
        if (elements <= Plan::kSmall ||
            (kNeedsAlignment && source.Origin() % column_width(kVectorWidth<S>) != 0))
          return launch_static_small_reduction<Plan>(ctx, rows, source, op, reporter);
      }
      if (elements <= Plan::kMostMedium)
        return launch_reduction<Medium::kKernel>(ctx, problem, source, op, reporter,
                                                 Static<Medium>{});
      launch_reduction<Many::kKernel>(ctx, problem, source, op, reporter, Static<Many>{});
    }
  }
}

// Shape is a DynamicShape, or the StaticShape of the problem's tensors, which have these roles.
template <class Shape, class Roles, class ByOffset, RowOrder Order, class Policy, Source S,
          StreamingOperation Op, class Reporter, int K>
void stream_shaped_rows(Context& ctx, const ReduceProblem<K>& problem, const S& source,
                        const Op& op, const Reporter& reporter, const ReduceTuning& tuning) {
  if (problem.rows.RowCount() == 0) return;
  if constexpr (has_static_rows<Shape, Roles, ByOffset>()) {
    stream_static_rows<StaticRows<Shape, Roles, ByOffset, Order>, Order, Policy>(
        ctx, problem, source, op, reporter, tuning);
  } else {
    stream_rows(ctx, problem, source, op, reporter, tuning);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
