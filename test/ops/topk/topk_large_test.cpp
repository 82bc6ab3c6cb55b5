#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "wavekit/topk.hpp"

namespace wavekit_test {
namespace {

// Zeros, but for the last elements.
wk::DeviceTensor<std::int8_t, 2> zeros_ending_in(wk::Context& ctx, std::int64_t rows,
                                                 std::int64_t length,
                                                 const std::vector<std::int8_t>& last) {
  wk::DeviceTensor<std::int8_t, 2> x{ctx, {rows, length}};
  wk::platform::fill_bytes(ctx.Stream(), x.Data(), 0, x.Size());
  wk::platform::copy_bytes(ctx.Stream(), x.Data() + x.Size() - last.size(), last.data(),
                           last.size());
  ctx.Synchronize();
  return x;
}

TEST(TopkLarge, FindsWinnersPastTheRangeOf32Bits) {
  wk::Context ctx;
  for (const std::int64_t n : {(1LL << 29), (1LL << 31) - 1, (1LL << 32) + 77}) {
    const auto x = zeros_ending_in(ctx, 1, n, {5, 0, 7});
    for (const std::int64_t k : {4, 20000}) {
      const GuardedTensor<std::int8_t> values{ctx, {{1, k}}};
      const GuardedTensor<std::int64_t> indices{ctx, {{1, k}}};
      wk::topk(ctx, x, values, indices);
      Extents expected(k);
      std::iota(expected.begin(), expected.end(), -2);
      expected[0] = n - 1;
      expected[1] = n - 3;
      EXPECT_EQ(indices.Get(), expected) << n;
      EXPECT_EQ(values.Get()[1], 5);
    }
  }
}

TEST(TopkLarge, ReachesRowsPastTheRangeOf32Bits) {
  wk::Context ctx;
  for (const std::int64_t n : {1024, 70000, 1 << 22}) {
    const std::int64_t rows = (1LL << 32) / n + 2;
    const auto x = zeros_ending_in(ctx, rows, n, {5, 0, 7});
    for (const std::int64_t k : {2, 9}) {
      wk::DeviceTensor<std::int8_t, 2> values{ctx, {rows, k}};
      wk::DeviceTensor<int, 2> indices{ctx, {rows, k}};
      wk::topk(ctx, x, values, indices);
      const std::vector<int> found = indices.ToVector();
      EXPECT_EQ(found[(rows - 1) * k], n - 1);
      EXPECT_EQ(found[(rows - 1) * k + 1], n - 3);
      EXPECT_EQ(found[(rows - 1) * k - 1], k - 1);
    }
  }
}

}  // namespace
}  // namespace wavekit_test
