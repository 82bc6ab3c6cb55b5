// The plan of the regimes that give each row a block: its first bound, lists and threads.
#pragma once

#include "wavekit/ops/topk/summary_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Few threads share a row's fixed costs least often, so take more only to fill the device.
constexpr int topk_block_threads(const TopkSetting& setting, const TopkPlan& plan) {
  // The kernel's 64 registers a thread let this many threads share a multiprocessor.
  constexpr int kResidentThreads = 1024;
  // Listing and sorting a winner costs about as much as reading this many bytes.
  constexpr int kBytesPerWinner = 192;
  const TopkShape& shape = setting.shape;
  const DeviceProperties& device = setting.device;
  const int least = math::max(device.wave_size, kMinWaveSize);
  if (setting.tuning.block_size > 0) {
    return math::clamp(1 << whole_log2(setting.tuning.block_size), least, kMaxBlockSize);
  }

  long_index_t bytes_read = shape.RowBytes();
  if (plan.regime == TopkRegime::kStoredSummary) {
    const long_index_t in_best_runs = shape.k << plan.summary.levels[0].run_bits;
    bytes_read = in_best_runs * (shape.Contiguous() ? shape.element_bytes : 16) +
                 math::min(plan.summary.keys_per_row, 8192) * 8;
  }
  bytes_read += kBytesPerWinner * shape.k;
  if (!shape.Contiguous() && shape.state_bytes > 0) bytes_read += 16 * shape.length;

  const long_index_t shared_bytes = plan.block.SharedBytes();
  int threads = least;
  for (; threads < kMaxBlockSize; threads *= 2) {
    const long_index_t blocks = kResidentThreads / threads;
    const bool idle =
        2 * shape.rows <= blocks * device.multiprocessors && bytes_read > threads * 192;
    const bool long_share = bytes_read > threads * 768 && threads < 128;
    // Loads in flight need the cache that shares its memory with the lists.
    const bool crowded = 8 * blocks * shared_bytes > 7 * device.shared_bytes_per_multiprocessor;
    if (!idle && !long_share && !crowded) break;
  }
  return threads;
}

// Lists of up to `capacity` candidates. Returns false if shared memory can't hold k.
constexpr bool plan_lists(const TopkSetting& setting, long_index_t capacity, TopkPlan& plan) {
  const TopkShape& shape = setting.shape;
  BlockTopkPlan& block = plan.block;
  const long_index_t k = shape.k;
  const int item_bytes = 2 * shape.key_bytes;
  const long_index_t room = setting.device.shared_bytes_per_block - kBlockTopkFixedBytes - 32;
  const bool has_runs = plan.summary.level_count > 0 && block.first_bound != FirstBound::kSample;
  const long_index_t key_bytes = block.first_bound == FirstBound::kStoredSummary
                                     ? 0
                                     : plan.summary.keys_per_row * shape.key_bytes;
  const long_index_t map_bytes = math::integer_divide_ceil(shape.length, 32) * 8;
  block.sorts =
      shape.sorted || k < 128 || map_bytes > math::min(4 * capacity * item_bytes, room / 2);

  // Without runs or a sort, only the second list is ever filled.
  const bool one_list = !has_runs && !block.sorts;
  const long_index_t most = one_list ? room - math::max(key_bytes, map_bytes) : room / 2;
  capacity = math::max(math::min(capacity, most / item_bytes), k);
  const long_index_t sort_limit = math::min(capacity, k + k / 4 + 32);
  const long_index_t first_items = has_runs ? capacity : (block.sorts ? sort_limit : 0);
  const long_index_t first =
      math::max(first_items * item_bytes, key_bytes, block.sorts ? 0 : map_bytes);
  const long_index_t second =
      math::max(capacity * item_bytes, has_runs && !block.sorts ? map_bytes : 0);
  if (first + second > room) return false;

  block.capacity = static_cast<int>(capacity);
  block.sort_limit = static_cast<int>(sort_limit);
  block.first_bytes = static_cast<int>(math::integer_least_multiple(first, kVectorBytes));
  block.second_bytes = static_cast<int>(math::integer_least_multiple(second, kVectorBytes));
  plan.threads = topk_block_threads(setting, plan);
  return true;
}

// Returns how many candidates are likely to reach the sample's bound, at most.
constexpr long_index_t plan_sample(const TopkSetting& setting, TopkPlan& plan) {
  const TopkTuning& tuning = setting.tuning;
  const long_index_t k = setting.shape.k;
  const long_index_t run = math::max(k / 128, setting.shape.length / 4096, 8);
  const int bits = math::min(whole_log2(tuning.run_length > 0 ? tuning.run_length : run), 24);
  add_summary_level(setting.shape, bits, plan.summary);
  // About this many winners are in the sample, give or take its square root.
  const long_index_t expected = (k >> bits) + 1;
  const long_index_t rank =
      math::max(expected + tuning.sample_margin * (whole_root(expected) + 1), 1);
  plan.block.sample_rank = static_cast<int>(math::min(rank, k));
  return (rank + rank / 8 + 3 * whole_root(rank) + 4) << bits;
}

// Returns false if `plan.regime` can't serve the call.
constexpr bool plan_block_topk(const TopkSetting& setting, TopkPlan& plan) {
  const TopkShape& shape = setting.shape;
  if (!setting.kernels.block || shape.length > 1 << 29) return false;
  long_index_t capacity = shape.k + shape.k / 2 + 64;
  if (plan.regime == TopkRegime::kOwnSummary) {
    if (!shape.Contiguous()) return false;
    plan.block.first_bound = FirstBound::kOwnSummary;
    add_summary_level(shape, summary_run_bits(setting), plan.summary);
  } else if (plan.regime == TopkRegime::kStoredSummary) {
    if (!setting.kernels.summary) return false;
    plan.block.first_bound = FirstBound::kStoredSummary;
    plan_stored_summary(setting, summary_run_bits(setting), plan);
    if (shape.Contiguous()) add_upper_levels(setting, plan);
    ScratchLayout layout;
    place_summary(shape, layout, plan);
    plan.scratch.bytes = layout.Bytes();
  } else if (plan.regime == TopkRegime::kSample) {
    plan.block.first_bound = FirstBound::kSample;
    capacity = math::max(capacity, plan_sample(setting, plan));
  }
  if (setting.tuning.list_capacity > 0) capacity = setting.tuning.list_capacity;
  return plan_lists(setting, math::min(capacity, shape.length), plan);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
