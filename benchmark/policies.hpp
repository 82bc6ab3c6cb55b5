// The named policies, with fields that a case may set at run time, as in `block_size=512`. Each
// field has one line, from which tune.py also reads the values to try.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "harness/case.hpp"
#include "wavekit/engine/resident/policy.hpp"
#include "wavekit/engine/streaming/policy.hpp"
#include "wavekit/ops/copy/policy.hpp"
#include "wavekit/ops/topk/policy.hpp"

namespace bench {

using Values = std::initializer_list<int>;

struct TunableSoftmax : wavekit::SoftmaxPolicy {
  static constexpr auto kDefaults = wavekit::detail::resident::Tuning::Of<SoftmaxPolicy>();

  static void Fields(auto& tuning, auto field) {
    field("small_elements", tuning.small_elements, {0, 1024, 4096, 16384});
    field("block_size", tuning.block_size, {64, 128, 256, 512});
    field("solo_block_size", tuning.solo_block_size, {128, 256, 512, 1024});
    field("largest_block_size", tuning.largest_block_size, {256, 512, 1024});
    field("largest_cluster_size", tuning.largest_cluster_size, {1, 4, 8, 16});
    field("rounds", tuning.iterations, {1, 2, 4, 8});
    field("short_row_bytes", tuning.short_row_bytes, {64, 256, 1024});
    field("staged_row_bytes", tuning.staged_row_bytes, {64, 512, 1024});
    field("staged_lane_bytes", tuning.staged_lane_bytes, {32, 64, 128, 256});
    field("staged_column_bytes", tuning.staged_column_bytes, {16, 64, 256});
    field("tiny_column_bytes", tuning.tiny_column_bytes, {0, 32, 128, 512});
    field("column_bytes", tuning.column_bytes, {64, 128, 256, 512});
  }
};

struct TunableReduce : wavekit::ReducePolicy {
  static constexpr auto kDefaults = wavekit::detail::ReduceTuning::Of<ReducePolicy>();

  static void Fields(auto& tuning, auto field) {
    field("small_elements", tuning.small_elements, {0, 1024, 4096, 16384});
    field("block_size", tuning.block_size, {128, 256, 512, 1024});
    field("vectors_per_lane", tuning.vectors_per_lane, {4, 16, 64, 256});
    field("short_row_bytes", tuning.short_row_bytes, {64, 256, 1024});
    field("long_column_length", tuning.long_column_length, {4, 24, 128});
    field("wide_column_bytes", tuning.wide_column_bytes, {16, 64, 512});
    field("tile_bytes", tuning.tile_bytes, {8192, 16384, 32768, 57344});
    field("strip_bytes", tuning.strip_bytes, {128, 256, 512, 1024, 2048});
    field("unsplit_bytes", tuning.unsplit_bytes, {16384, 65536, 262144});
  }
};

struct TunableTopk : wavekit::TopkPolicy {
  static constexpr auto kDefaults = wavekit::detail::TopkTuning::Of<TopkPolicy>();

  static void Fields(auto& tuning, auto field) {
    field("regime", tuning.regime, {1, 2, 3, 4, 5, 6, 7, 8});
    field("block_size", tuning.block_size, {64, 128, 256, 512, 1024});
    field("run_length", tuning.run_length, {8, 32, 128, 512});
    field("list_capacity", tuning.list_capacity, {512, 1024, 4096});
    field("top_level_keys", tuning.top_level_keys, {2048, 8192, 32768});
    field("sample_margin", tuning.sample_margin, {2, 3, 5});
  }
};

struct TunableCopy : wavekit::CopyPolicy {
  static constexpr auto kDefaults = wavekit::detail::copy_tuning<CopyPolicy>();

  static void Fields(auto& tuning, auto field) {
    field("small_elements", tuning.small_elements, {0, 1024, 4096, 16384});
    field("aligned_row_bytes", tuning.aligned_row_bytes, {32, 128, 512});
    field("unaligned_row_bytes", tuning.unaligned_row_bytes, {256, 1024, 4096});
    field("tile_bytes", tuning.tile_bytes, {4096, 8192, 16384, 32768});
    field("tile_threads", tuning.tile_threads, {64, 128, 256});
    field("output_run_percent", tuning.output_run_percent, {25, 50, 100, 200, 400});
  }
};

template <class Tunable>
inline auto current_tuning = Tunable::kDefaults;

// From now on, calls with this policy get the case's fields, and the defaults for the rest.
template <class Tunable>
void read_policy(const Case& spec) {
  current_tuning<Tunable> = Tunable::kDefaults;
  Tunable::Fields(current_tuning<Tunable>, [&]<class T>(const char* name, T& field, Values) {
    field = static_cast<T>(spec.Integer(name, static_cast<int>(field)));
  });
}

}  // namespace bench

// Plans take a policy as a value, so these need no kernels beyond the defaults'.
namespace wavekit::inline WAVEKIT_ABI::detail {

template <>
inline resident::Tuning resident::Tuning::Of<bench::TunableSoftmax>() {
  return bench::current_tuning<bench::TunableSoftmax>;
}

template <>
inline ReduceTuning ReduceTuning::Of<bench::TunableReduce>() {
  return bench::current_tuning<bench::TunableReduce>;
}

template <>
inline TopkTuning TopkTuning::Of<bench::TunableTopk>() {
  return bench::current_tuning<bench::TunableTopk>;
}

template <>
inline CopyTuning copy_tuning<bench::TunableCopy>() {
  return bench::current_tuning<bench::TunableCopy>;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
