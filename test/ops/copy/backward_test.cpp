#include <ranges>

#include "ops/copy/copy_checks.hpp"
#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test {
namespace {

// All these gradients go from bhalf_t to float, and so share their kernels.
using Halves = std::vector<wk::bhalf_t>;
using Floats = std::vector<float>;

class Gradient : public GuardedTensor<float> {
 public:
  Gradient(wk::Context& ctx, const Placement& placement, bool accumulate)
      : GuardedTensor(ctx, placement), priors_(Size(), 0) {
    if (!accumulate) return;
    priors_ = random_values<float>(Size(), 9, -4, 4);
    Set(priors_);
  }

  ::testing::AssertionResult Gained(const Halves& terms) const {
    Floats expected = priors_;
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] += terms[i];
    return same_bits(Get(), expected);
  }

 private:
  Floats priors_;
};

Halves random_halves(const Extents& lengths) {
  return random_values<wk::bhalf_t>(product(lengths), 3, -2, 2);
}

class CopyBackward : public ::testing::TestWithParam<bool> {};

TEST_P(CopyBackward, TransposeAppliesTheInversePermutation) {
  wk::Context ctx;
  for (const Extents& lengths : {Extents{2, 3, 5}, Extents{211, 3, 19}}) {
    const Extents forward = permuted(lengths, {1, 2, 0});
    const GuardedTensor<wk::bhalf_t> dy(ctx, {forward}, random_halves(forward));
    Gradient dx(ctx, {lengths, {}, 1}, GetParam());
    wk::transpose_backward(ctx, dy, dx, {1, 2, 0}, {.accumulate = GetParam()});
    EXPECT_TRUE(dx.Gained(transposed(dy.Get(), forward, {2, 0, 1})));
  }
}

TEST_P(CopyBackward, CastConvertsBack) {
  wk::Context ctx;
  const GuardedTensor<wk::bhalf_t> dy(ctx, {{7, 143}}, random_halves({7, 143}));
  Gradient dx(ctx, {{7, 143}}, GetParam());
  wk::cast_backward(ctx, dy, dx, {.accumulate = GetParam()});
  EXPECT_TRUE(dx.Gained(dy.Get()));
}

TEST_P(CopyBackward, SplitJoinsAndConcatCuts) {
  wk::Context ctx;
  const Extents lengths{90, 21};
  const Halves values = random_halves(lengths);
  for (const int axis : {0, 1}) {
    const std::vector<Placement> pieces = cut(lengths, axis, {4, lengths[axis] - 4}, 1);
    const Halves first = piece_of(values, lengths, pieces[0].lengths, axis, 0);
    const Halves second = piece_of(values, lengths, pieces[1].lengths, axis, 4);

    const GuardedTensor<wk::bhalf_t> dy0(ctx, pieces[0], first);
    const GuardedTensor<wk::bhalf_t> dy1(ctx, pieces[1], second);
    Gradient dx(ctx, {lengths}, GetParam());
    wk::split_backward(ctx, {dy0.View(), dy1.View()}, dx, axis, {.accumulate = GetParam()});
    EXPECT_TRUE(dx.Gained(values));

    const GuardedTensor<wk::bhalf_t> dy(ctx, {lengths, {}, 3}, values);
    const Gradient dx0(ctx, pieces[0], GetParam());
    const Gradient dx1(ctx, pieces[1], GetParam());
    wk::concat_backward(ctx, dy, {dx0.View(), dx1.View()}, axis, {.accumulate = GetParam()});
    EXPECT_TRUE(dx0.Gained(first));
    EXPECT_TRUE(dx1.Gained(second));
  }
}

// Such a range can't be iterated as const.
TEST_P(CopyBackward, PiecesMayBeAFilterView) {
  wk::Context ctx;
  const GuardedTensor<wk::bhalf_t> dy(ctx, {{3}}, {1, 2, 3});
  const std::vector all{wk::make_tensor_view(dy.Data() + 2, {1}),
                        wk::make_tensor_view(dy.Data(), {3}), wk::make_tensor_view(dy.Data(), {2})};
  auto pieces = all | std::views::filter([](const auto& view) { return view.Length(0) < 3; });
  Gradient dx(ctx, {{3}}, GetParam());
  wk::split_backward(ctx, pieces, dx, 0, {.accumulate = GetParam()});
  EXPECT_TRUE(dx.Gained({3, 1, 2}));
  const GuardedTensor<wk::bhalf_t> y(ctx, {{3}});
  wk::concat(ctx, pieces, y, 0);
  EXPECT_TRUE(same_bits(y.Get(), Halves{3, 1, 2}));
}

INSTANTIATE_TEST_SUITE_P(Accumulate, CopyBackward, ::testing::Bool());

}  // namespace
}  // namespace wavekit_test
