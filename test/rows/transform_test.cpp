// transform_rows with every kind of tensor, in every kernel.
#include <set>

#include "rows/operations.hpp"
#include "support/test_context.hpp"

namespace wavekit_test {
namespace {

template <class Policy>
void check(wk::Context& ctx, const Trial& trial, std::set<const void*>* kernels = nullptr) {
  check_everything(
      ctx, trial,
      [&](auto& x, auto& weight, auto& bias, auto& other, auto& y, auto& sums, auto& z,
          auto& wheres) {
        const auto call = [&] {
          wk::transform_rows<Policy>(
              ctx, Everything{},
              wk::inputs(x, wk::per_column(weight), wk::per_row(bias), wk::position, other),
              wk::outputs(y, wk::per_row(sums), z, wk::per_row(wheres)), {.axes = trial.axes});
        };
        call();
        for (const wk::PlannedLaunch& launch : ctx.DryRun(call).launches) {
          if (kernels != nullptr) kernels->insert(launch.entry);
        }
      });
}

TEST(TransformRows, EveryKindOfTensorWorksInEveryKernel) {
  std::set<const void*> kernels;
  int turn = 0;
  on_each_kind_of_device([&](wk::Context& ctx) {
    for (Trial trial : assorted_layouts()) {
      trial.in_place = ++turn % 4 == 0;
      check<wk::RowPolicy>(ctx, trial, &kernels);
      check<NeverSmallPolicy>(ctx, trial, &kernels);
      check<CrampedPolicy>(ctx, trial, &kernels);
    }
  });
  // The small one, six in registers, the staged one, and the merge.
  EXPECT_EQ(kernels.size(), 9U);
}

TEST(TransformRows, PerColumnInputsMayHaveAnyStrides) {
  wk::Context ctx;
  for (const Extents& lengths : {Extents{9, 64}, Extents{70, 77}, Extents{3, 2001}}) {
    for (const std::int64_t stride : {-1, 2}) {
      check<NeverSmallPolicy>(ctx, {.lengths = lengths, .gradient = Spot{{stride}}});
    }
  }
  check<NeverSmallPolicy>(ctx, {.lengths = {4, 3, 64}, .axes = {0, 2}, .gradient = Spot{{1, 4}}});
}

TEST(TransformRows, EmptyRowsAreStillReported) {
  wk::Context ctx;
  for (const Extents& lengths : {Extents{5, 0}, Extents{0, 5}}) {
    check<wk::RowPolicy>(ctx, {lengths});
    check<NeverSmallPolicy>(ctx, {lengths});
  }
}

TEST(TransformRows, BadArgumentsAreNamedAndNothingIsWritten) {
  wk::Context ctx;
  const GuardedTensor<wk::half_t> x{ctx, {{4, 6}}}, y{ctx, {{4, 6}}}, turned{ctx, {{6, 4}}};
  const GuardedTensor<float> other{ctx, {{4, 6}}}, sums{ctx, {{4}}}, six{ctx, {{6}}};
  const GuardedTensor<wk::bhalf_t> weight{ctx, {{1, 6}}}, four{ctx, {{4}}};
  const GuardedTensor<int> bias{ctx, {{4, 1}}};
  const GuardedTensor<std::int16_t> z{ctx, {{4, 6}}};
  const GuardedTensor<std::int64_t> wheres{ctx, {{4}}};
  const auto error = [&](const auto& columns, const auto& result, const auto& per_row,
                         const wk::Axes& axes = {1}) {
    return error_of([&] {
      wk::transform_rows(
          ctx, Everything{},
          wk::inputs(x, wk::per_column(columns), wk::per_row(bias), wk::position, other),
          wk::outputs(result, wk::per_row(per_row), z, wk::per_row(wheres)), {.axes = axes});
    });
  };
  EXPECT_EQ(error(four, y, sums),
            "transform_rows: input 1 has lengths {4}, but one element for each column of input 0 "
            "{4, 6} gives {6} or {1, 6}");
  EXPECT_EQ(error(weight, y, six),
            "transform_rows: output 1 has lengths {6}, but one element for each row of input 0 {4, "
            "6} gives {4} or {4, 1}");
  EXPECT_EQ(error(weight, turned, sums),
            "transform_rows: output 0 has lengths {6, 4}, but input 0 has {4, 6}");
  EXPECT_TRUE(error(weight, y, sums, {2}).starts_with("transform_rows: axes has 2"));
  EXPECT_TRUE(error(weight, y, wk::make_tensor_view(other.Data(), Extents{4}))
                  .starts_with("transform_rows: output 1 may overlap input 4"));
  EXPECT_TRUE(y.IsUntouched() && z.IsUntouched() && sums.IsUntouched() && wheres.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
