// Adds many terms to the totals on the device, in a fixed order.
#pragma once

#include "wavekit/collective/reduce.hpp"
#include "wavekit/ops/metrics/metrics.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct MergeMetrics {
  static constexpr bool kIsCommutative = true;

  WAVEKIT_DEVICE void operator()(Metrics& sum, const Metrics& other) const { sum += other; }
};

struct StoredMetrics {
  WAVEKIT_DEVICE void operator()(Metrics& sum, long_index_t i) const { sum += parts[i]; }

  const Metrics* parts;
};

// A grid of one block adds its sum, and `samples`, to `sums[0]`. In a larger one, each block
// stores its own.
struct FoldMetricsKernel {
  static constexpr int kMaxThreads = 256;

  template <class Term>
  WAVEKIT_DEVICE void operator()(const Term& term, long_index_t count, long_index_t samples,
                                 Metrics* sums) const {
    const int thread = get_thread_local_1d_id();
    const long_index_t threads = long_index_t{get_grid_size()} * kMaxThreads;
    Metrics sum;
    for (long_index_t i = get_block_1d_id() * kMaxThreads + thread; i < count; i += threads) {
      term(sum, i);
    }
    sum =
        block_reduce_once(sum, MergeMetrics{}, Metrics{}, *shared_memory<BlockScratch<Metrics>>());
    if (thread != 0) return;
    if (get_grid_size() == 1) {
      sum.samples += samples;
      sum += sums[0];
    }
    sums[get_block_1d_id()] = sum;
  }
};

// Adds `term(sum, i)` for each i under `count`, and `samples` more samples.
template <class Term>
void fold_metrics(Context& ctx, const Term& term, long_index_t count, long_index_t samples,
                  Metrics* totals) {
  constexpr int kThreads = FoldMetricsKernel::kMaxThreads;
  constexpr long_index_t kTermsPerBlock = 4L * kThreads;
  const DeviceProperties& device = ctx.Device();
  const long_index_t blocks =
      math::min(math::integer_divide_ceil(count, kTermsPerBlock),
                device.multiprocessors * (device.threads_per_multiprocessor / kThreads));
  LaunchConfig config{.block = kThreads, .shared_bytes = sizeof(BlockScratch<Metrics>)};
  if (blocks <= 1) return launch(ctx, FoldMetricsKernel{}, config, term, count, samples, totals);
  const Scratch scratch = ctx.ScratchForCall(blocks * sizeof(Metrics));
  auto* parts = scratch.At<Metrics>();
  config.grid = blocks;
  launch(ctx, FoldMetricsKernel{}, config, term, count, samples, parts);
  config.grid = 1;
  launch(ctx, FoldMetricsKernel{}, config, StoredMetrics{parts}, blocks, samples, totals);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
