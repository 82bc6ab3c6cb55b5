// The likeliest next tokens of each sequence, at that sequence's own temperature, in one read.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/softmax_topk.hpp"

namespace wk = wavekit;

struct AtTemperature {
  WAVEKIT_DEVICE void operator()(float& y, float logit, const wk::MultiIndex<2>& index) const {
    y = logit * inverse_temperatures[index[0]];
  }

  const float* inverse_temperatures;
};

int main() {
  constexpr int kVocabulary = 32000;
  constexpr int kTop = 3;
  const std::vector<float> inverse_temperatures{0.5, 1, 2};
  const int sequences = static_cast<int>(inverse_temperatures.size());
  std::vector<wk::bhalf_t> host(sequences * kVocabulary, 0);
  for (int row = 0; row < sequences; ++row) {
    for (int rank = 0; rank < kTop; ++rank) host[row * kVocabulary + 9000 * rank + row] = 12 - rank;
  }

  wk::Context ctx;
  wk::DeviceTensor<wk::bhalf_t, 2> logits{ctx, {sequences, kVocabulary}};
  wk::DeviceTensor<float, 1> scales{ctx, {sequences}};
  wk::DeviceTensor<float, 2> probabilities{ctx, {sequences, kTop}};
  wk::DeviceTensor<std::int32_t, 2> tokens{ctx, {sequences, kTop}};
  logits.CopyFrom(host);
  scales.CopyFrom(inverse_temperatures);

  wk::softmax_topk(ctx, wk::transform_input(logits, AtTemperature{scales.Data()}), probabilities,
                   tokens);

  const std::vector probability = probabilities.ToVector();
  const std::vector token = tokens.ToVector();
  bool right = true;
  for (int row = 0; row < sequences; ++row) {
    const auto weight = [&](int logit) {
      return std::exp(double{inverse_temperatures[row]} * logit);
    };
    const double sum = kVocabulary - kTop + weight(12) + weight(11) + weight(10);
    for (int rank = 0; rank < kTop; ++rank) {
      right &= token[row * kTop + rank] == 9000 * rank + row;
      right &= std::abs(probability[row * kTop + rank] * sum / weight(12 - rank) - 1) < 4e-6;
    }
    std::printf("At temperature %.1f, token %d has probability %.4f\n",
                1 / inverse_temperatures[row], token[row * kTop], probability[row * kTop]);
  }
  std::puts(right ? "correct" : "WRONG");
  return right ? 0 : 1;
}
