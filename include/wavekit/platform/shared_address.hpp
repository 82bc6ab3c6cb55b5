// Shared memory by 32-bit address. Where a kernel computes each element's place with more than
// additions, this saves adding the block's base to every one.
#pragma once

#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI::platform {

// The address of the block's first byte. It is a multiple of 128, and not negative.
WAVEKIT_DEVICE int first_shared_address() {
#if defined(__CUDA_ARCH__)
  return static_cast<int>(__cvta_generic_to_shared(shared_base()));
#else
  return 0;
#endif
}

template <class T>
WAVEKIT_DEVICE T& shared_at(int address) {
#if defined(__CUDA_ARCH__)
  return *static_cast<T*>(__cvta_shared_to_generic(static_cast<unsigned>(address)));
#else
  return *shared_memory<T>(address);
#endif
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
