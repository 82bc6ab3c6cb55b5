// reduce_rows, and states that are large or don't merge the same both ways.
#include <cmath>

#include "rows/operations.hpp"
#include "support/test_context.hpp"

namespace wavekit_test {
namespace {

struct CountAndSum {
  struct State {
    int positive;
    int sum;
  };

  WAVEKIT_DEVICE static State Empty() { return {0, 0}; }
  WAVEKIT_DEVICE static std::int8_t Neutral() { return 0; }
  WAVEKIT_DEVICE static void Add(State& state, std::int8_t x) { Merge(state, {x > 0 ? 1 : 0, x}); }
  WAVEKIT_DEVICE static void Merge(State& state, State other) {
    state = {state.positive + other.positive, state.sum + other.sum};
  }

  WAVEKIT_DEVICE static void Report(State row, int& positive, float& sum) {
    positive = row.positive;
    sum = static_cast<float>(row.sum);
  }
};

// The largest state there may be.
struct Histogram {
  using State = wk::Array<int, wk::kMaxRowStateBytes / 4>;

  WAVEKIT_DEVICE static State Empty() { return {}; }
  WAVEKIT_DEVICE static void Add(State& counts, std::int8_t x) { ++counts[x + 64]; }

  WAVEKIT_DEVICE static void Merge(State& counts, const State& other) {
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < State::Size(); ++i) counts[i] += other[i];
  }

  WAVEKIT_DEVICE static void Report(const State& counts, int& positive, float& sum) {
    WAVEKIT_NO_UNROLL
    for (int i = 0; i < State::Size(); ++i) {
      positive += i > 64 ? counts[i] : 0;
      sum += static_cast<float>((i - 64) * counts[i]);
    }
  }
};

template <class Op, class Policy = wk::RowPolicy>
void check(wk::Context& ctx, const Trial& trial) {
  SCOPED_TRACE(::testing::Message() << trial);
  const Doubles xs = whole_numbers(product(trial.lengths), 1, 60);
  const GuardedTensor<std::int8_t> x{ctx, trial.At(), values_of<std::int8_t>(xs)};
  const GuardedTensor<int> positives{ctx, {part_of(trial)}};
  const GuardedTensor<float> sums{ctx, {part_of(trial)}};
  wk::reduce_rows<Policy>(ctx, Op{}, wk::inputs(x),
                          wk::outputs(wk::per_row(positives), wk::per_row(sums)),
                          {.axes = trial.axes});
  const Rows rows{trial.lengths, trial.axes};
  std::vector<int> want_positives(rows.starts.size());
  std::vector<float> want_sums(rows.starts.size());
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    for (const std::int64_t step : rows.steps) {
      want_positives[row] += xs[rows.starts[row] + step] > 0 ? 1 : 0;
      want_sums[row] += static_cast<float>(xs[rows.starts[row] + step]);
    }
  }
  EXPECT_EQ(positives.Get(), want_positives);
  EXPECT_EQ(sums.Get(), want_sums);
}

TEST(ReduceRows, AnOperationWithANeutralElementStreams) {
  wk::Context ctx{nullptr, {.limits = {.multiprocessors = 1}}};
  for (const Trial& trial : assorted_layouts()) check<CountAndSum>(ctx, trial);
  check<CountAndSum>(ctx, {{3, 0}});
  const GuardedTensor<std::int8_t> x{ctx, {{9, 8000}}};
  const GuardedTensor<int> positives{ctx, {{9}}};
  const GuardedTensor<float> sums{ctx, {{9}}};
  const wk::CallPlan plan = ctx.DryRun([&] {
    wk::reduce_rows(ctx, CountAndSum{}, wk::inputs(x),
                    wk::outputs(wk::per_row(positives), wk::per_row(sums)));
  });
  EXPECT_EQ(plan.launches.at(0).kernel, "ReduceRowsKernel");
}

TEST(ReduceRows, TheLargestStateFitsEveryKernel) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const Trial& trial :
         {Trial{{3, 70}}, Trial{{3, 64}}, Trial{{2, 20011}}, Trial{{150, 40}, {0}},
          Trial{{3, 2, 64}, {0, 2}}, Trial{{3000, 3}, {0}}}) {
      check<Histogram>(ctx, trial);
      check<Histogram, NeverSmallPolicy>(ctx, trial);
    }
  });
}

// Welford's merge rounds differently with its arguments swapped.
struct MeanEverywhere {
  using State = wk::WelfordState<float>;

  WAVEKIT_DEVICE static State Empty() { return {}; }
  WAVEKIT_DEVICE static void Add(State& state, float x) { state.Include(x); }
  WAVEKIT_DEVICE static void Merge(State& state, State other) { state.Merge(other); }
  WAVEKIT_DEVICE static void Report(State row, float& mean) { mean = row.mean; }
  WAVEKIT_DEVICE static void Map(State row, float /*x*/, float& y) { y = row.mean; }
};

template <class Policy>
void check_means(wk::Context& ctx, const Trial& trial) {
  const std::vector<float> xs = random_values<float>(product(trial.lengths), 5, -1, 1);
  const GuardedTensor<float> x{ctx, trial.At(), xs};
  const GuardedTensor<float> y{ctx, trial.At(trial.output)};
  const GuardedTensor<float> mean{ctx, {part_of(trial)}};
  wk::transform_rows<Policy>(ctx, MeanEverywhere{}, wk::inputs(x),
                             wk::outputs(y, wk::per_row(mean)), {.axes = trial.axes});
  const Rows rows{trial.lengths, trial.axes};
  const std::vector<float> ys = y.Get(), means = mean.Get();
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    long double sum = 0;
    for (const std::int64_t step : rows.steps) {
      sum += xs[rows.starts[row] + step];
      ASSERT_EQ(ys[rows.starts[row] + step], means[row]) << trial;
    }
    ASSERT_NEAR(means[row], static_cast<double>(sum / rows.steps.size()), 1e-6) << trial;
  }
}

TEST(TransformRows, EveryElementOfARowSeesTheSameState) {
  wk::Context ctx;
  for (const Trial& trial : assorted_layouts()) {
    check_means<wk::RowPolicy>(ctx, trial);
    check_means<CrampedPolicy>(ctx, trial);
  }
}

}  // namespace
}  // namespace wavekit_test
