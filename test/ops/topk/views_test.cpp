// Top-k and its gradient through transforms and static descriptors.
#include <gtest/gtest.h>

#include <vector>

#include "ops/topk/check.hpp"
#include "wavekit/descriptor/transforms.hpp"
#include "wavekit/topk.hpp"

namespace wavekit_test {
namespace {

using wk::Number;

template <class T, class... Lengths>
auto static_view(T* data, Lengths... lengths) {
  return wk::make_tensor_view(data,
                              wk::make_naive_tensor_descriptor_packed(wk::make_tuple(lengths...)));
}

TEST(Topk, TakesStaticLengthsWithAnAxisGivenAtRunTime) {
  wk::Context ctx;
  for (const int axis : {0, 1}) {
    check_topk_by<float>(ctx, {.x = {{10, 24}}, .k = 5, .axis = axis},
                         [&](auto& x, auto& values, auto& indices, const wk::TopkOptions& options) {
                           wk::topk(ctx, static_view(x.Data(), Number<10>{}, Number<24>{}), values,
                                    indices, options);
                         });
  }
}

TEST(Topk, KeepsTheBitsOfEveryEightBitFloat) {
  wk::Context ctx;
  std::vector<wk::bf8_t> codes(256);
  for (int bits = 0; bits < 256; ++bits) codes[bits] = wk::bf8_t::FromBits(bits);
  const GuardedTensor<wk::bf8_t> x{ctx, {{8, 32}}, codes};
  const GuardedTensor<wk::bf8_t> values{ctx, {{8, 32}}};
  const GuardedTensor<int> indices{ctx, {{8, 32}}};
  wk::topk(ctx, static_view(x.Data(), Number<8>{}, Number<32>{}), values, indices);
  const std::vector<int> positions = indices.Get();
  std::vector<wk::bf8_t> expected(256);
  for (int i = 0; i < 256; ++i) expected[i] = codes[i / 32 * 32 + positions[i]];
  EXPECT_TRUE(same_bits(values.Get(), expected));
  EXPECT_EQ(values.Get()[3 * 32 + 3], kInf);
}

TEST(Topk, SeesPaddingAsZerosAndWidensUnsignedIds) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{3}}, {-1, 4, -2}};
  const GuardedTensor<std::uint32_t> ids{ctx, {{5}}, {UINT32_MAX, 1, 2, 3, 4}};
  const GuardedTensor<float> values{ctx, {{4}}};
  const GuardedTensor<std::int64_t> out_ids{ctx, {{4}}};
  const auto padded = wk::transform_tensor_descriptor(
      wk::make_naive_tensor_descriptor_packed(wk::make_tuple(Number<3>{})),
      wk::make_tuple(wk::make_pad_transform(Number<3>{}, Number<1>{}, Number<1>{})),
      wk::make_tuple(wk::Sequence<0>{}), wk::make_tuple(wk::Sequence<0>{}));
  wk::topk(ctx, wk::make_tensor_view(x.Data(), padded), ids, values, out_ids);
  EXPECT_EQ(values.Get(), (std::vector<float>{4, 0, 0, -1}));
  EXPECT_EQ(out_ids.Get(), (Extents{2, UINT32_MAX, 4, 1}));
}

struct MaskOddColumns {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<2>& index) const {
    y = index[1] % 2 == 0 ? x + static_cast<float>(1000 * index[0]) : -1;
  }
};

struct TimesTwoPlusOne {
  template <class T>
  WAVEKIT_DEVICE void operator()(T& y, T x) const {
    y = 2 * x + 1;
  }
};

TEST(Topk, RunsTransformsOnInputsAndOutputs) {
  wk::Context ctx;
  std::vector<float> ramp(200);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  const GuardedTensor<float> x{ctx, {{2, 100}}, ramp};
  for (const int k : {2, 40}) {
    const GuardedTensor<float> values{ctx, {{2, k}}};
    const GuardedTensor<int> indices{ctx, {{2, k}}};
    wk::topk(
        ctx,
        wk::transform_input(static_view(x.Data(), Number<2>{}, Number<100>{}), MaskOddColumns{}),
        wk::transform_output(values, TimesTwoPlusOne{}),
        wk::transform_output(indices, TimesTwoPlusOne{}));
    std::vector<float> expected_values;
    std::vector<int> expected_indices;
    for (int i = 0; i < 2 * k; ++i) {
      const int position = 98 - 2 * (i % k);
      const int row = i / k;
      expected_indices.push_back(2 * position + 1);
      expected_values.push_back(static_cast<float>(2 * (1100 * row + position) + 1));
    }
    EXPECT_EQ(values.Get(), expected_values);
    EXPECT_EQ(indices.Get(), expected_indices);
  }
}

TEST(TopkBackward, ScattersSkipsAndAccumulates) {
  wk::Context ctx;
  const GuardedTensor<float> dvalues{ctx, {{2, 3}}, {1, 2, 3, 4, 5, 6}};
  const GuardedTensor<std::int64_t> indices{ctx, {{2, 3}}, {3, -1, 0, 1, 2, 4}};
  const GuardedTensor<float> dx{ctx, {{4, 3}, {1, 5}}};
  wk::topk_backward(ctx, dvalues, indices, dx, {.axis = 0});
  EXPECT_EQ(dx.Get(), (std::vector<float>{0, 0, 3, 4, 0, 0, 0, 5, 0, 1, 0, 0}));
  wk::topk_backward(ctx, dvalues, indices, dx, {.axis = 0, .accumulate = true});
  EXPECT_EQ(dx.Get(), (std::vector<float>{0, 0, 6, 8, 0, 0, 0, 10, 0, 2, 0, 0}));
  wk::topk_backward(ctx, dvalues, indices, wk::transform_output(dx, TimesTwoPlusOne{}),
                    {.axis = 0, .accumulate = true});
  EXPECT_EQ(dx.Get(), (std::vector<float>{1, 1, 19, 25, 1, 1, 1, 31, 1, 7, 1, 1}));

  const GuardedTensor<float> no_values{ctx, {{4, 0}}};
  const GuardedTensor<int> no_indices{ctx, {{4, 0}}};
  wk::topk_backward(ctx, no_values, no_indices, dx);
  EXPECT_EQ(dx.Get(), std::vector<float>(12));
}

TEST(TopkBackward, RefusesBadArgumentsAndWritesNothing) {
  wk::Context ctx;
  const GuardedTensor<float> dvalues{ctx, {{2, 3}}};
  const GuardedTensor<int> indices{ctx, {{2, 3}}};
  const GuardedTensor<float> dx{ctx, {{2, 2}}};
  EXPECT_EQ(error_of([&] { wk::topk_backward(ctx, dvalues, indices, dx); }),
            "topk_backward: k = 3 (dvalues, axis 1) exceeds the length of dx, 2");
  EXPECT_TRUE(error_of([&] {
                wk::topk_backward(ctx, dvalues, indices, dvalues);
              }).starts_with("topk_backward: dx may overlap dvalues"));
  EXPECT_TRUE(dx.IsUntouched() && dvalues.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
