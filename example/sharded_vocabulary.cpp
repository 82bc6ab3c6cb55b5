// A language model's vocabulary, split across MPI ranks: the loss, its gradient and the likeliest
// tokens, without gathering the logits. Each rank checks them against the unsharded calls.
// docs/sharding.md has the commands to build and run it.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <vector>

#include "wavekit/cross_entropy.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/sharded.hpp"
#include "wavekit/sharded/mpi.hpp"

namespace {

namespace wk = wavekit;
using Floats = std::vector<float>;

constexpr std::int64_t kTokens = 6;
constexpr std::int64_t kVocabulary = 50257;
constexpr std::int64_t kTop = 40;
constexpr wk::CrossEntropyOptions kLoss{.label_smoothing = 0.1, .grad_scale = 1.0 / kTokens};

// Columns `first` to `first + count - 1` of the logits. Many are equal, so top-k has ties to break.
Floats make_logits(std::int64_t first, std::int64_t count) {
  Floats logits;
  for (std::int64_t token = 0; token < kTokens; ++token) {
    for (std::int64_t word = first; word < first + count; ++word) {
      logits.push_back(static_cast<float>((word * word + 7919 * token) % 4099) / 256);
    }
  }
  return logits;
}

// One step's tensors, for some columns of the vocabulary.
struct Step {
  Step(wk::Context& ctx, std::int64_t first, std::int64_t count)
      : logits(ctx, {kTokens, count}),
        labels(ctx, {kTokens}),
        loss(ctx, {kTokens}),
        top_logits(ctx, {kTokens, kTop}),
        top_words(ctx, {kTokens, kTop}) {
    logits.CopyFrom(make_logits(first, count));
    labels.CopyFrom(std::vector<std::int64_t>{0, 464, 20000, -100, 35000, kVocabulary - 1});
  }

  wk::DeviceTensor<float, 2> logits;  // and then their gradient
  wk::DeviceTensor<std::int64_t, 1> labels;
  wk::DeviceTensor<float, 1> loss;
  wk::DeviceTensor<float, 2> top_logits;
  wk::DeviceTensor<std::int32_t, 2> top_words;
};

bool is_close(float a, float b) { return std::abs(a - b) <= 1e-5F * std::abs(b) + 1e-11F; }

bool agree(const Step& shard, std::int64_t offset, const Step& whole) {
  const std::int64_t count = shard.logits.Length(1);
  const Floats part = shard.logits.ToVector();
  const Floats all = whole.logits.ToVector();
  bool same = shard.top_words.ToVector() == whole.top_words.ToVector() &&
              shard.top_logits.ToVector() == whole.top_logits.ToVector() &&
              std::ranges::equal(shard.loss.ToVector(), whole.loss.ToVector(), is_close);
  for (std::int64_t i = 0; i < kTokens * count; ++i) {
    same = same && is_close(part[i], all[i / count * kVocabulary + offset + i % count]);
  }
  return same;
}

bool run() {
  wk::Context ctx;  // On a machine with several GPUs, give each rank its own `.device`.
  wk::sharded::MpiCommunicator comm{MPI_COMM_WORLD};
  const std::int64_t offset = kVocabulary * comm.Rank() / comm.Size();
  const std::int64_t end = kVocabulary * (comm.Rank() + 1) / comm.Size();

  Step shard{ctx, offset, end - offset};
  wk::sharded::topk(ctx, comm, shard.logits, offset, shard.top_logits, shard.top_words);
  wk::sharded::cross_entropy(ctx, comm, shard.logits, offset, shard.labels, shard.loss,
                             shard.logits, kLoss);

  Step whole{ctx, 0, kVocabulary};
  wk::topk(ctx, whole.logits, whole.top_logits, whole.top_words);
  wk::cross_entropy(ctx, whole.logits, whole.labels, whole.loss, whole.logits, kLoss);

  const bool same = agree(shard, offset, whole);
  std::printf("rank %d of %d, words %ld to %ld: first loss %.5f, best word %d: %s\n", comm.Rank(),
              comm.Size(), offset, end - 1, shard.loss.ToVector().front(),
              shard.top_words.ToVector().front(), same ? "as unsharded" : "MISMATCH");
  return same;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const bool same = run();
  MPI_Finalize();
  return same ? 0 : 1;
} catch (const std::exception& error) {
  // The other ranks may be waiting for this one.
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
