// Inputs that are valid, or can't be refused, but that no operation of ours would produce.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/wavekit.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;

auto as_bools(const GuardedTensor<std::uint8_t>& bytes) {
  return wk::make_tensor_view(reinterpret_cast<const bool*>(bytes.Data()), bytes.Lengths(),
                              bytes.Strides());
}

TEST(BoolBytes, AnyButZeroIsTrue) {
  wk::Context ctx;
  const std::uint8_t pattern[] = {0, 2, 255, 1};
  // Along rows and along columns, which between them reach every kind of load.
  for (const Placement& at :
       {Placement{{1, 4}}, Placement{{40, 12}, {}, 1}, Placement{{30, 132}},
        Placement{{2, 4000}, {}, 3}, Placement{{300, 40}, {1, 300}}, Placement{{3, 400}, {1, 3}}}) {
    const std::int64_t rows = at.lengths[0];
    const std::int64_t length = at.lengths[1];
    std::vector<std::uint8_t> bytes(rows * length);
    std::vector<float> numbers(rows * length);
    for (std::size_t i = 0; i < bytes.size(); ++i)
      numbers[i] = (bytes[i] = pattern[i % 4]) != 0 ? 1 : 0;
    const GuardedTensor<std::uint8_t> x{ctx, at, bytes};

    const GuardedTensor<float> floats{ctx, {at.lengths}};
    wk::cast(ctx, as_bools(x), floats);
    EXPECT_EQ(floats.Get(), numbers) << at;

    const GuardedTensor<int> result{ctx, {{rows, 1}}};
    const GuardedTensor<int> index{ctx, {{rows, 1}}};
    wk::reduce_tensor<ADD>(ctx, as_bools(x), result, {.axes = {1}});
    EXPECT_EQ(result.Get(), std::vector<int>(rows, length / 4 * 3)) << at;
    // The first true element wins, and not the greatest byte.
    wk::reduce_tensor<MAX>(ctx, as_bools(x), result, index, {.axes = {1}});
    EXPECT_EQ(result.Get(), std::vector(rows, 1)) << at;
    EXPECT_EQ(index.Get(), std::vector(rows, 1)) << at;
    const GuardedTensor<int> best{ctx, {{rows, 1}}};
    const GuardedTensor<int> place{ctx, {{rows, 1}}};
    wk::topk(ctx, as_bools(x), best, place);
    EXPECT_EQ(best.Get(), std::vector(rows, 1)) << at;
    EXPECT_EQ(place.Get(), std::vector(rows, 1)) << at;
  }
}

TEST(RepeatedIndices, GetTheSumOfTheirGradients) {
  wk::Context ctx;
  constexpr int kLength = 150;
  for (const int k : {5, 100}) {
    // Only the second row has repeats.
    std::vector<int> positions(2 * k);
    for (int slot = 0; slot < 2 * k; ++slot) positions[slot] = slot < k ? slot + 3 : slot % 3 * 40;
    const std::vector<float> incoming = random_values<float>(2 * k, 1, -1, 1);
    const GuardedTensor<int> indices{ctx, {{2, k}}, positions};
    const GuardedTensor<float> dvalues{ctx, {{2, k}}, incoming};
    const GuardedTensor<float> x{ctx, {{2, kLength}}, std::vector<float>(2 * kLength)};
    std::vector<double> sums(2 * kLength);
    std::vector<double> counts(2 * kLength);
    double totals[2] = {};
    for (int slot = 0; slot < 2 * k; ++slot) {
      sums[slot / k * kLength + positions[slot]] += incoming[slot];
      ++counts[slot / k * kLength + positions[slot]];
      totals[slot / k] += incoming[slot];
    }
    const auto expect_gradient = [&](const auto& call, const auto& expected_at) {
      const GuardedTensor<float> dx{ctx, {{2, kLength}}};
      call(dx);
      const std::vector<float> got = dx.Get();
      for (int i = 0; i < 2 * kLength; ++i) ASSERT_NEAR(got[i], expected_at(i), 1e-5) << i;
    };
    expect_gradient([&](auto& dx) { wk::topk_backward(ctx, dvalues, indices, dx); },
                    [&](int i) { return sums[i]; });
    // Equal logits give equal probabilities.
    expect_gradient(
        [&](auto& dx) { wk::softmax_topk_backward(ctx, x, indices, dvalues, dx, {.log = true}); },
        [&](int i) { return sums[i] - totals[i / kLength] / kLength; });
    expect_gradient(
        [&](auto& dx) {
          wk::softmax_topk_backward(ctx, x, indices, dvalues, dx,
                                    {.renormalize = true, .log = true});
        },
        [&](int i) { return sums[i] - counts[i] * totals[i / kLength] / k; });
  }
}

// Gives another value each time, as a dropout with a shared counter would.
struct Impure {
  WAVEKIT_DEVICE void operator()(float& y, float /*x*/) const {
    const unsigned count = wk::atomic_add(counter, 1);
    const unsigned noise = count * count * 0x9E3779B9U >> 12;
    y = static_cast<float>(static_cast<int>(noise % spread) + drift * static_cast<int>(count));
  }

  unsigned* counter;
  unsigned spread;
  int drift;
};

TEST(ImpureTransform, NeitherHangsTopkNorMakesItStray) {
  using enum wk::TopkRegime;
  wk::Context ctx;
  constexpr int kLength = 20000;
  const GuardedTensor<unsigned> counter{ctx, {{1}}, {0}};
  const GuardedTensor<float> x{ctx, {{2, kLength}, {}, 1}, std::vector<float>(2 * kLength)};
  for (const wk::TopkRegime regime : {kOwnSummary, kStoredSummary, kSample, kWholeRow, kRadix}) {
    for (const int drift : {-1, 0, 1}) {
      for (const bool sorted : {false, true}) {
        const GuardedTensor<float> values{ctx, {{2, 50}}};
        const GuardedTensor<int> indices{ctx, {{2, 50}}, std::vector(100, 0)};
        const Impure impure{counter.Data(), sorted ? 3U : 100000U, drift};
        wk::detail::tuned_topk(ctx, wk::transform_input(x, impure), nullptr, values, indices,
                               {.sorted = sorted}, {regime});
        values.Get();  // checks the guard bytes
        for (const int index : indices.Get()) ASSERT_TRUE(0 <= index && index < kLength) << index;
      }
    }
  }
}

}  // namespace
}  // namespace wavekit_test
