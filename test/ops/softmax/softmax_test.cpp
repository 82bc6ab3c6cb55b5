#include "ops/softmax/reference.hpp"
#include "support/guarded_tensor.hpp"
#include "support/test_context.hpp"
#include "wavekit/runtime/graph.hpp"

namespace wavekit_test {
namespace {

using Floats = Forward<float>;

// The options take turns, so that each kernel meets each of them.
void check_layouts(Checker check, bool one_axis = false) {
  int turn = 0;
  on_each_kind_of_device([&](wk::Context& ctx) {
    for (Trial trial : assorted_layouts()) {
      if (one_axis && trial.axes.size() != 1) continue;
      for (const auto& tuning : kEachTuning) {
        trial.tuning = tuning;
        Random random{static_cast<std::uint64_t>(++turn)};
        trial.log = random.Between(0, 1) == 0;
        trial.in_place = random.Between(0, 3) == 0;
        trial.loss_only = random.Between(0, 3) == 0;
        trial.scale = random.Between(0, 2) == 0 ? -0.3 : 1;
        trial.alpha = random.Between(0, 2) == 0 ? 1.5 : 1;
        trial.beta = random.Between(0, 2) == 0 ? -0.75 : 0;
        trial.smoothing = random.Between(0, 1) == 0 ? 0.1 : 0;
        EXPECT_TRUE(check(ctx, trial));
      }
    }
  });
}

TEST(Softmax, FloatLayouts) { check_layouts(Floats::Check); }
TEST(Softmax, BfloatLayouts) { check_layouts(Forward<wk::bhalf_t>::Check); }
TEST(Softmax, DoubleLayouts) { check_layouts(Forward<double>::Check); }
TEST(Softmax, MixedTypeLayouts) { check_layouts(Forward<wk::f8_t, wk::half_t>::Check); }
TEST(SoftmaxBackward, Layouts) { check_layouts(Backward<float>::Check); }
TEST(CrossEntropy, Layouts) { check_layouts(CrossEntropy<float>::Check, true); }

TEST(Softmax, EveryLength) {
  constexpr std::int64_t kLongest = 4100;
  wk::Context ctx;
  const std::vector<float> values = random_values<float>(2 * kLongest, 1, -10, 10);
  std::vector<double> weights(values.begin(), values.end());
  for (double& weight : weights) weight = std::exp(weight);
  const GuardedTensor<float> x{ctx, {{2 * kLongest}}, values};
  wk::DeviceTensor<float, 1> y{ctx, {2 * kLongest + 1}};
  for (std::int64_t length = 1; length <= kLongest; ++length) {
    wk::platform::fill_bytes(ctx.Stream(), y.Data(), 0xFF, y.Size() * sizeof(float));
    const Extents lengths{2, length};
    Floats::Call(ctx, wk::make_tensor_view(x.Data(), lengths),
                 wk::make_tensor_view(y.Data(), lengths), {}, false, kCramped);
    const std::vector<float> results = y.ToVector();
    int wrong = std::isnan(results[2 * length]) ? 0 : 1;
    for (const std::int64_t start : {std::int64_t{0}, length}) {
      double sum = 0;
      for (std::int64_t i = start; i < start + length; ++i) sum += weights[i];
      for (std::int64_t i = start; i < start + length; ++i) {
        wrong += std::abs(results[i] * sum - weights[i]) <= 4e-6 * weights[i] ? 0 : 1;
      }
    }
    ASSERT_EQ(wrong, 0) << "length " << length;
  }
}

// The default plans change at powers of two.
TEST(Softmax, LengthsAroundPlanBoundaries) {
  wk::Context ctx{nullptr, {.limits = {.multiprocessors = 1}}};
  for (std::int64_t boundary = 2; boundary <= 32768; boundary *= 2) {
    for (const std::int64_t length : {boundary - 1, boundary, boundary + 1}) {
      EXPECT_TRUE(Forward<wk::bhalf_t>::Check(ctx, {{1 + 4096 / boundary, length}}));
      if (boundary > 1024) continue;
      EXPECT_TRUE(Floats::Check(ctx, {{length, 68}, {0}}));
    }
  }
}

TEST(Softmax, InfinitiesAndNanStayInTheirRows) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (Trial trial :
         std::vector<Trial>{{{8, 8}}, {{8, 77}}, {{8, 2051}}, {{600, 8}, {0}, {{12, 1}}}}) {
      const Rows rows{trial.lengths, trial.axes};
      const auto set = [&](int row, std::size_t from, std::size_t count, double value) {
        for (std::size_t i = from; i < from + count; ++i)
          trial.values[rows.starts[row] + rows.steps[i]] = value;
      };
      const std::size_t length = rows.steps.size();
      trial.values = random_values<double>(product(trial.lengths), 5, -3, 3);
      set(0, 0, length, -kInf);
      set(1, 0, length - 1, -kInf);
      set(2, length / 2, 1, kInf);
      set(4, 0, length, -kInf);
      set(4, length - 1, 1, kNan);
      set(5, 0, length, wk::NumericLimits<float>::Lowest());
      set(6, 1, length / 2, wk::NumericLimits<float>::Lowest());
      trial.tuning = kCramped;
      EXPECT_TRUE(Floats::Check(ctx, trial));
      trial.labels = {0, 0, 0, 1, kIgnored, 2, 0, 3};
      EXPECT_TRUE(CrossEntropy<float>::Check(ctx, trial));
      trial.log = true;
      EXPECT_TRUE(Floats::Check(ctx, trial));
    }
  });
}

