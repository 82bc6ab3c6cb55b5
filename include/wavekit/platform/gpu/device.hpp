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

}  // namespace platform

template <class T>
WAVEKIT_DEVICE T atomic_add(T* address, std::type_identity_t<T> value) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(address), static_cast<Word>(value)));
}

WAVEKIT_DEVICE unsigned atomic_or(unsigned* address, unsigned bits) {
  return atomicOr(address, bits);
}

template <class T>
WAVEKIT_DEVICE T atomic_max(T* address, std::type_identity_t<T> value) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  static_assert(std::is_unsigned_v<T>, "atomic_max takes unsigned integers.");
  return atomicMax(reinterpret_cast<Word*>(address), Word{value});
}

template <class T>
WAVEKIT_DEVICE T atomic_min(T* address, std::type_identity_t<T> value) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  static_assert(std::is_unsigned_v<T>, "atomic_min takes unsigned integers.");
  return atomicMin(reinterpret_cast<Word*>(address), Word{value});
}

}  // namespace wavekit::inline WAVEKIT_ABI
