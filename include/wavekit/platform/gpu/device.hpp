// The part of the device interface that CUDA and HIP spell alike.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

WAVEKIT_DEVICE int get_thread_local_1d_id() { return static_cast<int>(threadIdx.x); }
WAVEKIT_DEVICE int get_block_1d_id() { return static_cast<int>(blockIdx.x); }
WAVEKIT_DEVICE int get_block_size() { return static_cast<int>(blockDim.x); }
WAVEKIT_DEVICE int get_grid_size() { return static_cast<int>(gridDim.x); }

WAVEKIT_DEVICE void block_sync_lds() { __syncthreads(); }

namespace platform {

WAVEKIT_DEVICE unsigned char* shared_base() {
  extern __shared__ __attribute__((aligned(128))) unsigned char wavekit_shared_bytes[];
  return wavekit_shared_bytes;
}

template <class T>
WAVEKIT_DEVICE T& static_shared() {
  __shared__ __attribute__((aligned(alignof(T)))) unsigned char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

// The runtimes' 64-bit overloads take long long, which std::int64_t isn't.
template <class T>
using atomic_word_t =
    std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8,
                       std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>, T>;

template <class T>
WAVEKIT_DEVICE T fetch_add(T* address, T value) {
  return atomicAdd(reinterpret_cast<atomic_word_t<T>*>(address), atomic_word_t<T>{value});
}

WAVEKIT_DEVICE unsigned fetch_or(unsigned* address, unsigned bits) {
  return atomicOr(address, bits);
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
