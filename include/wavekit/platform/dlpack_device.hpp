// The DLPack device types whose memory this back end's kernels can reach.
#pragma once

#include <dlpack/dlpack.h>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI::platform {

// The first is the device's own memory. Every device can reach the others.
#if defined(WAVEKIT_BACKEND_CUDA)
inline constexpr DLDeviceType kDlpackDevices[] = {kDLCUDA, kDLCUDAManaged, kDLCUDAHost};
#elif defined(WAVEKIT_BACKEND_HIP)
inline constexpr DLDeviceType kDlpackDevices[] = {kDLROCM, kDLROCMHost};
#else
inline constexpr DLDeviceType kDlpackDevices[] = {kDLCPU};
#endif

}  // namespace wavekit::inline WAVEKIT_ABI::platform
