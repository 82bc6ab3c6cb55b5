// Each operation's short form must hand the right tensors to the typed one. Compiling all of them
// is slow, so most are for the full tests.
#include "wavekit/any_tensor.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <ranges>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"

namespace wavekit_test {
namespace {

using Floats = wk::TypeList<float>;

class AnyTensor : public testing::Test {
 protected:
  wk::AnyTensorView Make(const std::vector<float>& values) {
    return floats_.emplace_back(ctx_, Placement{{std::ssize(values)}}, values).View();
  }

  wk::AnyTensorView Indices(const std::vector<int>& values) {
    return ints_.emplace_back(ctx_, Placement{{std::ssize(values)}}, values).View();
  }

  wk::AnyTensorView Blank(std::size_t count) { return Make(std::vector<float>(count, NAN)); }

  void Expect(const wk::AnyTensorView& view, const std::vector<double>& expected) {
    std::vector<double> got;
    const auto read = [&](const auto& tensors) {
      for (const auto& tensor : tensors) {
        if (tensor.Data() != view.Data()) continue;
        for (const auto value : tensor.Get()) got.push_back(value);
      }
    };
    read(floats_);
    read(ints_);
    ASSERT_EQ(got.size(), expected.size());
    for (std::size_t i = 0; i < got.size(); ++i) EXPECT_NEAR(got[i], expected[i], 1e-6) << i;
  }

  wk::Context ctx_;

 private:
  std::deque<GuardedTensor<float>> floats_;
  std::deque<GuardedTensor<int>> ints_;
};

TEST_F(AnyTensor, TheTypesAreCheckedBeforeAnythingIsWritten) {
  const auto dx = Make({1, 2, 3});
  EXPECT_EQ(error_of([&] { wk::topk_backward<Floats>(ctx_, Indices({5}), Indices({1}), dx); }),
            "topk_backward: dvalues is int32_t, but this call is compiled for {float}: add it to "
            "the TypeList");
  EXPECT_EQ(
      error_of([&] { wk::topk_backward<Floats>(ctx_, Make({5}), Indices({1}), Indices({0, 0})); }),
      "topk_backward: dx is int32_t, but must be float like dvalues");
  Expect(dx, {1, 2, 3});
  wk::topk_backward<Floats>(ctx_, Make({5}), Indices({1}), dx, {.accumulate = true});
  Expect(dx, {1, 7, 3});
}

TEST_F(AnyTensor, CastPicksBothTypes) {
  const auto y = Indices({0, 0});
  wk::cast<wk::TypeList<int, float>, wk::TypeList<int>>(ctx_, Make({1.5, -7.75}), y);
  Expect(y, {1, -7});
}

#if defined(WAVEKIT_TEST_FULL)
TEST_F(AnyTensor, SoftmaxAndCrossEntropy) {
  const auto x = Make({0, std::log(3.0F)});
  const auto y = Blank(2);
  const auto dx = Blank(2);
  wk::softmax<Floats>(ctx_, x, y, {.scale = 2});
  Expect(y, {0.1, 0.9});
  wk::softmax_backward<Floats>(ctx_, y, Make({1, 0}), dx);
  Expect(dx, {0.09, -0.09});
  wk::log_softmax<Floats>(ctx_, x, y);
  Expect(y, {std::log(0.25), std::log(0.75)});
  wk::log_softmax_backward<Floats>(ctx_, y, Make({1, 0}), dx);
  Expect(dx, {0.75, -0.75});
  const auto loss = Blank(1);
  wk::cross_entropy<Floats>(ctx_, x, Indices({0}), loss, {});
  Expect(loss, {std::log(4)});
  wk::cross_entropy<Floats>(ctx_, x, Indices({1}), loss, dx, {.grad_scale = 2});
  Expect(loss, {-std::log(0.75)});
  Expect(dx, {0.5, -0.5});
}

TEST_F(AnyTensor, Reductions) {
  constexpr auto kMax = wk::ReduceTensorOp::MAX;
  const auto x = Make({1, 5, 3});
  const auto y = Blank(1);
  const auto index = Indices({-1});
  const auto dx = Blank(3);
  wk::reduce_tensor<kMax, Floats>(ctx_, x, y, {.alpha = 2});
  Expect(y, {10});
  wk::reduce_tensor<kMax, Floats>(ctx_, x, y, index);
  Expect(index, {1});
  wk::reduce_tensor_backward<kMax, Floats>(ctx_, x, y, Make({7}), dx);
  Expect(dx, {0, 7, 0});
}

TEST_F(AnyTensor, Selections) {
  const auto x = Make({0, std::log(3.0F)});
  const auto value = Blank(1);
  const auto index = Indices({-1});
  const auto dx = Blank(2);
  wk::topk<Floats>(ctx_, x, value, index, {.largest = false});
  Expect(index, {0});
  wk::topk<Floats>(ctx_, x, Indices({40, 50}), value, index);
  Expect(index, {50});
  wk::softmax_topk<Floats>(ctx_, x, value, index);
  Expect(value, {0.75});
  wk::softmax_topk_backward<Floats>(ctx_, x, index, Make({16}), dx);
  Expect(dx, {-3, 3});
}

TEST_F(AnyTensor, PiecesMayBeAFilterView) {
  const auto whole = Blank(3);
  const std::vector all{Make({1}), Make({7, 7, 7}), Make({2, 3})};
  auto pieces = all | std::views::filter([](const auto& view) { return view.Length(0) < 3; });
  wk::concat<Floats>(ctx_, pieces, whole, 0);
  wk::concat_backward<Floats>(ctx_, whole, pieces, 0, {.accumulate = true});
  wk::split_backward<Floats>(ctx_, pieces, whole, 0, {.accumulate = true});
  wk::split<Floats>(ctx_, whole, pieces, 0);
  Expect(all[2], {6, 9});
  EXPECT_EQ(wk::with_types([](auto& /*whole*/, auto& typed) { return typed.size(); },
                           wk::one_of<Floats>(whole, pieces)),
            2U);
}

TEST_F(AnyTensor, Copies) {
  const auto whole = Blank(3);
  const std::vector pieces{Blank(2), Blank(1)};
  wk::concat<Floats>(ctx_, {Make({1}), Make({2, 3})}, whole, 0);
  wk::split<Floats>(ctx_, whole, pieces, 0);
  wk::concat_backward<Floats>(ctx_, whole, {pieces[0], pieces[1]}, 0, {.accumulate = true});
  wk::split_backward<Floats>(ctx_, pieces, whole, 0);
  Expect(whole, {2, 4, 6});
  const auto copy = Blank(3);
  wk::transpose<Floats>(ctx_, whole, copy, {0});
  wk::transpose_backward<Floats>(ctx_, whole, copy, {0}, {.accumulate = true});
  wk::cast_backward<Floats>(ctx_, whole, copy, {.accumulate = true});
  Expect(copy, {6, 12, 18});
}
#endif

}  // namespace
}  // namespace wavekit_test
