#pragma once

#include <cstdint>

#include "wavekit/core/scope_exit.hpp"
#include "wavekit/platform/cuda/driver.hpp"
#include "wavekit/platform/gpu/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "CUDA";

namespace platform {

inline constexpr int kFirstClusterArchitecture = 900;

template <class Unused = void>
__global__ void probe_kernel() {}

// Code compiled for an older GPU runs on a newer one, but without its features.
WAVEKIT_LIBRARY_LOCAL int architecture_in_use() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, probe_kernel<>), "loading code for this GPU");
  return 10 * attributes.ptxVersion;
}

WAVEKIT_LIBRARY_LOCAL bool code_has_clusters() {
  thread_local int asked_on_device = -1;
  thread_local bool answer = false;
  if (const int device = current_device(); device != asked_on_device) {
    answer = architecture_in_use() >= kFirstClusterArchitecture;
    asked_on_device = device;
  }
  return answer;
}

WAVEKIT_UNIT_LOCAL StreamHandle default_stream() {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  return cudaStreamPerThread;
#else
  return cudaStreamLegacy;
#endif
}

// Asking would spoil a capture, and takes CUDA 12.8, in the driver too.
inline int device_of([[maybe_unused]] StreamHandle stream) {
#if CUDART_VERSION >= 12080
  int device = 0;
  if (!is_capturing(stream) && succeeded(cudaStreamGetDevice(stream, &device))) return device;
#endif
  return current_device();
}

inline void* allocate_on(StreamHandle stream, std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, bytes, stream), "allocating ", bytes, " bytes");
  return memory;
}

inline void deallocate_on(StreamHandle stream, void* memory) noexcept {
  succeeded(cudaFreeAsync(memory, stream));
}

// What cudaMallocAsync gives during a capture is only reserved, until the graph runs.
inline MemoryKind memory_kind(const void* pointer, StreamHandle stream) {
  const MemoryKind kind = mapped_memory_kind(pointer);
  if (kind != MemoryKind::kUnreachable || !is_capturing(stream)) return kind;
  return is_host_memory(pointer) ? kind : MemoryKind::kDevice;
}

inline void synchronize_beside_capture(StreamHandle stream) { synchronize(stream); }

inline void retain_in_capture(StreamHandle stream, void* data, void (*release)(void*)) {
  cudaUserObject_t object = nullptr;
  const ErrorCode created =
      cudaUserObjectCreate(&object, data, release, 1, cudaUserObjectNoDestructorSync);
  if (!succeeded(created)) release(data);
  check(created, "giving a graph its scratch memory");
  const detail::ScopeExit drop_own_reference{[&] { succeeded(cudaUserObjectRelease(object)); }};
  auto status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "querying a capture");
  check(cudaGraphRetainUserObject(graph, object), "giving a graph its scratch memory");
}

inline void destroy_graph(GraphHandle graph) noexcept { succeeded(cudaGraphExecDestroy(graph)); }

// The assembler warns of a kernel that asks for more threads than a multiprocessor holds.
#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
inline constexpr int kResidentThreads = 2048;
#else
inline constexpr int kResidentThreads = 1024;
#endif

template <class Kernel>
inline constexpr int kFittingBlocksOf =
    kMinBlocksOf<Kernel> * kMaxThreadsOf<Kernel> <= kResidentThreads
        ? kMinBlocksOf<Kernel>
        : kResidentThreads / kMaxThreadsOf<Kernel>;

// __grid_constant__ lets a kernel index its arguments' arrays without copying them to the stack.
template <class Kernel, class Call>
__global__ void __launch_bounds__(kMaxThreadsOf<Kernel>, kFittingBlocksOf<Kernel>)
    kernel_entry(const __grid_constant__ Call call) {
  call();
}

WAVEKIT_LIBRARY_LOCAL bool prepare_kernel(const void* entry, const DeviceProperties& device,
                                          const Launch& launch) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entry), "loading a kernel");
  const bool is_recent = 10 * attributes.ptxVersion >= kFirstClusterArchitecture;
  if (launch.cluster > 1 && !is_recent) {
    detail::fail("launch", "this kernel was compiled for sm_", attributes.ptxVersion,
                 ", which has no clusters: give every unit the same architectures");
  }
  const int dynamic_bytes =
      device.shared_bytes_per_block - static_cast<int>(attributes.sharedSizeBytes);
  check(set_kernel_attribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes),
        "raising a kernel's shared memory");
  if (launch.cluster > 1) {
    check(set_kernel_attribute(entry, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "allowing large clusters");
  }
  return is_recent;
}

// The largest cluster that fits even if each of its blocks takes a whole multiprocessor. The
// stream of a green context has only some of the multiprocessors.
WAVEKIT_LIBRARY_LOCAL int largest_cluster(const DeviceProperties& device, StreamHandle stream) {
  const auto* probe = reinterpret_cast<const void*>(&probe_kernel<>);
  const Launch launch{kMaxClusterSize, kMaxBlockSize,
                      static_cast<unsigned>(device.shared_bytes_per_block), kMaxClusterSize, false};
  prepare_kernel(probe, device, launch);
  const cudaLaunchConfig_t config{
      dim3(launch.grid), dim3(launch.block), launch.shared_bytes, stream, nullptr, 0};
  int fitting = 1;
  check(cudaOccupancyMaxPotentialClusterSize(&fitting, probe, &config), "sizing clusters");
  int size = 1;
  while (size < kMaxClusterSize && 2 * size <= fitting) size *= 2;
  return size;
}

WAVEKIT_LIBRARY_LOCAL DeviceProperties query_device(int ordinal, StreamHandle stream) {
  cudaDeviceProp native{};
  check(cudaGetDeviceProperties(&native, ordinal), "querying GPU ", ordinal);
  DeviceProperties device = common_properties(native);
  device.shared_bytes_per_block = static_cast<int>(native.sharedMemPerBlockOptin);
  device.shared_bytes_per_multiprocessor = static_cast<int>(native.sharedMemPerMultiprocessor);
  device.max_grid_threads = INT64_MAX;
  device.has_memory_pools = native.memoryPoolsSupported != 0;
  if (architecture_in_use() >= kFirstClusterArchitecture) {
    device.overlaps_launches = true;
    if (native.clusterLaunch != 0) device.max_cluster_size = largest_cluster(device, stream);
  }
  return device;
}

WAVEKIT_LIBRARY_LOCAL void launch_erased(StreamHandle stream, const void* entry,
                                         const Launch& launch, void* parameter) {
  cudaLaunchAttribute attributes[2] = {};
  cudaLaunchConfig_t config{
      dim3(launch.grid), dim3(launch.block), launch.shared_bytes, stream, attributes, 0};
  if (launch.cluster > 1) {
    cudaLaunchAttribute& attribute = attributes[config.numAttrs++];
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {launch.cluster, 1, 1};
  }
  if (launch.early_start) {
    cudaLaunchAttribute& attribute = attributes[config.numAttrs++];
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
  }
  check(cudaLaunchKernelExC(&config, entry, &parameter), "launching a kernel");
}

// nvcc gives each unit its own entry points, and this must be the one that was prepared.
template <class Kernel, class Call>
WAVEKIT_UNIT_LOCAL void launch_kernel(StreamHandle stream, const Launch& launch, const Call& call) {
  launch_erased(stream, reinterpret_cast<const void*>(&kernel_entry<Kernel, Call>), launch,
                const_cast<Call*>(&call));
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
