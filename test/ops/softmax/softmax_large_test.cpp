// The accuracy of the GPU's own instructions.
#include <cstdio>

#include "ops/softmax/reference.hpp"
#include "support/guarded_tensor.hpp"

namespace wavekit_test {
namespace {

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
                                        {{3000, 301}, {0}},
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