TEST(Softmax, AllMaskedButTheLast) {
  Trial trial{{131072}};
  trial.values.assign(131072, -kInf);
  trial.values.back() = -5;
  on_each_kind_of_device([&](wk::Context& ctx) { EXPECT_TRUE(Floats::Check(ctx, trial)); });
}

TEST(Softmax, ManySplitsAreMergedByASecondKernel) {
  wk::Context ctx;
  engine::Tuning tuning = kCramped;
  tuning.largest_cluster_size = 1;
  EXPECT_TRUE(Floats::Check(ctx, {.lengths = {280001}, .tuning = tuning}));
  EXPECT_TRUE(
      CrossEntropy<float>::Check(ctx, {.lengths = {2500, 72}, .axes = {0}, .tuning = tuning}));
}

TEST(Softmax, ScalesLoseNoAccuracyOnLargeInputs) {
  wk::Context ctx;
  Trial trial{{3, 400}};
  trial.values = random_values<double>(1200, 6, 10000, 10020);
  for (const double scale : {0.7, -0.9, 0.0, 1e-3}) {
    trial.scale = scale;
    EXPECT_TRUE(Floats::Check(ctx, trial));
  }
  EXPECT_TRUE(Floats::Check(ctx, {.lengths = {3}, .scale = 1e-38, .values = {-3e38, 3e38, -kInf}}));
  EXPECT_TRUE(Floats::Check(ctx, {.lengths = {3}, .scale = 1e300, .values = {1, 2, -kInf}}));
}

// Each small term alone would vanish when added to the large one.
TEST(Softmax, SmallTermsAddUp) {
  wk::Context ctx{nullptr, {.limits = {.multiprocessors = 1}}};
  for (Trial trial : std::vector<Trial>{
           {{256, 128}}, {{40, 127}}, {{128, 67}, {0}}, {{500, 301}, {0}}, {{1, 30000}}}) {
    trial.values.assign(product(trial.lengths), -16.7);
    trial.values[0] = 0;
    EXPECT_TRUE(Floats::Check(ctx, trial));
  }
}

TEST(Softmax, InputsMayRepeatElements) {
  wk::Context ctx;
  EXPECT_TRUE(Floats::Check(ctx, {{5, 12}, {1}, {{0, 1}}, Spot{}}));
  EXPECT_TRUE(Floats::Check(ctx, {{5, 12}, {1}, {{1, 0}}, Spot{}}));
  EXPECT_TRUE(Backward<float>::Check(ctx, {{5, 16}, {1}, {}, {}, Spot{{0, 0}}}));
}

