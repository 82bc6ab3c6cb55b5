#pragma once

#include <cstdint>

#include "wavekit/platform/gpu/device.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#include "wavekit/platform/cuda/clusters.hpp"
#else
#include "wavekit/platform/gpu/no_clusters.hpp"
#endif

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr int kWaveSize = 32;
using LaneMask = std::uint32_t;

WAVEKIT_DEVICE void wave_sync() { __syncwarp(); }
WAVEKIT_DEVICE LaneMask wave_ballot(bool predicate) { return __ballot_sync(~0U, predicate); }

namespace platform {

WAVEKIT_DEVICE std::uint32_t shuffle(std::uint32_t word, int lane) {
  return __shfl_sync(~0U, word, lane);
}

WAVEKIT_DEVICE std::uint32_t shuffle_up(std::uint32_t word, int distance) {
  return __shfl_up_sync(~0U, word, distance);
}

WAVEKIT_DEVICE std::uint32_t shuffle_xor(std::uint32_t word, int mask) {
  return __shfl_xor_sync(~0U, word, mask);
}

template <class T>
WAVEKIT_DEVICE T fetch_max(T* address, T value) {
  return atomicMax(reinterpret_cast<atomic_word_t<T>*>(address), atomic_word_t<T>{value});
}

template <class T>
WAVEKIT_DEVICE T fetch_min(T* address, T value) {
  return atomicMin(reinterpret_cast<atomic_word_t<T>*>(address), atomic_word_t<T>{value});
}

template <class Word>
WAVEKIT_DEVICE Word compare_and_swap(Word* address, Word expected, Word desired) {
  using Native = atomic_word_t<Word>;
  return atomicCAS(reinterpret_cast<Native*>(address), Native{expected}, Native{desired});
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool kHasWaveReduce = true;
WAVEKIT_DEVICE std::uint32_t reduce_add(std::uint32_t word) { return __reduce_add_sync(~0U, word); }
WAVEKIT_DEVICE std::uint32_t reduce_max(std::uint32_t word) { return __reduce_max_sync(~0U, word); }
WAVEKIT_DEVICE std::uint32_t reduce_min(std::uint32_t word) { return __reduce_min_sync(~0U, word); }
#else
inline constexpr bool kHasWaveReduce = false;
__device__ std::uint32_t reduce_add(std::uint32_t word);
__device__ std::uint32_t reduce_max(std::uint32_t word);
__device__ std::uint32_t reduce_min(std::uint32_t word);
#endif

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
