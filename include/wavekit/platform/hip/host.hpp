#pragma once

#include "wavekit/platform/gpu/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "HIP";

namespace platform {

inline DeviceProperties query_device(int ordinal) {
  hipDeviceProp_t native{};
  check(hipGetDeviceProperties(&native, ordinal), "querying GPU ", ordinal);
  DeviceProperties device = common_properties(native);
  device.shared_bytes_per_block = static_cast<int>(native.sharedMemPerBlock);
  device.shared_bytes_per_multiprocessor = device.shared_bytes_per_block;
  return device;
}

// kMinBlocks is left out: HIP's second bound counts waves, and a cap on registers risks spills.
template <class Kernel, class... Args>
__global__ void __launch_bounds__(kMaxThreadsOf<Kernel>)
    kernel_entry(const Kernel kernel, const Args... args) {
  kernel(args...);
}

// A HIP kernel may use all of a block's shared memory without asking.
inline void prepare_kernel(const void* /*entry*/, const DeviceProperties& /*device*/,
                           const Launch& /*launch*/) {}

template <class... Parameters>
void launch_kernel(StreamHandle stream, void (*entry)(Parameters...), const Launch& launch,
                   const Parameters&... parameters) {
  void* addresses[] = {const_cast<Parameters*>(&parameters)...};
  check(hipLaunchKernel(reinterpret_cast<const void*>(entry), dim3(launch.grid), dim3(launch.block),
                        addresses, launch.shared_bytes, stream),
        "launching a kernel");
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
