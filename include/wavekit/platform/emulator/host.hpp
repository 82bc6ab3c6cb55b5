// Work runs at once on the calling thread, unless its stream is being captured.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "wavekit/platform/emulator/machine.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "emulator";

namespace emulator {

struct Graph {
  std::vector<std::function<void()>> work;
  std::vector<std::shared_ptr<void>> retained;
};

inline int& current_device() {
  thread_local int device = 0;
  return device;
}

struct Stream {
  int device = current_device();
  bool capturing = false;
  std::uint64_t capture_id = 0;
  Graph captured;
};

struct Event {
  int device = current_device();
  std::chrono::steady_clock::time_point time;
};

inline int device_of(const Stream* stream) {
  return stream != nullptr ? stream->device : current_device();
}

inline void require_current(const Stream* stream) {
  if (device_of(stream) == current_device()) return;
  detail::fail("emulator", "the stream is on device ", stream->device, ", but device ",
               current_device(), " is current");
}

inline void submit(Stream* stream, std::function<void()> work) {
  if (stream != nullptr && stream->capturing) {
    stream->captured.work.push_back(std::move(work));
  } else {
    work();
  }
}

// Checks the launch again because a Context's view of the device can be out of date.
inline void launch_grid(Stream* stream, const platform::Launch& launch,
                        std::function<void()> thread) {
  require_current(stream);
  const DeviceProperties device = device_properties();
  if (std::cmp_greater(launch.cluster, device.max_cluster_size) ||
      std::cmp_greater(launch.shared_bytes, device.shared_bytes_per_block)) {
    detail::fail("emulator", "the launch exceeds the limits of the ", device.name);
  }
  submit(stream, [launch, thread = std::move(thread)]() mutable {
    const auto call = [](void* function) { (*static_cast<std::function<void()>*>(function))(); };
    Machine::Get().Run(launch, call, &thread);
  });
}

}  // namespace emulator

using StreamHandle = emulator::Stream*;

namespace platform {

inline constexpr bool kHasBackend = true;
inline constexpr std::align_val_t kAllocationAlignment{256};
using EventHandle = emulator::Event*;
using GraphHandle = emulator::Graph*;

inline int current_device() { return emulator::current_device(); }
inline int try_current_device() noexcept { return current_device(); }
inline int device_of(StreamHandle stream) { return emulator::device_of(stream); }

inline bool try_set_device(int device) noexcept {
  if (device < 0 || device >= emulator::settings().devices) return false;
  emulator::current_device() = device;
  return true;
}

inline DeviceProperties query_device(int /*device*/, StreamHandle /*stream*/) {
  return emulator::device_properties();
}

inline bool code_has_clusters() { return true; }

inline void* allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes, kAllocationAlignment, std::nothrow);
  if (memory == nullptr) detail::fail("emulator", "allocating ", bytes, " bytes failed");
  return std::memset(memory, emulator::kPoisonByte, bytes);
}

inline void deallocate(void* memory) noexcept { ::operator delete(memory, kAllocationAlignment); }
inline void* allocate_on(StreamHandle /*stream*/, std::size_t bytes) { return allocate(bytes); }
inline void deallocate_on(StreamHandle /*stream*/, void* memory) noexcept { deallocate(memory); }

inline MemoryKind memory_kind(const void* /*pointer*/, StreamHandle /*stream*/) {
  return MemoryKind::kDevice;
}

inline void copy_bytes(StreamHandle stream, void* to, const void* from, std::size_t bytes) {
  emulator::submit(stream, [=] { std::memcpy(to, from, bytes); });
}

inline void fill_bytes(StreamHandle stream, void* to, int byte, std::size_t bytes) {
  emulator::submit(stream, [=] { std::memset(to, byte, bytes); });
}

inline StreamHandle default_stream() { return nullptr; }
inline bool is_per_thread(StreamHandle /*stream*/) { return false; }
inline StreamHandle try_create_stream() noexcept { return new (std::nothrow) emulator::Stream; }
inline void destroy_stream(StreamHandle stream) noexcept { delete stream; }
inline bool is_capturing(StreamHandle stream) noexcept {
  return stream != nullptr && stream->capturing;
}

inline void synchronize(StreamHandle stream) {
  if (is_capturing(stream)) detail::fail("emulator", "a stream can't be waited for in a capture");
}

inline void synchronize_beside_capture(StreamHandle stream) { synchronize(stream); }

inline EventHandle create_event(bool /*timed*/) { return new emulator::Event; }
inline void destroy_event(EventHandle event) noexcept { delete event; }
inline bool try_wait_for_event(StreamHandle /*stream*/, EventHandle /*event*/) noexcept {
  return true;
}

inline bool try_record_event(EventHandle event, StreamHandle stream) noexcept {
  event->time = std::chrono::steady_clock::now();
  return event->device == device_of(stream);
}

inline float elapsed_milliseconds(EventHandle start, EventHandle stop) {
  return std::chrono::duration<float, std::milli>(stop->time - start->time).count();
}

inline void begin_capture(StreamHandle stream) {
  if (stream == nullptr) detail::fail("emulator", "the default stream can't be captured");
  if (stream->capturing) detail::fail("emulator", "the stream is being captured already");
  stream->capturing = true;
  ++stream->capture_id;
}

inline std::uint64_t capture_id(StreamHandle stream) { return stream->capture_id; }

inline void retain_in_capture(StreamHandle stream, void* data, void (*release)(void*)) {
  stream->captured.retained.emplace_back(data, release);
}

inline void abandon_capture(StreamHandle stream) noexcept {
  stream->capturing = false;
  stream->captured = {};
}

inline GraphHandle end_capture(StreamHandle stream) {
  stream->capturing = false;
  emulator::require_current(stream);
  return new emulator::Graph(std::exchange(stream->captured, {}));
}

inline void launch_graph(GraphHandle graph, StreamHandle stream) {
  emulator::require_current(stream);
  if (is_capturing(stream)) detail::fail("emulator", "a graph can't be launched in a capture");
  for (const auto& work : graph->work) work();
}

inline void destroy_graph(GraphHandle graph) noexcept { delete graph; }

struct OutsideCapture {};

// The threads share one copy of the arguments, which they can't change.
template <class Kernel, class Call>
void kernel_entry(const Call& call) {
  call();
}

inline bool prepare_kernel(const void* /*entry*/, const DeviceProperties& /*device*/,
                           const Launch& /*launch*/) {
  return false;
}

template <class Kernel, class Call>
void launch_kernel(StreamHandle stream, const Launch& launch, const Call& call) {
  emulator::launch_grid(stream, launch, [call] { kernel_entry<Kernel>(call); });
}

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
