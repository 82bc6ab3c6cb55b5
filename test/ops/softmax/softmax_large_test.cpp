// Tensors past 2^31 and 2^32 elements, and the accuracy of the GPU's own instructions.
#include <cstdio>

#include "ops/softmax/reference.hpp"
#include "support/guarded_tensor.hpp"

namespace wavekit_test {
namespace {

using wk::bhalf_t;

template <class Visit>
WAVEKIT_DEVICE void for_each_below(std::int64_t count, const Visit& visit) {
  const std::int64_t threads = std::int64_t{wk::get_grid_size()} * wk::get_block_size();
  const int thread = wk::get_block_1d_id() * wk::get_block_size() + wk::get_thread_local_1d_id();
  for (std::int64_t i = thread; i < count; i += threads) visit(i);
}

// Zeros, but for a last element that takes all of its row's probability.
struct Fill {
  WAVEKIT_DEVICE void operator()(bhalf_t* x, std::int64_t count) const {
    for_each_below(count, [&](std::int64_t i) { x[i] = i + 1 < count ? 0 : 1000; });
  }
};

// How many elements are `usual`, 0 and 1.
struct Tally {
  WAVEKIT_DEVICE void operator()(const bhalf_t* y, std::int64_t count, bhalf_t usual,
                                 std::int64_t* tallies) const {
    wk::Array<std::int64_t, 3> own{};
    for_each_below(count, [&](std::int64_t i) {
      const float value = y[i];
      own[0] += value == usual ? 1 : 0;
      own[1] += value == 0 ? 1 : 0;
      own[2] += value == 1 && i + 1 == count ? 1 : 0;
    });
    WAVEKIT_UNROLL
    for (int i = 0; i < 3; ++i) wk::atomic_add(tallies + i, own[i]);
  }
};

TEST(SoftmaxLarge, EveryElementIsReached) {
  wk::Context ctx;
  wk::DeviceTensor<bhalf_t, 1> memory{ctx, {std::int64_t{4400} * 1000 * 1000}};
  const std::vector<Trial> trials{{{2097153, 1024}},      {{1, INT32_MAX}},
                                  {{2, (1LL << 31) + 9}}, {{56000001, 77}},
                                  {{1 << 29, 8}},         {{65540, 65540}, {0}},
                                  {{129, 33400001}, {0}}, {{1440000001, 3}, {0}},
                                  {{3, 1440000001}, {0}}, {{65, 2, 1 << 25}, {0, 2}}};
  for (const Trial& trial : trials) {
    const std::int64_t count = product(trial.lengths);
    ASSERT_LE(count, memory.Length(0));
    std::int64_t length = 1;
    for (const int axis : trial.axes) length *= trial.lengths[axis < 0 ? 1 : axis];
    const GuardedTensor<std::int64_t> tallies{ctx, {{3}}, {0, 0, 0}};
    wk::launch(ctx, Fill{}, {.grid = 4096}, memory.Data(), count);
    const auto view = wk::make_tensor_view(memory.Data(), trial.lengths);
    Forward<bhalf_t>::Call(ctx, view, view, {.axes = trial.axes});
    wk::launch(ctx, Tally{}, {.grid = 4096}, memory.Data(), count, bhalf_t{1.0 / length},
               tallies.Data());
    EXPECT_EQ(tallies.Get(), (Extents{count - length, length - 1, 1})) << trial;
  }
}

template <class T>
void worsen(double& worst, const GuardedTensor<T>& actual, const std::vector<Expected>& expected) {
  const std::vector<T> values = actual.Get();
  for (std::size_t i = 0; i < values.size(); ++i) {
    worst = std::max<double>(worst, std::abs(values[i] - expected[i].value) / expected[i].size);
  }
}

// Prints the figures in docs/softmax.md: the worst errors, as shares of the bounds there.
TEST(SoftmaxLarge, MeasuredAccuracy) {
  wk::Context ctx;
  const char* names[] = {"softmax",
                         "log_softmax",
                         "softmax_backward",
                         "log_softmax_backward",
                         "cross_entropy's loss",
                         "cross_entropy's gradient",
                         "softmax of double"};
  double worst[7] = {};
  for (Trial trial : std::vector<Trial>{{{20000, 8}},
                                        {{4000, 57}},
                                        {{300, 1024}},
                                        {{2, 128256}},
                                        {{1, 700001}},
                                        {{150, 1000}, {0}},
                                        {{9000, 33}, {0}}}) {
    const std::size_t count = product(trial.lengths);
    const GuardedTensor<float> x{ctx, trial.At(), random_values<float>(count, 1, -7, 13)};
    const GuardedTensor<float> dy{ctx, trial.At(), random_values<float>(count, 2, -1, 1)};
    const GuardedTensor<float> y{ctx, trial.At()};
    const GuardedTensor<float> dx{ctx, trial.At()};
    const Wide xs = widen_all(x.Get());
    const int axis = trial.axes[0];
    const Extents rows{trial.lengths[axis == 0 ? 1 : 0]};
    const Extents ones(rows[0], 1);
    const GuardedTensor<std::int64_t> labels{ctx, {rows}, ones};
    const GuardedTensor<float> loss{ctx, {rows}};
    CrossEntropy<float>::Call(ctx, x.View(), labels.View(), loss.View(), dx.View(), {.axis = axis});
    const ExpectedCrossEntropy expected{trial, xs, ones};
    worsen(worst[4], loss, expected.losses);
    worsen(worst[5], dx, expected.gradients);

    const GuardedTensor<double> doubles{ctx, trial.At(), {xs.begin(), xs.end()}};
    Forward<double>::Call(ctx, doubles.View(), doubles.View(), {.axes = axis});
    worsen(worst[6], doubles, expected_softmax(trial, xs));
    for (const int log : {0, 1}) {
      trial.log = log == 1;
      Forward<float>::Call(ctx, x.View(), y.View(), {.axes = axis}, trial.log);
      worsen(worst[log], y, expected_softmax(trial, xs));
      Backward<float>::Call(ctx, y.View(), dy.View(), dx.View(), {.axes = axis}, trial.log);
      worsen(worst[2 + log], dx, expected_gradient(trial, widen_all(y.Get()), widen_all(dy.Get())));
    }
  }
  for (int i = 0; i < 7; ++i) {
    const double share = worst[i] / (i < 6 ? kFloatError : kDoubleError);
    std::printf("%s: %.2f\n", names[i], share);
    EXPECT_LE(share, 1) << names[i];
  }
}

}  // namespace
}  // namespace wavekit_test
