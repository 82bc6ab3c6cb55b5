// Softmax, its gradient, cross-entropy and a user's operation, planned at compile time.
#include "ops/softmax/reference.hpp"
#include "rows/operations.hpp"
#include "static/support.hpp"

namespace wavekit_test {
namespace {

using Policy = SoonLarge<wk::SoftmaxPolicy>;

// Returns how many kernels that took.
template <class T, class Lengths, int... Axes>
std::size_t check_softmax() {
  KernelLog log;
  on_each_kind_of_device([&](wk::Context& ctx) {
    for (const Extents& lengths : shapes_of(Lengths{})) {
      for (Trial trial :
           {Trial{lengths},
            Trial{.lengths = lengths, .input = {{}, 1}, .log = true, .in_place = true},
            Trial{.lengths = lengths, .output = Spot{{}, 3}},
            Trial{.lengths = lengths, .scale = -0.5, .beta = 2},
            Trial{.lengths = lengths, .scale = 3e38}}) {
        if (ctx.Device().multiprocessors == 5 && trial.input.misalignment + trial.scale != 1)
          continue;
        trial.axes = {Axes...};
        const std::vector<T> values = random_values<T>(product(lengths), 1, -8, 8);
        const GuardedTensor<T> x{ctx, trial.At(), values};
        GuardedTensor<T> separate{ctx, trial.At(trial.output)};
        if (trial.beta != 0) separate.Set(random_values<T>(values.size(), 2, 0, 1));
        const GuardedTensor<T>& y = trial.in_place ? x : separate;
        std::vector<Expected> expected = expected_softmax(trial, widen_all(values));
        blend(expected, widen_all(y.Get()), trial.beta);
        log.Run(ctx, [&] {
          const wk::SoftmaxOptions options{.scale = trial.scale, .beta = trial.beta};
          if (trial.log)
            return wk::log_softmax<Policy>(ctx, static_view(x, Lengths{}),
                                           static_view(y, Lengths{}), Sequence<Axes...>{}, options);
          wk::softmax<Policy>(ctx, static_view(x, Lengths{}), static_view(y, Lengths{}),
                              Sequence<Axes...>{}, options);
        });
        EXPECT_TRUE(matches(y.Get(), expected)) << trial;
      }
    }
  });
  return log.Count();
}

TEST(StaticSoftmax, ContiguousRows) {
  EXPECT_EQ((check_softmax<float, Sequence<kAny, 8>, 1>()), 3U);
  EXPECT_LE((check_softmax<wk::half_t, Sequence<kAny, 13>, -1>()), 3U);
  EXPECT_LE((check_softmax<wk::bhalf_t, Sequence<kAny, 3, 2051>, 2>()), 3U);
  EXPECT_LE((check_softmax<float, Sequence<kAny, 16384>, 1>()), 3U);
  EXPECT_EQ((check_softmax<double, Sequence<5, 7>, 0, 1>()), 1U);
}

TEST(StaticSoftmax, OuterAxes) {
  EXPECT_LE((check_softmax<float, Sequence<kAny, 21, 64>, 1>()), 3U);
  EXPECT_LE((check_softmax<wk::half_t, Sequence<kAny, 150, 67>, 1>()), 3U);
  EXPECT_LE((check_softmax<float, Sequence<kAny, 3, 1301>, 1>()), 3U);
  EXPECT_LE((check_softmax<float, Sequence<9, 3, 96>, 0, 2>()), 3U);
}

TEST(StaticSoftmax, RowsThatNoBlockHoldsArePlannedAtRunTime) {
  EXPECT_LE((check_softmax<float, Sequence<1, 40000>, 1>()), 3U);
}

TEST(StaticSoftmax, GradientAndCrossEntropy) {
  wk::Context ctx;
  constexpr Sequence<kAny, 77> kLengths;
  for (const Extents& lengths : shapes_of(kLengths)) {
    Trial trial{.lengths = lengths, .smoothing = 0.25};
    const auto values = random_values<float>(product(lengths), 1, 0, 1),
               incoming = random_values<float>(product(lengths), 2, -1, 1);
    const GuardedTensor<float> y{ctx, trial.At(), values}, dy{ctx, trial.At(), incoming},
        dx{ctx, trial.At()};
    wk::softmax_backward<Policy>(ctx, static_view(y, kLengths), static_view(dy, kLengths),
                                 static_view(dx, kLengths));
    EXPECT_TRUE(matches(dx.Get(), expected_gradient(trial, widen_all(values), widen_all(incoming))))
        << trial;

    const Extents classes = random_values<std::int64_t>(lengths[0], 3, 0, 76);
    const GuardedTensor<std::int64_t> labels{ctx, {{lengths[0]}}, classes};
    const GuardedTensor<float> loss{ctx, {{lengths[0]}}};
    wk::cross_entropy<Policy>(ctx, static_view(y, kLengths), static_view(labels, Sequence<kAny>{}),
                              static_view(loss, Sequence<kAny>{}), static_view(dx, kLengths),
                              Sequence<1>{}, {.label_smoothing = 0.25});
    const ExpectedCrossEntropy expected{trial, widen_all(values), classes};
    EXPECT_TRUE(matches(loss.Get(), expected.losses)) << trial;
    EXPECT_TRUE(matches(dx.Get(), expected.gradients)) << trial;
  }
}

TEST(StaticRows, AUsersOperation) {
  wk::Context ctx;
  constexpr Sequence<kAny, 96> kLengths;
  constexpr Sequence<kAny> kRows;
  KernelLog log;
  for (const Extents& lengths : shapes_of(kLengths)) {
    check_everything(
        ctx, {lengths},
        [&](auto& x, auto& weight, auto& bias, auto& other, auto& y, auto& sums, auto& z,
            auto& wheres) {
          log.Run(ctx, [&] {
            wk::transform_rows<Policy>(
                ctx, Everything{},
                wk::inputs(static_view(x, kLengths),
                           wk::per_column(static_view(weight, Sequence<96>{})),
                           wk::per_row(static_view(bias, kRows)), wk::position,
                           static_view(other, kLengths)),
                wk::outputs(static_view(y, kLengths), wk::per_row(static_view(sums, kRows)),
                            static_view(z, kLengths), wk::per_row(static_view(wheres, kRows))));
          });
        });
  }
  EXPECT_EQ(log.Count(), 2U);
}

TEST(StaticSoftmax, MistakesStillThrow) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{4, 6}}}, y{ctx, {{6, 4}}};
  const auto input = static_view(x, Sequence<4, 6>{});
  EXPECT_EQ(error_of([&] { wk::softmax(ctx, input, input, Sequence<1>{}, {.axes = {0}}); }),
            "softmax: axes is given both as a Sequence and as an option");
  EXPECT_EQ(error_of([&] { wk::softmax(ctx, input, static_view(y, Sequence<6, 4>{})); }),
            "softmax: y has lengths {6, 4}, but x has {4, 6}");
  EXPECT_TRUE(x.IsUntouched() && y.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
