// What a kernel can ask of its thread, wave, block and cluster. none/device.hpp lists it all.
#pragma once

#include "wavekit/config.hpp"

#if defined(WAVEKIT_BACKEND_CUDA)
#include "wavekit/platform/cuda/device.hpp"
#elif defined(WAVEKIT_BACKEND_HIP)
#include "wavekit/platform/hip/device.hpp"
#elif defined(WAVEKIT_BACKEND_EMULATOR)
#include "wavekit/platform/emulator/device.hpp"
#else
#include "wavekit/platform/none/device.hpp"
#endif

namespace wavekit::inline WAVEKIT_ABI {

// A constant in device code only. The host asks Context::Device(), since one binary may hold both.
WAVEKIT_DEVICE constexpr int get_warp_size() { return kWaveSize; }

WAVEKIT_DEVICE int get_lane_id() { return get_thread_local_1d_id() & (kWaveSize - 1); }

WAVEKIT_DEVICE int get_warp_local_1d_id() {
  return static_cast<int>(static_cast<unsigned>(get_thread_local_1d_id()) / kWaveSize);
}

// The block's `.shared_bytes` of shared memory, from a byte offset on. It starts out undefined.
template <class T>
WAVEKIT_DEVICE T* shared_memory(int byte_offset = 0) {
  return reinterpret_cast<T*>(platform::shared_base() + byte_offset);
}

}  // namespace wavekit::inline WAVEKIT_ABI
