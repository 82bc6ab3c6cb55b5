#pragma once

#include <atomic>

#include "wavekit/platform/gpu/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "HIP";

namespace platform {

inline int device_of(StreamHandle stream) {
  const int device = hipGetStreamDeviceId(stream);
  return device >= 0 ? device : current_device();
}

inline StreamHandle default_stream() {
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
  return hipStreamPerThread;
#else
  return nullptr;
#endif
}

inline bool code_has_clusters() { return false; }

// It reports no memory pools: HIP's are in beta, and some releases fail or lose data with them.
inline DeviceProperties query_device(int ordinal, StreamHandle /*stream*/) {
  hipDeviceProp_t native{};
  check(hipGetDeviceProperties(&native, ordinal), "querying GPU ", ordinal);
  DeviceProperties device = common_properties(native);
  device.shared_bytes_per_block = static_cast<int>(native.sharedMemPerBlock);
  // With 32 lanes, what HIP counts as a multiprocessor is a pair of compute units.
  device.shared_bytes_per_multiprocessor =
      device.shared_bytes_per_block * (device.wave_size == 32 ? 2 : 1);
  return device;
}

inline void* allocate_on(StreamHandle /*stream*/, std::size_t bytes) { return allocate(bytes); }

inline void deallocate_on(StreamHandle /*stream*/, void* memory) noexcept {
  const OutsideCapture outside_capture;
  deallocate(memory);
}

// During a capture, an unknown address may be one that the graph will allocate.
inline MemoryKind memory_kind(const void* pointer, StreamHandle stream) {
  const MemoryKind kind = mapped_memory_kind(pointer);
  return kind == MemoryKind::kUnreachable && is_capturing(stream) ? MemoryKind::kMappedHost : kind;
}

// ROCm 6.0 refuses to synchronise any stream while one is being captured.
inline void synchronize_beside_capture(StreamHandle stream) {
  std::atomic<bool> reached = false;
  const auto signal = [](StreamHandle /*stream*/, ErrorCode /*status*/, void* flag) {
    static_cast<std::atomic<bool>*>(flag)->store(true);
  };
  check(hipStreamAddCallback(stream, signal, &reached, 0), "waiting for an allocation");
  while (!reached.load()) {
  }
}

// Only from ROCm 6.2 on does the runtime keep a graph until its launches have ended.
#define WAVEKIT_HIP_KEEPS_GRAPHS (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 602)

#if WAVEKIT_HIP_KEEPS_GRAPHS
inline void retain_in_capture(StreamHandle stream, void* data, void (*release)(void*)) {
  hipUserObject_t object = nullptr;
  auto status = hipStreamCaptureStatusNone;
  hipGraph_t graph = nullptr;
  check(hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &graph), "querying a capture");
  check(hipUserObjectCreate(&object, data, release, 1, hipUserObjectNoDestructorSync),
        "giving a graph its scratch memory");
  check(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove),
        "giving a graph its scratch memory");
}
#else
// Nothing says when the graph's last launch has ended, so its memory is never released.
inline void retain_in_capture(StreamHandle /*stream*/, void* /*data*/,
                              void (* /*release*/)(void*)) {}
#endif

inline void destroy_graph(GraphHandle graph) noexcept {
  if constexpr (!WAVEKIT_HIP_KEEPS_GRAPHS) {
    const OutsideCapture outside_capture;
    succeeded(hipDeviceSynchronize());
  }
  succeeded(hipGraphExecDestroy(graph));
}

#undef WAVEKIT_HIP_KEEPS_GRAPHS

// kMinBlocks is left out: HIP's second bound counts waves, and a cap on registers risks spills.
template <class Kernel, class Call>
__global__ void __launch_bounds__(kMaxThreadsOf<Kernel>) kernel_entry(const Call call) {
  call();
}

// A HIP kernel may use all of a block's shared memory without asking.
inline bool prepare_kernel(const void* /*entry*/, const DeviceProperties& /*device*/,
                           const Launch& /*launch*/) {
  return false;
}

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
