// Transformed views, descriptors and static lengths.
#include "ops/softmax/reference.hpp"
#include "support/guarded_tensor.hpp"
#include "support/test_context.hpp"

namespace wavekit_test {
namespace {

struct DequantizeAndMask {
  WAVEKIT_DEVICE void operator()(float& y, std::int8_t x, const wk::MultiIndex<2>& index) const {
    const bool masked = (index[0] + 2 * index[1]) % 5 == 3;
    y = masked ? wk::NumericLimits<float>::NegativeInfinity() : 0.0625F * static_cast<float>(x);
  }
};

struct TripleAndNegateSome {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<2>& index) const {
    y = (index[0] + index[1]) % 3 == 1 ? -3 * x : 3 * x;
  }
};

void check_transforms(wk::Context& ctx, Trial trial) {
  const std::int64_t rows = trial.lengths[0];
  const std::int64_t columns = trial.lengths[1];
  const auto bytes = random_values<std::int8_t>(rows * columns, 1, -127, 127);
  const GuardedTensor<std::int8_t> x{ctx, trial.At(), bytes};
  const GuardedTensor<wk::half_t> y{ctx, trial.At(trial.output)};
  const auto ranked =
      wk::make_tensor_view(x.Data(), {rows, columns}, {x.Strides()[0], x.Strides()[1]});
  wk::softmax<CrampedPolicy>(
      ctx, wk::transform_input(ranked, DequantizeAndMask{}),
      wk::transform_output(
          wk::make_tensor_view(y.Data(), {rows, columns}, {y.Strides()[0], y.Strides()[1]}),
          TripleAndNegateSome{}),
      {.axes = trial.axes, .scale = 0.5});
  Wide values;
  for (std::int64_t i = 0; i < rows * columns; ++i) {
    values.push_back((i / columns + 2 * (i % columns)) % 5 == 3 ? -kInf : bytes[i] / 16.0);
  }
  trial.scale = 0.5;
  trial.alpha = 3;
  std::vector<Expected> expected = expected_softmax(trial, values);
  for (std::int64_t i = 0; i < rows * columns; ++i) {
    if ((i / columns + i % columns) % 3 == 1) expected[i].value *= -1;
  }
  EXPECT_TRUE(matches(y.Get(), expected)) << trial;
}

TEST(SoftmaxViews, TransformsRunInEveryKernel) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const Trial& trial : assorted_layouts()) {
      if (trial.lengths.size() == 2) check_transforms(ctx, trial);
    }
  });
}

TEST(SoftmaxViews, IndicesAreRightInSlicesAndOverSeveralAxes) {
  wk::Context ctx;
  for (const Trial& trial : std::vector<Trial>{{{5, 400}, {1}, {{416, 1}}},
                                               {{5, 400}, {1}, {{401, 1}}},
                                               {{50, 43}, {0, 1}, {{43, 1}}}}) {
    check_transforms(ctx, trial);
  }
}

// Notes any element that isn't one of the input's, which are all under -1.
struct HalveAndWatch {
  WAVEKIT_DEVICE void operator()(float& y, float x) const {
    if (!(x < -1)) wk::atomic_add(strays, 1);
    y = x / 2;
  }

  int* strays;
};

struct Tripled {
  WAVEKIT_DEVICE void operator()(float& y, float x) const { y = 3 * x; }
};

TEST(SoftmaxViews, ValueTransformsSeeNoGapsAndNoResults) {
  wk::Context ctx;
  const GuardedTensor<int> strays{ctx, {{1}}, {0}};
  for (Trial trial : assorted_layouts()) {
    const auto values = random_values<wk::bhalf_t>(product(trial.lengths), 7, -20, -2);
    Wide halved = widen_all(values);
    for (auto& value : halved) value /= 2;
    trial.alpha = 3;
    const std::vector<Expected> expected = expected_softmax(trial, halved);
    const GuardedTensor<wk::bhalf_t> x{ctx, trial.At(), values};
    const GuardedTensor<wk::bhalf_t> separate{ctx, trial.At(trial.output)};
    for (const auto* y : {&separate, &x}) {
      wk::softmax<CrampedPolicy>(ctx, wk::transform_input(x.View(), HalveAndWatch{strays.Data()}),
                                 wk::transform_output(y->View(), Tripled{}), {.axes = trial.axes});
      EXPECT_TRUE(matches(y->Get(), expected)) << trial;
      ASSERT_EQ(strays.Get()[0], 0) << trial;
    }
  }
}

