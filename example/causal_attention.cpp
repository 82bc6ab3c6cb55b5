// Scaled, causally masked attention weights in one kernel: the mask is applied as scores are read.
#include <cmath>
#include <cstdio>
#include <vector>

#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/softmax.hpp"

namespace wk = wavekit;

namespace {

// The index is (head, query, key). A query sees no later key.
struct CausalMask {
  WAVEKIT_DEVICE void operator()(float& y, float score, const wk::MultiIndex<3>& index) const {
    y = index[2] <= index[1] ? score : wk::NumericLimits<float>::NegativeInfinity();
  }
};

}  // namespace

int main() {
  constexpr int kHeads = 4;
  constexpr int kTokens = 192;
  const double scale = 1 / std::sqrt(64);

  std::vector<wk::half_t> host(kHeads * kTokens * kTokens);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = 20 * std::sin(i);

  wk::Context ctx;
  wk::DeviceTensor<wk::half_t, 3> scores{ctx, {kHeads, kTokens, kTokens}};
  wk::DeviceTensor<wk::half_t, 3> weights{ctx, {kHeads, kTokens, kTokens}};
  scores.CopyFrom(host);
  wk::softmax(ctx, wk::transform_input(scores, CausalMask{}), weights, {.scale = scale});

  const std::vector<wk::half_t> results = weights.ToVector();
  int wrong = 0;
  for (int row = 0; row < kHeads * kTokens; ++row) {
    const auto weight = [&](int key) {
      return key <= row % kTokens ? std::exp(scale * host[row * kTokens + key]) : 0;
    };
    double sum = 0;
    for (int key = 0; key < kTokens; ++key) sum += weight(key);
    for (int key = 0; key < kTokens; ++key) {
      const double expected = weight(key) / sum;
      if (!(std::abs(results[row * kTokens + key] - expected) <= 1e-3 * expected)) ++wrong;
    }
  }
  std::printf("%d of %zu attention weights are wrong\n", wrong, results.size());
  return wrong == 0 ? 0 : 1;
}
