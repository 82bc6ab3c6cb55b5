// The part of the host interface in which CUDA and HIP differ only by a prefix.
#pragma once

#include <cstddef>

#include "wavekit/core/error.hpp"
#include "wavekit/platform/launch_config.hpp"

#if defined(WAVEKIT_BACKEND_HIP)
#define WAVEKIT_GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define WAVEKIT_GPU(name) cuda##name
#endif

namespace wavekit::inline WAVEKIT_ABI {

using StreamHandle = WAVEKIT_GPU(Stream_t);

namespace platform {

inline constexpr bool kHasBackend = true;
using EventHandle = WAVEKIT_GPU(Event_t);
using GraphHandle = WAVEKIT_GPU(GraphExec_t);
using Status = WAVEKIT_GPU(Error_t);

// Also clears the runtime's last error, which the caller's next check would otherwise report.
inline bool succeeded(Status status) noexcept {
  if (status == WAVEKIT_GPU(Success)) return true;
  static_cast<void>(WAVEKIT_GPU(GetLastError)());
  return false;
}

template <class... Parts>
void check(Status status, Parts... action) {
  if (succeeded(status)) return;
  detail::fail("wavekit", action..., " failed: ", WAVEKIT_GPU(GetErrorString)(status), " (",
               WAVEKIT_GPU(GetErrorName)(status), ")");
}

inline int current_device() {
  int device = 0;
  check(WAVEKIT_GPU(GetDevice)(&device), "finding a GPU");
  return device;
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

inline StreamHandle create_stream() {
  StreamHandle stream = nullptr;
  check(WAVEKIT_GPU(StreamCreateWithFlags)(&stream, WAVEKIT_GPU(StreamNonBlocking)),
        "creating a stream");
  return stream;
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

inline void wait_for_event(StreamHandle stream, EventHandle event) {
  check(WAVEKIT_GPU(StreamWaitEvent)(stream, event, 0), "waiting for an event");
}

inline float elapsed_milliseconds(EventHandle start, EventHandle stop) {
  float milliseconds = 0;
  check(WAVEKIT_GPU(EventSynchronize)(stop), "work on the stream");
  check(WAVEKIT_GPU(EventElapsedTime)(&milliseconds, start, stop), "timing two events");
  return milliseconds;
}

inline bool is_capturing(StreamHandle stream) {
  auto status = WAVEKIT_GPU(StreamCaptureStatusNone);
  check(WAVEKIT_GPU(StreamIsCapturing)(stream, &status), "querying the stream");
  return status != WAVEKIT_GPU(StreamCaptureStatusNone);
}

inline void begin_capture(StreamHandle stream) {
  check(WAVEKIT_GPU(StreamBeginCapture)(stream, WAVEKIT_GPU(StreamCaptureModeThreadLocal)),
        "starting a capture (which needs a stream other than the default one)");
}

inline GraphHandle end_capture(StreamHandle stream) {
  WAVEKIT_GPU(Graph_t) graph = nullptr;
  check(WAVEKIT_GPU(StreamEndCapture)(stream, &graph), "ending a capture");
  GraphHandle executable = nullptr;
  const Status status = WAVEKIT_GPU(GraphInstantiateWithFlags)(&executable, graph, 0);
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

// The properties that both runtimes' structs name alike.
template <class Native>
DeviceProperties common_properties(const Native& native) {
  DeviceProperties device;
  std::char_traits<char>::copy(device.name, native.name, sizeof(device.name) - 1);
  device.wave_size = native.warpSize;
  device.multiprocessors = native.multiProcessorCount;
  device.threads_per_multiprocessor = native.maxThreadsPerMultiProcessor;
  device.cache_bytes = native.l2CacheSize;
  return device;
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI

#undef WAVEKIT_GPU
