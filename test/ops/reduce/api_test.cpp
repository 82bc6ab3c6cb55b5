// The public calls: their shapes and errors, kinds of view, and operators of one's own.
#include <gtest/gtest.h>

#include "ops/reduce/check.hpp"
#include "wavekit/reduce.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;
using Floats = std::vector<float>;

class ReduceApi : public ::testing::Test {
 public:
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{2, 3}}, {1, 9, 3, 7, 5, 8}};
};

TEST_F(ReduceApi, OutputsDropOrKeepTheAxes) {
  for (const Extents& lengths : {Extents{}, Extents{1}, Extents{1, 1}}) {
    const GuardedTensor<float> y{ctx, {lengths}};
    wk::reduce_tensor<MAX>(ctx, x, y);
    EXPECT_EQ(y.Get(), Floats{9});
  }
  const GuardedTensor<float> y{ctx, {{3}, {-2}}};
  const GuardedTensor<std::int32_t> indices{ctx, {{1, 3}}};
  wk::reduce_tensor<MIN, EagerPolicy>(ctx, x, y, indices, {.axes = {-2}});
  EXPECT_EQ(y.Get(), (Floats{1, 5, 3}));
  EXPECT_EQ(indices.Get(), (std::vector<std::int32_t>{0, 1, 0}));
}

TEST_F(ReduceApi, RankZeroAndRankThirtyTwo) {
  const GuardedTensor<float> y{ctx, {}};
  wk::reduce_tensor<AMAX>(ctx, wk::make_tensor_view(x.Data() + 3), wk::make_tensor_view(y.Data()));
  EXPECT_EQ(y.Get(), Floats{7});
  Extents lengths(32, 1);
  std::vector<int> axes;
  for (int axis = 1; axis < 32; axis += 3) lengths[axis] = 2;
  for (int axis = 0; axis < 32; axis += 2) axes.push_back(axis);
  EXPECT_TRUE(reduces(ctx, kReduce<MAX, float>, {{lengths}, axes}));
}

TEST_F(ReduceApi, BadArgumentsWriteNothing) {
  const GuardedTensor<float> y{ctx, {{2}}};
  const GuardedTensor<std::int32_t> indices{ctx, {{2}}};
  const auto error = [&](const auto& input, const auto& output, const wk::Axes& axes) {
    return error_of([&] { wk::reduce_tensor<MAX>(ctx, input, output, indices, {.axes = axes}); });
  };
  EXPECT_EQ(error(x, y, {0}),
            "reduce_tensor: y has lengths {2}, but one element for each row of x {2, 3} gives {3} "
            "or {1, 3}");
  EXPECT_EQ(error(x, y, {1, -1}), "reduce_tensor: axes has axis 1 twice");
  EXPECT_EQ(error(x, y, {2}), "reduce_tensor: axes has 2, but a tensor of rank 2 has axes -2 to 1");
  EXPECT_EQ(error(wk::make_tensor_view(x.Data(), {2, 0}), y, {1}),
            "reduce_tensor: there are no indices over an empty axis: x has lengths {2, 0}");
  EXPECT_EQ(
      error(wk::make_tensor_view(x.Data(), {2, 1LL << 32}, {1, 0}), y, {1}),
      "reduce_tensor: indices is int32_t, too narrow for positions up to 4294967295: use int64_t");
  EXPECT_TRUE(error(x, wk::make_tensor_view(x.Data() + 4, {2}), {1})
                  .starts_with("reduce_tensor: y may overlap x"));
  EXPECT_TRUE(error(x, wk::make_tensor_view(reinterpret_cast<float*>(indices.Data()), {2}), {1})
                  .starts_with("reduce_tensor: indices may overlap y"));
  EXPECT_TRUE(error(x, wk::make_tensor_view(y.Data(), {2}, {0}), {1})
                  .starts_with("reduce_tensor: y may overlap itself"));
  EXPECT_TRUE(x.IsUntouched() && y.IsUntouched() && indices.IsUntouched());
}

TEST_F(ReduceApi, WritesBetweenTheColumnsThatItReads) {
  wk::reduce_tensor<MAX>(ctx, wk::make_tensor_view(x.Data(), {2, 2}, {3, 1}),
                         wk::make_tensor_view(x.Data() + 2, {2}, {3}), {.axes = {1}});
  EXPECT_EQ(x.Get(), (Floats{1, 9, 9, 7, 5, 7}));
}

TEST_F(ReduceApi, StaticLengthsLeaveOutKernels) {
  const GuardedTensor<float> rows{ctx, {{2, 128}}, values_for<float>(MAX, {{2, 128}})};
  const GuardedTensor<float> y{ctx, {{2}}};
  const auto view = [](float* data, auto... lengths) {
    return wk::make_tensor_view(
        data, wk::make_naive_tensor_descriptor_packed(wk::make_tuple(lengths...)));
  };
  const auto input = view(rows.Data(), 2, wk::Number<128>{});
  const auto output = view(y.Data(), wk::Number<2>{});
  wk::reduce_tensor<MAX>(ctx, input, output, {.axes = {1}});
  const Floats values = rows.Get();
  const GuardedTensor<float> columns{ctx, {{128}}};
  wk::reduce_tensor<MAX>(ctx, input, columns, {.axes = {0}});
  EXPECT_EQ(columns.Get()[127], std::max(values[127], values[255]));
  EXPECT_EQ(y.Get(), (Floats{*std::max_element(values.begin(), values.begin() + 128),
                             *std::max_element(values.begin() + 128, values.end())}));
}

