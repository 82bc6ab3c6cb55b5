// Softmax, reduction, top-k and transpose on a batch of a language model's logits.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <numeric>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "wavekit/wavekit.hpp"

namespace {

namespace wk = wavekit;
using Floats = std::span<const float>;

constexpr bool kOnGpu = std::string_view(wk::kBackendName) != "emulator";
constexpr std::size_t kRows = kOnGpu ? 256 : 3;
constexpr std::size_t kVocabulary = 128256;
constexpr std::size_t kTop = 50;

template <class T>
std::span<const T> row_of(const std::vector<T>& matrix, std::size_t row) {
  return std::span(matrix).subspan(row * matrix.size() / kRows, matrix.size() / kRows);
}

bool is_softmax(Floats logits, Floats probabilities) {
  double sum = 0;
  for (const double logit : logits) sum += std::exp(logit);
  return std::ranges::equal(logits, probabilities, [&](double logit, double probability) {
    return std::abs(probability * sum / std::exp(logit) - 1) <= 4e-6;
  });
}

bool is_top(Floats logits, Floats values, std::span<const std::int32_t> tokens) {
  std::vector<std::int32_t> order(logits.size());
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + kTop, order.end(), [&](int a, int b) {
    return logits[a] != logits[b] ? logits[a] > logits[b] : a < b;
  });
  order.resize(kTop);
  return std::ranges::equal(order, tokens) &&
         std::ranges::equal(order, values, {}, [&](int token) { return logits[token]; });
}

// Runs an operation and says how it did: on a GPU, also how fast it moved its `bytes`.
template <class Operation, class RowCheck>
bool show(wk::Context& ctx, const char* name, std::size_t bytes, Operation operation,
          RowCheck is_right) {
  bool right = true;
  for (std::size_t row = 0; row < kRows; ++row) right = right && is_right(row);
  std::printf("  %-10s %s", name, right ? "correct" : "WRONG  ");
  if (kOnGpu) {
    const double microseconds = 1e3 * wk::profile(ctx, {.measure_iters = 50}, operation);
    std::printf(" %8.1f us %6.0f GB/s", microseconds, bytes / microseconds / 1e3);
  }
  std::printf("\n");
  return right;
}

bool run() {
  wk::Context ctx;
  std::printf("WaveKit on %s (%s): %zu x %zu float logits\n", ctx.Device().name, wk::kBackendName,
              kRows, kVocabulary);

  std::vector<float> host(kRows * kVocabulary);
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 1.5);
  std::ranges::generate(host, [&] { return normal(random); });
  const std::size_t bytes = host.size() * sizeof(float);

  wk::DeviceTensor<float, 2> logits(ctx, {kRows, kVocabulary});
  wk::DeviceTensor<float, 2> probabilities(ctx, {kRows, kVocabulary});
  wk::DeviceTensor<float, 1> maxima(ctx, {kRows});
  wk::DeviceTensor<float, 2> values(ctx, {kRows, kTop});
  wk::DeviceTensor<std::int32_t, 2> tokens(ctx, {kRows, kTop});
  wk::DeviceTensor<float, 2> by_token(ctx, {kVocabulary, kRows});
  logits.CopyFrom(host);

  const auto softmax = [&] { wk::softmax(ctx, logits, probabilities); };
  const auto maximum = [&] {
    wk::reduce_tensor<wk::ReduceTensorOp::MAX>(ctx, logits, maxima, {.axes = {1}});
  };
  const auto topk = [&] { wk::topk(ctx, logits, values, tokens); };
  const auto transpose = [&] { wk::transpose(ctx, logits, by_token); };
  softmax();
  maximum();
  topk();
  transpose();

  const std::vector got_probabilities = probabilities.ToVector();
  const std::vector got_maxima = maxima.ToVector();
  const std::vector got_values = values.ToVector();
  const std::vector got_tokens = tokens.ToVector();
  const std::vector got_by_token = by_token.ToVector();

  bool right = show(ctx, "softmax", 2 * bytes, softmax, [&](std::size_t row) {
    return is_softmax(row_of(host, row), row_of(got_probabilities, row));
  });
  right &= show(ctx, "row max", bytes, maximum, [&](std::size_t row) {
    return got_maxima[row] == std::ranges::max(row_of(host, row));
  });
  right &= show(ctx, "top 50", bytes, topk, [&](std::size_t row) {
    return is_top(row_of(host, row), row_of(got_values, row), row_of(got_tokens, row));
  });
  right &= show(ctx, "transpose", 2 * bytes, transpose, [&](std::size_t row) {
    for (std::size_t token = 0; token < kVocabulary; ++token) {
      if (got_by_token[token * kRows + row] != row_of(host, row)[token]) return false;
    }
    return true;
  });
  if (!right) return false;

  std::printf("The first row's likeliest tokens:\n");
  for (int rank = 0; rank < 3; ++rank) {
    const int token = got_tokens[rank];
    std::printf("  %6d  logit %.3f  probability %.5f\n", token, got_values[rank],
                got_probabilities[token]);
  }
  return true;
}

}  // namespace

int main() try { return run() ? 0 : 1; } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
