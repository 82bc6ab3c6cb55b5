#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/platform/gpu/device.hpp"
#include "wavekit/platform/gpu/no_clusters.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// HIP reports 64 lanes up to gfx9, and 32 after it. The host pass never uses the value.
#if defined(__SPIRV__)
#error "WaveKit must know the wave size when it is compiled: name GPUs, as --offload-arch=gfx942."
#elif defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX8__) && !defined(__GFX9__)
inline constexpr int kWaveSize = 32;
#else
inline constexpr int kWaveSize = 64;
#endif
using LaneMask = std::conditional_t<kWaveSize == 64, std::uint64_t, std::uint32_t>;

// Lanes run in step, so only the compiler and the memory counters need telling.
WAVEKIT_DEVICE void wave_sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Under -mwavefrontsize64 the hardware runs two of our 32-lane waves as one.
WAVEKIT_DEVICE LaneMask wave_ballot(bool predicate) {
  const int first_lane = get_thread_local_1d_id() & (warpSize - 1) & -kWaveSize;
  return static_cast<LaneMask>(__ballot(predicate) >> first_lane);
}

namespace platform {

WAVEKIT_DEVICE std::uint32_t shuffle(std::uint32_t word, int lane) {
  return __shfl(word, lane & (kWaveSize - 1), kWaveSize);
}

WAVEKIT_DEVICE std::uint32_t shuffle_up(std::uint32_t word, int distance) {
  return shuffle(word, get_thread_local_1d_id() - distance);
}

WAVEKIT_DEVICE std::uint32_t shuffle_xor(std::uint32_t word, int mask) {
  return __shfl_xor(word, mask, kWaveSize);
}

// The compiler's own atomics, since HIP's overloads lack some of these types.
template <class T>
WAVEKIT_DEVICE T fetch_max(T* address, T value) {
  return __hip_atomic_fetch_max(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T>
WAVEKIT_DEVICE T fetch_min(T* address, T value) {
  return __hip_atomic_fetch_min(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class Word>
WAVEKIT_DEVICE Word compare_and_swap(Word* address, Word expected, Word desired) {
  __hip_atomic_compare_exchange_strong(address, &expected, desired, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  return expected;
}

inline constexpr bool kHasWaveReduce = false;
__device__ std::uint32_t reduce_add(std::uint32_t word);
__device__ std::uint32_t reduce_max(std::uint32_t word);
__device__ std::uint32_t reduce_min(std::uint32_t word);

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