struct KeepLowerTriangle {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<2>& index) const {
    y = index[1] <= index[0] ? x : 0;
  }
};

struct AddPosition {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<1>& index) const {
    y = x + static_cast<float>(index[0]);
  }
};

TEST_F(ReduceApi, TransformsSeeTheCallersIndex) {
  for (const Extents& lengths : {Extents{37, 301}, Extents{400, 7}}) {
    const std::int64_t count = product(lengths);
    const GuardedTensor<wk::half_t> ones{ctx, {lengths, {}, 3}, std::vector<wk::half_t>(count, 1)};
    const auto masked = wk::transform_input(
        wk::make_tensor_view(ones.Data(), {lengths[0], lengths[1]}), KeepLowerTriangle{});
    for (const int axis : {0, 1}) {
      const std::int64_t length = lengths[1 - axis];
      const GuardedTensor<float> y{ctx, {{length}}};
      wk::reduce_tensor<ADD, EagerPolicy>(
          ctx, masked,
          wk::transform_output(wk::make_tensor_view(y.Data(), {length}), AddPosition{}),
          {.axes = {axis}});
      Floats expected;
      for (std::int64_t i = 0; i < length; ++i) {
        const std::int64_t kept =
            axis == 1 ? std::min(i + 1, lengths[1]) : std::max<std::int64_t>(lengths[0] - i, 0);
        expected.push_back(static_cast<float>(kept + i));
      }
      EXPECT_EQ(y.Get(), expected) << lengths[0] << " rows, axis " << axis;
    }
  }
}

// Counts the calls that get anything but a 1.
struct ExpectOne {
  WAVEKIT_DEVICE void operator()(float& y, float x) const {
    if (x != 1) wk::atomic_add(strangers, 1);
    y = x;
  }

  int* strangers;
};

TEST_F(ReduceApi, TransformsSeeOnlyTheTensorsOwnElements) {
  for (const Placement& placement : {Placement{{70, 131}, {}, 1}, Placement{{70, 131}, {133, 1}, 1},
                                     Placement{{70, 128}, {136, 1}}, Placement{{300, 5}, {6, 1}}}) {
    const GuardedTensor<wk::half_t> ones{ctx, placement,
                                         std::vector<wk::half_t>(product(placement.lengths), 1)};
    const GuardedTensor<int> strangers{ctx, {{1}}, {0}};
    for (const int axis : {0, 1}) {
      const GuardedTensor<float> y{ctx, {{placement.lengths[1 - axis]}}};
      wk::reduce_tensor<ADD, EagerPolicy>(
          ctx, wk::transform_input(ones, ExpectOne{strangers.Data()}), y, {.axes = {axis}});
      EXPECT_EQ(y.Get(), Floats(y.Size(), static_cast<float>(placement.lengths[axis])))
          << placement;
    }
    EXPECT_EQ(strangers.Get()[0], 0) << placement;
  }
}

// Keeps the least value that is above a threshold.
struct LeastAbove {
  template <class T>
  WAVEKIT_DEVICE static T GetIdentityValue() {
    return 1000;
  }

  WAVEKIT_DEVICE void operator()(float& least, float value) const {
    const float a = least > threshold ? least : 1000;
    least = value > threshold && value < a ? value : a;
  }

  float threshold;
};

TEST_F(ReduceApi, AnOperatorOfOnesOwn) {
  for (const ReduceCase& test : {ReduceCase{{{3, 2001}, {}, 1}, {1}}, ReduceCase{{{500, 7}}, {0}},
                                 ReduceCase{{{300, 3}}, {1}}}) {
    Floats values = values_for<float>(MIN, test.x);
    values[0] = static_cast<float>(kNan);
    const GuardedTensor<float> input{ctx, test.x, values};
    const Rows rows{test.x.lengths, test.axes};
    Floats expected;
    for (const std::int64_t start : rows.starts) {
      float least = 1000;
      for (const std::int64_t step : rows.steps) {
        if (values[start + step] > 50) least = std::min(least, values[start + step]);
      }
      expected.push_back(least);
    }
    const GuardedTensor<float> y{ctx, {{std::ssize(expected)}}};
    wk::reduce_tensor<EagerPolicy>(
        ctx, input, y, LeastAbove{50},
        {.axes = test.axes, .nan = wk::NanPropagation::NOT_PROPAGATE_NAN});
    EXPECT_EQ(y.Get(), expected);
    wk::reduce_tensor(ctx, input, y, LeastAbove{50}, {.axes = test.axes});
    EXPECT_TRUE(std::isnan(y.Get()[0]));
    EXPECT_EQ(y.Get()[1], expected[1]);
  }
}

}  // namespace
}  // namespace wavekit_test
