// Outputs that are summed over all rows.
#include "rows/operations.hpp"

namespace wavekit_test {
namespace {

struct Gradients {
  using State = float;

  WAVEKIT_DEVICE static float Empty() { return 0; }
  WAVEKIT_DEVICE static void Add(float& greatest, float x, float /*scale*/) { Merge(greatest, x); }
  WAVEKIT_DEVICE static void Merge(float& greatest, float other) {
    greatest = other > greatest ? other : greatest;
  }

  WAVEKIT_DEVICE static void Map(float greatest, float x, float scale, float& first, float& dx,
                                 float& second) {
    first = x * scale;
    dx = greatest - x;
    second = greatest;
  }
};

void check(wk::Context& ctx, const Trial& trial) {
  SCOPED_TRACE(::testing::Message() << trial);
  const Rows rows{trial.lengths, trial.axes};
  const Doubles xs = whole_numbers(product(trial.lengths), 1, 20);
  const Doubles scales = whole_numbers(std::ssize(rows.starts), 2, 3);
  const GuardedTensor<float> x{ctx, trial.At(), values_of<float>(xs)};
  const GuardedTensor<float> scale{ctx, {part_of(trial)}, values_of<float>(scales)};
  const GuardedTensor<float> dx{ctx, trial.At(trial.output)};
  const GuardedTensor<float> first{ctx, {part_of(trial, true)}},
      second{ctx, {part_of(trial, true)}};
  wk::transform_rows(ctx, Gradients{}, wk::inputs(x, wk::per_row(scale)),
                     wk::outputs(wk::column_sum(first), dx, wk::column_sum(second)),
                     {.axes = trial.axes});

  Doubles want_dx(xs.size()), want_first(rows.steps.size()), want_second(rows.steps.size());
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    double greatest = 0;
    for (const std::int64_t step : rows.steps)
      greatest = std::max(greatest, xs[rows.starts[row] + step]);
    for (std::size_t i = 0; i < rows.steps.size(); ++i) {
      const std::int64_t at = rows.starts[row] + rows.steps[i];
      want_dx[at] = greatest - xs[at];
      want_first[i] += xs[at] * scales[row];
      want_second[i] += greatest;
    }
  }
  EXPECT_EQ(dx.Get(), values_of<float>(want_dx));
  EXPECT_EQ(first.Get(), values_of<float>(want_first));
  EXPECT_EQ(second.Get(), values_of<float>(want_second));
}

TEST(ColumnSum, WorksInAnyLayout) {
  wk::Context ctx;
  for (const Trial& trial : assorted_layouts()) check(ctx, trial);
  check(ctx, {{0, 5}});
  check(ctx, {{5, 0}});
}

TEST(ColumnSum, ManyRowsGoInChunksThatShareScratchMemory) {
  const auto scratch_bytes = [](const Trial& trial) {
    wk::Context ctx{nullptr, {.limits = {.multiprocessors = 1}}};
    check(ctx, trial);
    return ctx.ScratchBytes();
  };
  for (Trial trial : {Trial{{351, 197}, {1}, {{}, 1}}, Trial{{2, 40001}},
                      Trial{{3, 50, 512}, {2}, {{26000, 512, 1}}}, Trial{{21, 60, 52}, {1}}}) {
    const auto for_fewer_rows = scratch_bytes(trial);
    trial.lengths[0] *= 2;
    EXPECT_EQ(scratch_bytes(trial), for_fewer_rows);
  }
}

}  // namespace
}  // namespace wavekit_test
