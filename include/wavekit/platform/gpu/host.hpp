// The part of the host interface in which CUDA and HIP differ only by a prefix.
#pragma once

#include <cstddef>
#include <cstdint>

#include "wavekit/core/error.hpp"
#include "wavekit/platform/launch_config.hpp"

#if defined(WAVEKIT_BACKEND_HIP)
#define WAVEKIT_GPU(name) hip##name
#define WAVEKIT_GPU_POINTER_ATTRIBUTES hipPointerAttribute_t
#else
#include <cuda_runtime.h>
#define WAVEKIT_GPU(name) cuda##name
#define WAVEKIT_GPU_POINTER_ATTRIBUTES cudaPointerAttributes
#endif

namespace wavekit::inline WAVEKIT_ABI {

using StreamHandle = WAVEKIT_GPU(Stream_t);

namespace platform {

inline constexpr bool kHasBackend = true;
using EventHandle = WAVEKIT_GPU(Event_t);
using GraphHandle = WAVEKIT_GPU(GraphExec_t);
using ErrorCode = WAVEKIT_GPU(Error_t);

// Also clears the runtime's last error, which the caller's next check would otherwise report.
WAVEKIT_LIBRARY_LOCAL bool succeeded(ErrorCode status) noexcept {
  if (status == WAVEKIT_GPU(Success)) return true;
  static_cast<void>(WAVEKIT_GPU(GetLastError)());
  return false;
}

template <class... Parts>
WAVEKIT_LIBRARY_LOCAL void check(ErrorCode status, Parts... action) {
  if (succeeded(status)) return;
  detail::fail("wavekit", action..., " failed: ", WAVEKIT_GPU(GetErrorString)(status), " (",
               WAVEKIT_GPU(GetErrorName)(status), ")");
}

inline int current_device() {
  int device = 0;
  check(WAVEKIT_GPU(GetDevice)(&device), "finding a GPU");
  return device;
}

inline int try_current_device() noexcept {
  int device = 0;
  return succeeded(WAVEKIT_GPU(GetDevice)(&device)) ? device : -1;
}

inline bool try_set_device(int device) noexcept {
  return succeeded(WAVEKIT_GPU(SetDevice)(device));
}

inline void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(WAVEKIT_GPU(Malloc)(&memory, bytes), "allocating ", bytes, " bytes");
  return memory;
}

inline void deallocate(void* memory) noexcept { succeeded(WAVEKIT_GPU(Free)(memory)); }

inline void copy_bytes(StreamHandle stream, void* to, const void* from, std::size_t bytes) {
  check(WAVEKIT_GPU(MemcpyAsync)(to, from, bytes, WAVEKIT_GPU(MemcpyDefault), stream), "a copy");
}

inline void fill_bytes(StreamHandle stream, void* to, int byte, std::size_t bytes) {
  check(WAVEKIT_GPU(MemsetAsync)(to, byte, bytes, stream), "a fill");
}

inline bool is_per_thread(StreamHandle stream) { return stream == WAVEKIT_GPU(StreamPerThread); }

inline StreamHandle try_create_stream() noexcept {
  StreamHandle stream = nullptr;
  const unsigned flags = WAVEKIT_GPU(StreamNonBlocking);
  return succeeded(WAVEKIT_GPU(StreamCreateWithFlags)(&stream, flags)) ? stream : nullptr;
}

inline void destroy_stream(StreamHandle stream) noexcept {
  succeeded(WAVEKIT_GPU(StreamDestroy)(stream));
}

inline void synchronize(StreamHandle stream) {
  check(WAVEKIT_GPU(StreamSynchronize)(stream), "work on the stream");
}

inline EventHandle create_event(bool timed) {
  EventHandle event = nullptr;
  const unsigned flags = timed ? WAVEKIT_GPU(EventDefault) : WAVEKIT_GPU(EventDisableTiming);
  check(WAVEKIT_GPU(EventCreateWithFlags)(&event, flags), "creating an event");
  return event;
}

inline void destroy_event(EventHandle event) noexcept {
  succeeded(WAVEKIT_GPU(EventDestroy)(event));
}

inline bool try_record_event(EventHandle event, StreamHandle stream) noexcept {
  return succeeded(WAVEKIT_GPU(EventRecord)(event, stream));
}

inline bool try_wait_for_event(StreamHandle stream, EventHandle event) noexcept {
  return succeeded(WAVEKIT_GPU(StreamWaitEvent)(stream, event, 0));
}

inline float elapsed_milliseconds(EventHandle start, EventHandle stop) {
  float milliseconds = 0;
  check(WAVEKIT_GPU(EventSynchronize)(stop), "work on the stream");
  check(WAVEKIT_GPU(EventElapsedTime)(&milliseconds, start, stop), "timing two events");
  return milliseconds;
}

// A stream that can't be queried can't take work either, and that failure is the one to report.
inline bool is_capturing(StreamHandle stream) noexcept {
  auto status = WAVEKIT_GPU(StreamCaptureStatusNone);
  return succeeded(WAVEKIT_GPU(StreamIsCapturing)(stream, &status)) &&
         status != WAVEKIT_GPU(StreamCaptureStatusNone);
}

inline std::uint64_t capture_id(StreamHandle stream) {
  auto status = WAVEKIT_GPU(StreamCaptureStatusNone);
  unsigned long long id = 0;
  check(WAVEKIT_GPU(StreamGetCaptureInfo)(stream, &status, &id), "querying a capture");
  return id;
}

inline void begin_capture(StreamHandle stream) {
  check(WAVEKIT_GPU(StreamBeginCapture)(stream, WAVEKIT_GPU(StreamCaptureModeThreadLocal)),
        "starting a capture (which needs a stream other than the default one)");
}

inline ErrorCode try_end_capture(StreamHandle stream, WAVEKIT_GPU(Graph_t) & graph) noexcept {
  const ErrorCode status = WAVEKIT_GPU(StreamEndCapture)(stream, &graph);
  if (succeeded(status) || !is_capturing(stream)) return status;
  // Up to ROCm 7.2, a spoiled capture leaves its stream invalid until another one begins.
  WAVEKIT_GPU(Graph_t) empty = nullptr;
  if (succeeded(WAVEKIT_GPU(StreamBeginCapture)(stream, WAVEKIT_GPU(StreamCaptureModeRelaxed))) &&
      succeeded(WAVEKIT_GPU(StreamEndCapture)(stream, &empty))) {
    succeeded(WAVEKIT_GPU(GraphDestroy)(empty));
  }
  return status;
}

inline void abandon_capture(StreamHandle stream) noexcept {
  WAVEKIT_GPU(Graph_t) graph = nullptr;
  if (succeeded(try_end_capture(stream, graph))) succeeded(WAVEKIT_GPU(GraphDestroy)(graph));
}

inline GraphHandle end_capture(StreamHandle stream) {
  WAVEKIT_GPU(Graph_t) graph = nullptr;
  check(try_end_capture(stream, graph), "ending a capture");
  GraphHandle executable = nullptr;
  const ErrorCode status = WAVEKIT_GPU(GraphInstantiateWithFlags)(&executable, graph, 0);
  succeeded(WAVEKIT_GPU(GraphDestroy)(graph));
  check(status, "instantiating a graph");
  return executable;
}

inline void launch_graph(GraphHandle graph, StreamHandle stream) {
  check(WAVEKIT_GPU(GraphLaunch)(graph, stream), "launching a graph");
}

class OutsideCapture {
 public:
  OutsideCapture() { Exchange(); }
  ~OutsideCapture() { Exchange(); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  void Exchange() { succeeded(WAVEKIT_GPU(ThreadExchangeStreamCaptureMode)(&mode_)); }

  WAVEKIT_GPU(StreamCaptureMode) mode_ = WAVEKIT_GPU(StreamCaptureModeRelaxed);
};

// Knows nothing of memory that a graph will allocate when it runs.
inline MemoryKind mapped_memory_kind(const void* pointer) {
  WAVEKIT_GPU_POINTER_ATTRIBUTES attributes{};
  if (!succeeded(WAVEKIT_GPU(PointerGetAttributes)(&attributes, pointer)) ||
      attributes.devicePointer == nullptr) {
    return MemoryKind::kUnreachable;
  }
  return attributes.hostPointer == nullptr ? MemoryKind::kDevice : MemoryKind::kMappedHost;
}

// The properties that both runtimes' structs name alike.
template <class Native>
DeviceProperties common_properties(const Native& native) {
  DeviceProperties device;
  std::char_traits<char>::copy(device.name, native.name, sizeof(device.name) - 1);
  device.wave_size = native.warpSize;
  device.multiprocessors = native.multiProcessorCount;
  device.threads_per_multiprocessor = native.maxThreadsPerMultiProcessor;
  device.cache_bytes = native.l2CacheSize;
  device.reads_host_memory = native.pageableMemoryAccess != 0;
  return device;
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI

#undef WAVEKIT_GPU
#undef WAVEKIT_GPU_POINTER_ATTRIBUTES
