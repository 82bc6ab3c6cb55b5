// A mixture-of-experts router: each token's two best experts, with weights that sum to 1, and the
// gradient back to the gate's logits.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/softmax_topk.hpp"

namespace wk = wavekit;

int main() {
  constexpr int kTokens = 100;
  constexpr int kExperts = 16;
  std::vector<float> gate(kTokens * kExperts);
  for (int token = 0; token < kTokens; ++token) {
    gate[token * kExperts + token % kExperts] = 1 + std::log(3.0F);
    gate[token * kExperts + (token + 5) % kExperts] = 1;
  }

  wk::Context ctx;
  wk::DeviceTensor<float, 2> logits{ctx, {kTokens, kExperts}};
  wk::DeviceTensor<float, 2> weights{ctx, {kTokens, 2}};
  wk::DeviceTensor<std::int32_t, 2> experts{ctx, {kTokens, 2}};
  logits.CopyFrom(gate);

  // With static shapes and axes, the call is planned at compile time.
  const wk::Sequence<kTokens, kExperts> all;
  const wk::Sequence<kTokens, 2> best;
  wk::softmax_topk(
      ctx, wk::make_tensor_view(logits.Data(), all), wk::make_tensor_view(weights.Data(), best),
      wk::make_tensor_view(experts.Data(), best), wk::Sequence<1>{}, {.renormalize = true});

  // With the weights as their own gradient, the loss is half the sum of their squares.
  wk::DeviceTensor<float, 2> dlogits{ctx, {kTokens, kExperts}};
  wk::softmax_topk_backward(ctx, logits, experts, weights, dlogits, {.renormalize = true});

  const std::vector chosen = experts.ToVector();
  const std::vector weight = weights.ToVector();
  const std::vector gradient = dlogits.ToVector();
  bool right = true;
  for (int token = 0; token < kTokens; ++token) {
    right &=
        chosen[2 * token] == token % kExperts && chosen[2 * token + 1] == (token + 5) % kExperts;
    right &= std::abs(weight[2 * token] - 0.75) < 1e-6;
    right &= std::abs(gradient[token * kExperts + token % kExperts] - 0.09375) < 1e-6;
  }
  std::printf("Token 0 goes to expert %d (%.2f) and expert %d (%.2f): %s\n", chosen[0], weight[0],
              chosen[1], weight[1], right ? "correct" : "WRONG");
  return right ? 0 : 1;
}
