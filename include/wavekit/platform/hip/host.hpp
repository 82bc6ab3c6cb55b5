#pragma once

#include "wavekit/platform/gpu/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "HIP";

namespace platform {

inline int device_of(StreamHandle stream) {
  const int device = hipGetStreamDeviceId(stream);
  return device >= 0 ? device : current_device();
}

inline DeviceProperties query_device(int ordinal) {
  hipDeviceProp_t native{};
  check(hipGetDeviceProperties(&native, ordinal), "querying GPU ", ordinal);
  DeviceProperties device = common_properties(native);
  device.shared_bytes_per_block = static_cast<int>(native.sharedMemPerBlock);
  // With 32 lanes, what HIP counts as a multiprocessor is a pair of compute units.
  device.shared_bytes_per_multiprocessor =
      device.shared_bytes_per_block * (device.wave_size == 32 ? 2 : 1);
  return device;
}

// HIP's stream-ordered allocator is in beta, and some releases fail or lose data with it.
inline void* allocate_on(StreamHandle /*stream*/, std::size_t bytes) { return allocate(bytes); }

// hipFree waits for every stream of the device.
inline constexpr bool kDeallocationWaits = true;
inline void deallocate_on(StreamHandle /*stream*/, void* memory) noexcept {
  const OutsideCapture outside_capture;
  deallocate(memory);
}

inline void destroy_graph(GraphHandle graph) noexcept {
  // Only from ROCm 6.2 on does the runtime keep a graph until its launches have ended.
  if constexpr (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR < 602) {
    const OutsideCapture outside_capture;
    succeeded(hipDeviceSynchronize());
  }
  succeeded(hipGraphExecDestroy(graph));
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