TEST(SoftmaxBackward, OneOperandMisaligned) {
  wk::Context ctx;
  EXPECT_TRUE(Backward<float>::Check(ctx, {{3, 1999}, {1}, {}, {}, Spot{{}, 1}}));
  EXPECT_TRUE(Backward<float>::Check(ctx, {{2, 4000}, {1}, {}, {}, Spot{{}, 1}}));
}

TEST(Softmax, EmptyTensorsSucceed) {
  wk::Context ctx;
  EXPECT_TRUE(Floats::Check(ctx, {{0, 5}}));
  EXPECT_TRUE(Floats::Check(ctx, {{5, 0}}));
  EXPECT_TRUE(Backward<float>::Check(ctx, {.lengths = {0, 2}, .log = true}));
  EXPECT_TRUE(CrossEntropy<float>::Check(ctx, {{0, 5}}));
  EXPECT_TRUE(CrossEntropy<float>::Check(ctx, {.lengths = {2, 0}, .labels = {0, kIgnored}}));
}

TEST(CrossEntropy, ExtremeLabelsAndSmoothing) {
  wk::Context ctx;
  const Extents labels{INT64_MAX, INT64_MIN, std::int64_t{1} << 32, 2};
  EXPECT_TRUE(CrossEntropy<float>::Check(ctx, {.lengths = {4, 12}, .labels = labels}));
  EXPECT_TRUE(CrossEntropy<float>::Check(ctx, {.lengths = {9, 12}, .smoothing = 1}));
  for (const double smoothing : {0.0, 0.5, 1.0}) {
    EXPECT_TRUE(CrossEntropy<float>::Check(ctx, {.lengths = {2, 2},
                                                 .smoothing = smoothing,
                                                 .values = {-kInf, 1, -kInf, 1},
                                                 .labels = {0, 1}}));
  }
}

TEST(CrossEntropy, WideTilesFitInSharedMemory) {
  wk::Context ctx{nullptr, {.limits = {.shared_bytes_per_block = 65536}}};
  engine::Tuning tuning = kNeverSmall;
  tuning.block_size = 256;
  tuning.column_bytes = 4096;
  for (const Extents& lengths : {Extents{16, 2048}, Extents{120, 1025}}) {
    EXPECT_TRUE(
        CrossEntropy<float>::Check(ctx, {.lengths = lengths, .axes = {0}, .tuning = tuning}));
  }
}

TEST(Softmax, GraphsAndStaleScratchGiveTheSameBits) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const GuardedTensor<float> x{ctx, {{30001}}, random_values<float>(30001, 7, -9, 9)};
  GuardedTensor<float> y{ctx, {{30001}}};
  const auto call = [&] { Floats::Call(ctx, x.View(), y.View(), {}, false, kCramped); };
  call();
  const std::vector<float> first = y.Get();
  ASSERT_GT(ctx.ScratchBytes(), 0U);
  wk::platform::fill_bytes(stream.Get(), ctx.BorrowScratch(1).At<char>(), 0xFF, ctx.ScratchBytes());
  const wk::Graph graph{ctx, call};
  ctx.ReserveScratch(8 * ctx.ScratchBytes());
  y.Set(std::vector<float>(y.Size()));
  graph.Launch();
  EXPECT_TRUE(same_bits(y.Get(), first));
}

// Each call reads what the one before it wrote, with nothing between them.
TEST(Softmax, CallsWaitForTheirPredecessors) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const auto chain = [&](bool waiting) {
    const GuardedTensor<float> x{ctx, {{131, 197}}, random_values<float>(131 * 197, 8, -9, 9)};
    for (const wk::Axes& axes : {wk::Axes{0, 1}, wk::Axes{1}, wk::Axes{0}, wk::Axes{0, 1}}) {
      Floats::Call(ctx, x.View(), x.View(), {.axes = axes, .scale = 2}, true, kCramped);
      if (waiting) ctx.Synchronize();
    }
    return x.Get();
  };
  EXPECT_TRUE(same_bits(chain(false), chain(true)));
}

