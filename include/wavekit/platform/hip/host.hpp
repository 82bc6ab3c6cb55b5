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
template <class Kernel, class Call>
__global__ void __launch_bounds__(kMaxThreadsOf<Kernel>) kernel_entry(const Call call) {
  call();
}

// A HIP kernel may use all of a block's shared memory without asking.
inline void prepare_kernel(const void* /*entry*/, const DeviceProperties& /*device*/,
                           const Launch& /*launch*/) {}

template <class Kernel, class Call>
void launch_kernel(StreamHandle stream, const Launch& launch, const Call& call) {
  void* parameter = const_cast<Call*>(&call);
  check(
      hipLaunchKernel(reinterpret_cast<const void*>(&kernel_entry<Kernel, Call>), dim3(launch.grid),
                      dim3(launch.block), &parameter, launch.shared_bytes, stream),
      "launching a kernel");
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
