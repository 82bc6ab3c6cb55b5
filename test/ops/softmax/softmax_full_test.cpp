// The types that types.cpp leaves out.
#include "ops/softmax/checks.hpp"

namespace wavekit_test {

namespace {

void check_every_layout(Checker check, bool one_axis = false) {
  wk::Context ctx;
  for (Trial trial : assorted_layouts()) {
    if (one_axis && trial.axes.size() != 1) continue;
    EXPECT_TRUE(check(ctx, trial));
    trial.log = true;
    trial.tuning = kCramped;
    EXPECT_TRUE(check(ctx, trial));
  }
}

template <class X, class... Ys>
void check_forward_from() {
  (check_every_layout(Forward<X, Ys>::Check), ...);
}

TEST(SoftmaxFull, Forward) {
  check_forward_from<wk::half_t, wk::half_t, float>();
  check_forward_from<wk::bhalf_t, float, wk::f8_t>();
  check_forward_from<float, wk::half_t, wk::bhalf_t, double>();
  check_forward_from<double, float>();
  check_forward_from<wk::f8_t, wk::f8_t>();
  check_forward_from<wk::bf8_t, float>();
  check_forward_from<wk::f8_fnuz_t, wk::bhalf_t>();
  check_forward_from<wk::bf8_fnuz_t, double>();
}

TEST(SoftmaxFull, Backward) {
  check_every_layout(Backward<wk::half_t>::Check);
  check_every_layout(Backward<wk::bhalf_t>::Check);
  check_every_layout(Backward<double>::Check);
}

TEST(SoftmaxFull, CrossEntropy) {
  check_every_layout(CrossEntropy<wk::half_t>::Check, true);
  check_every_layout(CrossEntropy<wk::bhalf_t>::Check, true);
  check_every_layout(CrossEntropy<double>::Check, true);
}

}  // namespace
}  // namespace wavekit_test
