// The values that fast-math flags would lose: subnormal numbers, NaN, infinities and rounding
// errors.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "builds/libraries.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace wavekit_test {
namespace {

constexpr float kLeast = 0x1p-149F;
constexpr auto kNanF = static_cast<float>(kNan);
constexpr auto kInfF = static_cast<float>(kInf);
const wk::ReduceOptions kSkippingNan{.nan = wk::NanPropagation::NOT_PROPAGATE_NAN};

// Linking with -ffast-math also makes the CPU flush subnormal numbers.
template <class Call>
void on_a_flushing_cpu(const Call& call) {
#if defined(__x86_64__)
  constexpr unsigned kFlushInputsAndResults = 0x8040;
  const unsigned before = _mm_getcsr();
  _mm_setcsr(before | kFlushInputsAndResults);
  const wk::detail::ScopeExit restore{[before] { _mm_setcsr(before); }};
#endif
  call();
}

class FastMath : public testing::Test {
 protected:
  template <class T>
  GuardedTensor<T> Tensor(const std::vector<T>& values) {
    return {ctx_, {{std::ssize(values)}}, values};
  }

  template <class T>
  GuardedTensor<T> Output(int n = 1) {
    return {ctx_, {{n}}};
  }

  template <class T>
  T Sum(const std::vector<T>& values, const wk::ReduceOptions& options = {}) {
    const auto x = Tensor(values);
    const auto y = Output<T>();
    on_a_flushing_cpu([&] { fast_math::add(x.Data(), x.Size(), y.Data(), options); });
    return y.Get()[0];
  }

  int ArgMax(const std::vector<float>& values, const wk::ReduceOptions& options = {}) {
    const auto x = Tensor(values);
    const auto y = Output<float>();
    const auto index = Output<int>();
    on_a_flushing_cpu([&] { fast_math::max(x.Data(), x.Size(), y.Data(), index.Data(), options); });
    EXPECT_TRUE(same_bits(y.Get(), {values.at(index.Get()[0])}));
    return index.Get()[0];
  }

  std::vector<float> Softmax(const std::vector<float>& values,
                             const wk::SoftmaxOptions& options = {}, bool log = false) {
    const auto x = Tensor(values);
    const auto y = Output<float>(x.Size());
    on_a_flushing_cpu([&] { fast_math::softmax(x.Data(), x.Size(), y.Data(), options, log); });
    return y.Get();
  }

  float Loss(const std::vector<float>& logits, double smoothing) {
    const auto x = Tensor(logits);
    const auto label = Tensor<int>({0});
    const auto loss = Output<float>();
    on_a_flushing_cpu([&] {
      fast_math::cross_entropy(x.Data(), x.Size(), label.Data(), loss.Data(), smoothing);
    });
    return loss.Get()[0];
  }

  // The norm, and then its gradient.
  std::vector<float> Norm(const std::vector<float>& values) {
    const auto x = Tensor(values);
    const auto dy = Tensor<float>({1});
    const auto y = Output<float>();
    const auto dx = Output<float>(x.Size());
    on_a_flushing_cpu(
        [&] { fast_math::norm2(x.Data(), x.Size(), y.Data(), dy.Data(), dx.Data()); });
    std::vector<float> results = dx.Get();
    results.insert(results.begin(), y.Get()[0]);
    return results;
  }

