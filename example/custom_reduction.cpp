// The log-likelihood of each of several mixtures, by a reduction operator of our own.
#include <cmath>
#include <cstdio>
#include <vector>

#include "wavekit/reduce.hpp"
#include "wavekit/runtime/device_tensor.hpp"

namespace wk = wavekit;

// Adds numbers that are given as logarithms, and that would underflow as they are.
struct LogAddExp {
  template <class T>
  WAVEKIT_HOST_DEVICE static constexpr T GetIdentityValue() {
    return wk::NumericLimits<T>::NegativeInfinity();
  }

  WAVEKIT_DEVICE void operator()(float& sum, float term) const {
    const float high = fmaxf(sum, term);
    const float low = fminf(sum, term);
    sum = low == GetIdentityValue<float>() ? high : high + log1pf(expf(low - high));
  }
};

int main() try {
  constexpr int kMixtures = 4;
  constexpr int kComponents = 1000;
  std::vector<float> logarithms(kMixtures * kComponents);
  for (int i = 0; i < kMixtures * kComponents; ++i) {
    const int mixture = i / kComponents;
    logarithms[i] = static_cast<float>(-200 - mixture * 50 - i % 7);
  }

  wk::Context ctx;
  wk::DeviceTensor<float, 2> components(ctx, {kMixtures, kComponents});
  wk::DeviceTensor<float, 1> likelihoods(ctx, {kMixtures});
  components.CopyFrom(logarithms);
  wk::reduce_tensor(ctx, components, likelihoods, LogAddExp{}, {.axes = {1}});
  const std::vector<float> results = likelihoods.ToVector();

  bool right = true;
  for (int mixture = 0; mixture < kMixtures; ++mixture) {
    double sum = 0;
    for (int i = 0; i < kComponents; ++i)
      sum += std::exp(double{logarithms[mixture * kComponents + i]});
    std::printf("mixture %d: %.4f (expected %.4f)\n", mixture, results[mixture], std::log(sum));
    right = right && std::fabs(results[mixture] - std::log(sum)) < 1e-3;
  }
  return right ? 0 : 1;
} catch (const wk::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
