// Random calls of softmax, its gradients and cross-entropy.
#pragma once

#include "ops/softmax/reference.hpp"
#include "stress/case.hpp"

namespace wavekit_test::stress {

inline std::optional<engine::Tuning> any_row_tuning(Case& c) {
  if (!c.Tuned()) return std::nullopt;
  if (c.OneIn(3)) return kNeverSmall;
  engine::Tuning tuning = kCramped;
  if (c.OneIn(2)) return tuning;
  for (int* threads : {&tuning.block_size, &tuning.solo_block_size, &tuning.largest_block_size}) {
    *threads = 32 << c.Between(0, threads == &tuning.block_size ? 3 : 5);
  }
  tuning.largest_cluster_size = static_cast<int>(c.Between(1, 16));
  tuning.iterations = 1 << c.Between(0, 2);
  for (int* bytes :
       {&tuning.short_row_bytes, &tuning.staged_row_bytes, &tuning.staged_lane_bytes,
        &tuning.staged_column_bytes, &tuning.tiny_column_bytes, &tuning.column_bytes}) {
    *bytes = 1 << c.Between(0, 9);
  }
  return tuning;
}

inline Trial any_trial(Case& c, const RowShape& shape, bool log) {
  Trial trial{shape.lengths, c.Spelled(shape.axes, shape.lengths.size())};
  trial.log = log;
  trial.scale = c.Option("scale", 1, {0.125, 0.7, -0.3, 0});
  trial.in_place = c.Flag("in place", 4);
  trial.tuning = any_row_tuning(c);
  return trial;
}

template <class X, class Y>
void draw_softmax(Case& c, bool log) {
  const RowShape shape = c.AnyShape(AxisCount::kAny);
  Trial trial = any_trial(c, shape, log);
  trial.alpha = c.Option("alpha", 1, {0.3, -0.5});
  trial.beta = c.Option("beta", 0, {1, -0.75});
  const bool in_place = trial.in_place && std::is_same_v<X, Y>;
  const double bound = c.OneIn(4) ? 100 : 10;
  const Typed<X> x = c.InputOrBoth<X>("x", shape.lengths, c.AnyRows(shape, bound), in_place);
  const Typed<Y> y =
      in_place ? Typed<Y>{c.operands.back()} : c.Output<Y>("y", shape.lengths, trial.beta != 0);
  c.call = [=](wk::Context& ctx) {
    Forward<X, Y>::Call(ctx, x.View(), y.View(), {trial.axes, trial.scale, trial.alpha, trial.beta},
                        log, trial.tuning);
  };
  c.check = [=] {
    std::vector<Expected> expected = expected_softmax(trial, widen_all(x.Before()));
    if (trial.beta != 0) blend(expected, widen_all(y.Before()), trial.beta);
    return matches<Y, wk::detail::real_of_t<X, Y>>(y.After(), expected);
  };
}

template <class T>
void draw_softmax_backward(Case& c, bool log) {
  const RowShape shape = c.AnyShape(AxisCount::kAny);
  const Trial trial = any_trial(c, shape, log);
  const bool accumulate = c.Flag("accumulate", 3);
  const bool over_y = trial.in_place && c.OneIn(2);
  const bool over_dy = trial.in_place && !over_y;
  const Numbers forward = [=, x = c.AnyRows(shape, 10)] {
    std::vector<double> y;
    for (const Expected& one : expected_softmax(trial, widen_all(x()))) y.push_back(one.value);
    return y;
  };
  const Typed<T> y = c.InputOrBoth<T>("y", shape.lengths, forward, over_y);
  const Typed<T> dy =
      c.InputOrBoth<T>("dy", shape.lengths, c.UniformIn(shape.lengths, -2, 2), over_dy);
  const Typed<T> dx = over_y ? y : over_dy ? dy : c.Output<T>("dx", shape.lengths, accumulate);
  c.call = [=](wk::Context& ctx) {
    Backward<T>::Call(ctx, y.View(), dy.View(), dx.View(), {trial.axes, trial.scale, accumulate},
                      log, trial.tuning);
  };
  c.check = [=] {
    std::vector<Expected> expected =
        expected_gradient(trial, widen_all(y.Before()), widen_all(dy.Before()));
    if (accumulate) blend(expected, widen_all(dx.Before()), 1);
    return matches(dx.After(), expected);
  };
}

// Mostly classes, and now and then an end of the row, a label past it, or the ignored one.
inline Numbers any_labels(Case& c, const RowShape& shape) {
  return [shape, seed = c.Bits()] {
    Random random{seed};
    const std::int64_t classes = shape.RowLength();
    const Extents special{classes - 1, 0, kIgnored, classes, -1, std::int64_t{1} << 32};
    std::vector<double> labels(product(shape.With(1)));
    for (double& label : labels) {
      const bool usual = classes > 0 && random.Between(0, 3) > 0;
      label = usual ? random.Between(0, classes - 1) : special[random.Between(0, 5)];
    }
    return labels;
  };
}

template <class T>
void draw_cross_entropy(Case& c, bool with_gradient) {
  using Loss = CrossEntropy<T>::Loss;
  const RowShape shape = c.AnyShape(AxisCount::kOne);
  Trial trial = any_trial(c, shape, false);
  trial.alpha = c.Option("grad_scale", 1, {0.01, -3});
  trial.smoothing = c.Option("label_smoothing", 0, {0.1, 1});
  const bool in_place = trial.in_place && with_gradient;
  const auto logits = c.InputOrBoth<T>("logits", shape.lengths, c.AnyRows(shape, 10), in_place);
  const Numbers classes = any_labels(c, shape);
  const auto labels = c.Input<std::int64_t>("labels", c.PerRow(shape), classes);
  const auto loss = c.Output<Loss>("loss", c.PerRow(shape));
  const auto dlogits = in_place || !with_gradient ? logits : c.Output<T>("dlogits", shape.lengths);
  c.call = [=](wk::Context& ctx) {
    CrossEntropy<T>::Call(
        ctx, logits.View(), labels.View(), loss.View(),
        with_gradient ? std::optional{dlogits.View()} : std::nullopt,
        {.axis = trial.axes[0], .label_smoothing = trial.smoothing, .grad_scale = trial.alpha},
        trial.tuning);
  };
  c.check = [=] {
    const ExpectedCrossEntropy expected{trial, widen_all(logits.Before()), labels.Before()};
    if (auto result = matches(loss.After(), expected.losses); !result) return result << " (loss)";
    return with_gradient ? matches(dlogits.After(), expected.gradients)
                         : testing::AssertionSuccess();
  };
}

}  // namespace wavekit_test::stress