 private:
  wk::Context ctx_;
};

TEST_F(FastMath, SubnormalNumbersAreOrdered) {
  constexpr int kWinners = 50;
  for (const int n : {60, 1000, 100000}) {
    // 7 has no factor in common with any n, so each multiple of kLeast appears once.
    std::vector<float> row(n);
    std::vector<float> least(kWinners);
    std::vector<int> positions(kWinners);
    for (int i = 0; i < n; ++i) {
      const int rank = i * 7 % n;
      row[i] = -kLeast * static_cast<float>(n - rank);
      if (rank < kWinners) least[rank] = row[positions[rank] = i];
    }
    const auto x = Tensor(row);
    const auto values = Output<float>(kWinners);
    const auto indices = Output<int>(kWinners);
    on_a_flushing_cpu(
        [&] { fast_math::smallest(x.Data(), n, values.Data(), indices.Data(), kWinners); });
    EXPECT_EQ(indices.Get(), positions);
    EXPECT_TRUE(same_bits(values.Get(), least));
    EXPECT_EQ(ArgMax(row), std::ranges::max_element(row) - row.begin());
  }
  EXPECT_EQ(ArgMax({kLeast, 3 * kLeast, 2 * kLeast}), 1);
}

TEST_F(FastMath, SubnormalNumbersAreSummed) {
  EXPECT_EQ(Sum(std::vector(1000, 3 * kLeast)), 3000 * kLeast);
  EXPECT_EQ(Sum(std::vector(1000, 0x1p-1070)), 1000 * 0x1p-1070);
  const std::vector<float> tiny = Norm(std::vector(1 << 16, 0x1p-140F));
  EXPECT_EQ(tiny[0], 0x1p-132F);
  EXPECT_EQ(tiny[1], 0x1p-8F);
}

TEST_F(FastMath, QuotientsKeepTheirRange) {
  const std::vector<float> huge = Norm({9e37F, 1.2e38F});
  EXPECT_FLOAT_EQ(huge[0], 1.5e38F);
  EXPECT_FLOAT_EQ(huge[1], 0.6F);
  EXPECT_FLOAT_EQ(huge[2], 0.8F);
}

TEST_F(FastMath, SumsKeepTheirCompensationAndRange) {
  constexpr int kCount = 1 << 18;
  EXPECT_NEAR(Sum(std::vector(kCount, 0.1)), 0.1 * kCount, 0x1p-52 * 0.1 * kCount);
  EXPECT_EQ(Sum<float>({3e38F, 3e38F, -3e38F}), 3e38F);
  EXPECT_EQ(Sum<double>({1e308, 1e308}, {.alpha = 0.25}), 5e307);
}

TEST_F(FastMath, NanAndInfinityFollowTheRules) {
  EXPECT_EQ(Sum<float>({1, kNanF, 2}, kSkippingNan), 3);
  EXPECT_EQ(Sum<double>({1, kNan, 2}, kSkippingNan), 3);
  EXPECT_TRUE(std::isnan(Sum<float>({1, kNanF, 2})));
  EXPECT_EQ(Sum<double>({1, -kInf}), -kInf);
  for (const int n : {3, 3000}) {
    std::vector row(n, -kInfF);
    row[1] = kNanF;
    row[2] = -5;
    EXPECT_EQ(ArgMax(row), 1);
    EXPECT_EQ(ArgMax(row, kSkippingNan), 2);
    EXPECT_TRUE(std::isnan(Softmax(row)[2]));
    row[1] = -5;
    EXPECT_EQ(Softmax(row)[0], 0);
    EXPECT_EQ(Softmax(row)[1], 0.5);
    EXPECT_EQ(Softmax(row, {}, true)[0], -kInfF);
    EXPECT_TRUE(std::isnan(Softmax(std::vector(n, -kInfF))[0]));
  }
  EXPECT_EQ(Loss({0, -kInfF}, 0), 0);
  EXPECT_EQ(Loss({0, -kInfF}, 0.1), kInfF);
}

TEST_F(FastMath, SoftmaxKeepsItsAccuracy) {
  // An approximate logarithm is at its worst just above 1.
  EXPECT_NEAR(Softmax({0, -9}, {}, true)[0], -std::log1p(std::exp(-9.0)), 7e-8);
  EXPECT_NEAR(Softmax({0x1p-130F, 0}, {.scale = 0x1p130})[0], 1 / (1 + std::exp(-1.0)), 2e-6);
  EXPECT_EQ(Softmax({0, 0}, {.alpha = 0x1p-140})[0], 0x1p-141F);
  EXPECT_FLOAT_EQ(Loss(std::vector(7, 1e9F), 0.1), std::log(7.0F));
}

TEST_F(FastMath, CastsAreExact) {
  const std::vector<float> values{kLeast, -0x1p-127F, -0.0F, kNanF, -kInfF, 2.5};
  const auto x = Tensor(values);
  const auto wide = Output<double>(6);
  const auto back = Output<float>(6);
  const auto nonzero = Output<std::uint8_t>(6);
  const auto whole = Output<int>(6);
  on_a_flushing_cpu([&] {
    fast_math::cast(x.Data(), 6, wide.Data(), back.Data(), reinterpret_cast<bool*>(nonzero.Data()),
                    whole.Data());
  });
  for (const int i : {0, 1, 2, 4, 5}) {
    EXPECT_TRUE(same_bits<double>({wide.Get()[i]}, {values[i]}));
    EXPECT_TRUE(same_bits<float>({back.Get()[i]}, {values[i]}));
  }
  EXPECT_TRUE(std::isnan(back.Get()[3]));
  EXPECT_EQ(nonzero.Get(), (std::vector<std::uint8_t>{1, 1, 0, 1, 1, 1}));
  EXPECT_EQ(whole.Get(), (std::vector{0, 0, 0, 0, INT32_MIN, 2}));
}

TEST_F(FastMath, ANanOptionIsRefused) {
  EXPECT_EQ(error_of([&] { Softmax({1}, {.scale = kNan}); }), "softmax: scale is NaN");
  EXPECT_EQ(error_of([&] { Sum<float>({1}, {.beta = kNan}); }), "reduce_tensor: beta is NaN");
  EXPECT_EQ(error_of([&] { Loss({1}, kNan); }),
            "cross_entropy: label_smoothing = nan is outside the range 0 to 1");
}

}  // namespace
}  // namespace wavekit_test