TEST(Softmax, BadArgumentsAreRefusedWithNothingWritten) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{3, 5}}};
  const GuardedTensor<float> y{ctx, {{3, 5}}};
  const auto view = [](float* data, const Extents& lengths, const Extents& strides = {5, 1}) {
    return wk::make_tensor_view(data, lengths, strides);
  };
  const auto refusal = [&](View<float> input, View<float> output, const wk::Axes& axes = {-1}) {
    return error_of([&] { Floats::Call(ctx, input, output, {.axes = axes}); });
  };
  EXPECT_EQ(refusal(x.View(), view(y.Data(), {3, 4})),
            "softmax: y has lengths {3, 4}, but x has {3, 5}");
  EXPECT_EQ(refusal(x.View(), y.View(), {2}),
            "softmax: axes has 2, but a tensor of rank 2 has axes -2 to 1");
  EXPECT_EQ(refusal(x.View(), y.View(), {1, -1}), "softmax: axes has axis 1 twice");
  EXPECT_TRUE(refusal(view(nullptr, {3, 5}), y.View()).starts_with("softmax: x is a null pointer"));
  EXPECT_TRUE(refusal(x.View(), view(y.Data(), {3, 5}, {0, 1}))
                  .starts_with("softmax: y may overlap itself"));
  EXPECT_TRUE(refusal(view(y.Data() + 1, {2, 5}), view(y.Data(), {2, 5}))
                  .starts_with("softmax: y may overlap x"));
  EXPECT_TRUE(y.IsUntouched());

  const GuardedTensor<float> wide{ctx, {{3, 5}}};
  const GuardedTensor<float> tall{ctx, {{5, 3}}};
  EXPECT_EQ(error_of([&] {
              Backward<float>::Call(ctx, wide.View(), tall.View(), wide.View(), {}, true);
            }),
            "log_softmax_backward: dy has lengths {5, 3}, but y has {3, 5}");
}

TEST(CrossEntropy, BadArgumentsAreRefusedWithNothingWritten) {
  wk::Context ctx;
  const GuardedTensor<float> logits{ctx, {{3, 5}}};
  const GuardedTensor<float> other{ctx, {{3, 5}}};
  const GuardedTensor<std::int64_t> labels{ctx, {{3}}};
  const GuardedTensor<float> loss{ctx, {{3, 1}}};
  const auto refusal = [&](View<float> losses, const wk::CrossEntropyOptions& options = {}) {
    return error_of([&] {
      CrossEntropy<float>::Call(ctx, logits.View(), labels.View(), losses, other.View(), options);
    });
  };
  EXPECT_EQ(refusal(loss.View(), {.axis = 0}),
            "cross_entropy: labels has lengths {3}, but one element for each row of logits {3, 5} "
            "gives {5} or {1, 5}");
  EXPECT_TRUE(refusal(logits.View()).starts_with("cross_entropy: loss has lengths {3, 5}"));
  EXPECT_TRUE(refusal(loss.View(), {.label_smoothing = 1.5})
                  .starts_with("cross_entropy: label_smoothing = 1.5"));
  EXPECT_TRUE(refusal(wk::make_tensor_view(logits.Data(), Extents{3}))
                  .starts_with("cross_entropy: loss may overlap logits"));
  EXPECT_TRUE(refusal(wk::make_tensor_view(other.Data(), Extents{3}))
                  .starts_with("cross_entropy: dlogits may overlap loss"));
  EXPECT_TRUE(loss.IsUntouched() && other.IsUntouched());
  EXPECT_EQ(refusal(loss.View()), "no error");
  ctx.Synchronize();
}

}  // namespace
}  // namespace wavekit_test