// The input has more elements than its span has places, and the output has no gaps.
TEST(SoftmaxViews, ValueTransformsSeeNoGapsOfARepeatedInput) {
  wk::Context ctx;
  const Trial trial{.lengths = {2, 400, 72},
                    .axes = {1},
                    .input = {{0, 144, 1}, 1},
                    .output = Spot{{72, 144, 1}, 1},
                    .alpha = 3};
  const GuardedTensor<int> strays{ctx, {{1}}, {0}};
  const GuardedTensor<wk::bhalf_t> x{
      ctx, trial.At(), random_values<wk::bhalf_t>(product(trial.lengths), 8, -20, -2)};
  const GuardedTensor<wk::bhalf_t> y{ctx, trial.At(trial.output)};
  wk::softmax<CrampedPolicy>(ctx, wk::transform_input(x.View(), HalveAndWatch{strays.Data()}),
                             wk::transform_output(y.View(), Tripled{}), {.axes = trial.axes});
  Wide halved = widen_all(x.Get());
  for (auto& value : halved) value /= 2;
  EXPECT_TRUE(matches(y.Get(), expected_softmax(trial, halved)));
  EXPECT_EQ(strays.Get()[0], 0);
}

template <int Length, class T>
auto rows_of(T* data, int rows) {
  return wk::make_tensor_view(
      data, wk::make_naive_tensor_descriptor_packed(wk::make_tuple(rows, wk::Number<Length>{})));
}

TEST(SoftmaxViews, PaddingReadsAsZeroOnAnyAxisOfStaticLengths) {
  wk::Context ctx;
  constexpr int kRows = 19;
  const auto values = random_values<float>(kRows * 13, 2, -3, 3);
  const GuardedTensor<float> x{ctx, {{kRows, 13}}, values};
  const auto padded = wk::transform_tensor_descriptor(
      rows_of<13>(x.Data(), kRows).GetDescriptor(),
      wk::make_tuple(wk::make_pass_through_transform(kRows),
                     wk::make_right_pad_transform(wk::Number<13>{}, wk::Number<3>{})),
      wk::make_tuple(wk::Sequence<0>{}, wk::Sequence<1>{}),
      wk::make_tuple(wk::Sequence<0>{}, wk::Sequence<1>{}));
  Wide wide(kRows * 16);
  for (int i = 0; i < kRows * 13; ++i) wide[i / 13 * 16 + i % 13] = values[i];
  for (const std::vector<int>& axes : {std::vector{1}, std::vector{0}, std::vector{0, 1}}) {
    const GuardedTensor<float> y{ctx, {{kRows, 16}}};
    wk::softmax(ctx, wk::make_tensor_view(x.Data(), padded), y.View(), {.axes = axes});
    EXPECT_TRUE(matches(y.Get(), expected_softmax({{kRows, 16}, axes}, wide)));
  }
}

constexpr int kRows = 3;
constexpr int kLength = 6;
using Doubles = std::vector<double>;

// Central differences of the sum of `weights` times what `function` gives.
template <class Function>
void expect_derivative(const Doubles& gradient, const Doubles& at, const Doubles& weights,
                       Function function) {
  constexpr double kStep = 1e-5;
  for (std::size_t i = 0; i < at.size(); ++i) {
    double slope = 0;
    for (const double side : {-1.0, 1.0}) {
      Doubles moved = at;
      moved[i] += side * kStep;
      const Doubles results = function(moved);
      for (std::size_t j = 0; j < results.size(); ++j)
        slope += side * weights[j] * results[j] / (2 * kStep);
    }
    EXPECT_NEAR(gradient[i], slope, 1e-8) << "element " << i;
  }
}

TEST(SoftmaxBackward, AgreesWithFiniteDifferences) {
  wk::Context ctx;
  const Doubles at = random_values<double>(kRows * kLength, 3, -2, 2);
  const Doubles weights = random_values<double>(kRows * kLength, 4, -1, 1);
  const GuardedTensor<double> dy{ctx, {{kRows, kLength}}, weights};
  const GuardedTensor<double> dx{ctx, {{kRows, kLength}}};
  GuardedTensor<double> y{ctx, {{kRows, kLength}}};
  for (const bool log : {false, true}) {
    const int axis = log ? 0 : 1;
    const auto forward = [&](const Doubles& x) {
      y.Set(x);
      Forward<double>::Call(ctx, y.View(), y.View(), {.axes = axis, .scale = 0.7}, log);
      return y.Get();
    };
    forward(at);
    if (log) {
      wk::log_softmax_backward(ctx, rows_of<kLength>(y.Data(), kRows), dy, dx,
                               {.axes = axis, .scale = 0.7});
    } else {
      wk::softmax_backward(ctx, rows_of<kLength>(y.Data(), kRows), dy, dx,
                           {.axes = axis, .scale = 0.7});
    }
    expect_derivative(dx.Get(), at, weights, forward);
  }
}

