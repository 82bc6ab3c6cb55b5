// Composable Kernel's further names for threads, coordinates and transforms.
#pragma once

#include "wavekit/ck/vocabulary.hpp"

namespace ck::inline WAVEKIT_ABI {

WAVEKIT_DEVICE index_t get_thread_global_1d_id() {
  return get_block_1d_id() * get_block_size() + get_thread_local_1d_id();
}

template <index_t BlockSize>
struct ThisThreadBlock {
  WAVEKIT_HOST_DEVICE static constexpr index_t GetNumOfThread() { return BlockSize; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsBelong() { return true; }
  WAVEKIT_DEVICE static index_t GetThreadId() { return get_thread_local_1d_id(); }
};

// It assumes nothing: an index outside the lengths is invalid here too.
template <class Desc, class Coordinate>
WAVEKIT_HOST_DEVICE constexpr bool coordinate_has_valid_offset_assuming_visible_index_is_valid(
    Desc desc, const Coordinate& coordinate) {
  return wavekit::coordinate_has_valid_offset(desc, coordinate);
}

// WaveKit has one merge transform, which suits both constant and run-time lengths.
template <class Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_merge_transform_v3_division_mod(const Lengths& lengths) {
  return wavekit::make_merge_transform(lengths);
}

}  // namespace ck::inline WAVEKIT_ABI