TEST(CrossEntropy, AgreesWithFiniteDifferences) {
  wk::Context ctx;
  const Doubles at = random_values<double>(kRows * kLength, 5, -2, 2);
  const GuardedTensor<std::int32_t> labels{ctx, {{kRows}}, {5, 2, 0}};
  const GuardedTensor<double> loss{ctx, {{kRows}}};
  const GuardedTensor<double> dlogits{ctx, {{kRows, kLength}}};
  GuardedTensor<double> logits{ctx, {{kRows, kLength}}, at};
  const wk::CrossEntropyOptions options{
      .ignore_index = 2, .label_smoothing = 0.2, .grad_scale = 0.25};
  wk::cross_entropy(ctx, rows_of<kLength>(logits.Data(), kRows), labels, loss, dlogits, options);
  EXPECT_EQ(loss.Get()[1], 0);
  expect_derivative(dlogits.Get(), at, Doubles(kRows, 0.25), [&](const Doubles& x) {
    logits.Set(x);
    wk::cross_entropy(ctx, rows_of<kLength>(logits.Data(), kRows), labels, loss, options);
    return loss.Get();
  });
}

// A user's kernel: each thread includes some vectors, and the block and the cluster merge.
struct LogProbabilityOfZero {
  using State = wk::SoftmaxState<float>;

  struct Shared {
    wk::BlockScratch<State> block;
    wk::ClusterScratch<State> cluster;
  };

  WAVEKIT_DEVICE void operator()(wk::SoftmaxOperator<float> softmax, const float* x, int length,
                                 float* results) const {
    Shared& shared = *wk::shared_memory<Shared>();
    const int thread = wk::get_block_1d_id() * wk::get_block_size() + wk::get_thread_local_1d_id();
    State state = State::Empty();
    for (int at = 2 * thread; at < length; at += 2 * wk::get_grid_size() * wk::get_block_size()) {
      softmax.Include(state, wk::Vector<float, 2>{x[at], x[at + 1]});
    }
    state = wk::block_reduce(state, softmax, State::Empty(), shared.block);
    state = wk::cluster_reduce(state, softmax, State::Empty(), shared.cluster);
    results[thread] =
        thread % 2 == 0 ? softmax.LogProbability(0, state) : softmax.Probability(0, state);
    wk::end_cluster_reduce();
  }
};

TEST(SoftmaxState, MergesAcrossBlocksAndClusters) {
  wk::Context ctx;
  constexpr int kCount = 3000;
  std::vector<float> values = random_values<float>(kCount, 6, -5, 5);
  std::fill_n(values.begin(), 300, -kInf);
  values.back() = 0;
  const int blocks = std::min(ctx.Device().max_cluster_size, 3);
  const GuardedTensor<float> x{ctx, {{kCount}}, values};
  const GuardedTensor<float> results{ctx, {{blocks * 128}}};
  wk::launch(ctx, LogProbabilityOfZero{},
             {blocks, 128, sizeof(LogProbabilityOfZero::Shared), blocks},
             wk::SoftmaxOperator<float>{1.5}, x.Data(), kCount, results.Data());
  std::vector<Expected> expected(results.Size());
  const auto of_zero = [&](bool log) {
    return expected_softmax({.lengths = {kCount}, .log = log, .scale = 1.5}, widen_all(values))
        .back();
  };
  const Expected pair[] = {of_zero(true), of_zero(false)};
  for (std::size_t i = 0; i < results.Size(); ++i) expected[i] = pair[i % 2];
  EXPECT_TRUE(matches(results.Get(), expected));
}

struct TimesLastIndex {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<4>& index) const {
    y = x * static_cast<float>(index[3] + 1);
  }
};

// Together they make the largest arguments that a common call has.
TEST(SoftmaxViews, EveryOperandOfAGradientMayTakeItsIndex) {
  wk::Context ctx;
  const Trial trial{{2, 3, 2, 5}};
  const auto ys = random_values<float>(60, 1, 0, 1);
  const auto dys = random_values<float>(60, 2, -1, 1);
  const GuardedTensor<float> y{ctx, trial.At(), ys};
  const GuardedTensor<float> dy{ctx, trial.At(), dys};
  const GuardedTensor<float> dx{ctx, trial.At()};
  const auto ranked = [](const auto& tensor) {
    return wk::make_tensor_view(tensor.Data(), {2, 3, 2, 5});
  };
  const auto call = [&] {
    wk::softmax_backward(ctx, wk::transform_input(ranked(y), TimesLastIndex{}),
                         wk::transform_input(ranked(dy), TimesLastIndex{}),
                         wk::transform_output(ranked(dx), TimesLastIndex{}));
  };
  call();
  Wide inputs[] = {widen_all(ys), widen_all(dys)};
  for (int i = 0; i < 120; ++i) inputs[i / 60][i % 60] *= i % 5 + 1;
  std::vector<Expected> expected = expected_gradient(trial, inputs[0], inputs[1]);
  for (int i = 0; i < 60; ++i) {
    expected[i] = {expected[i].value * (i % 5 + 1), expected[i].size * (i % 5 + 1)};
  }
  EXPECT_TRUE(matches(dx.Get(), expected));
  EXPECT_EQ(ctx.DryRun(call).launches.size(), 1U);
}

}  // namespace
}  // namespace wavekit_test
