// The host interface that every back end defines. A unit with no back end sees only these
// declarations. A function that fails throws Error, except those that release something.
#pragma once

#include <cstddef>

#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "none";
using StreamHandle = struct NoStream*;

namespace platform {

inline constexpr bool kHasBackend = false;
using EventHandle = struct NoEvent*;
using GraphHandle = struct NoGraph*;

int current_device();
bool try_set_device(int device) noexcept;
// Of a stream other than the default one. Where the runtime can't say, it is the current device.
int device_of(StreamHandle stream);
DeviceProperties query_device(int device);  // which must be current

void* allocate(std::size_t bytes);
void deallocate(void* memory) noexcept;
void* allocate_on(StreamHandle stream, std::size_t bytes);
void deallocate_on(StreamHandle stream, void* memory) noexcept;
inline constexpr bool kDeallocationWaits = false;  // whether that call waits for the device
void copy_bytes(StreamHandle stream, void* to, const void* from, std::size_t bytes);
void fill_bytes(StreamHandle stream, void* to, int byte, std::size_t bytes);

StreamHandle create_stream();  // one that doesn't wait for the default stream
void destroy_stream(StreamHandle stream) noexcept;
void synchronize(StreamHandle stream);

EventHandle create_event(bool timed);
void destroy_event(EventHandle event) noexcept;
bool try_record_event(EventHandle event, StreamHandle stream) noexcept;
void wait_for_event(StreamHandle stream, EventHandle event);
float elapsed_milliseconds(EventHandle start, EventHandle stop);  // waits for `stop`

bool is_capturing(StreamHandle stream);
void begin_capture(StreamHandle stream);
GraphHandle end_capture(StreamHandle stream);
void launch_graph(GraphHandle graph, StreamHandle stream);
void destroy_graph(GraphHandle graph) noexcept;

// While one lives, this thread may allocate and wait on streams that aren't being captured.
struct OutsideCapture {};

// The entry point that runs `call()` on every thread, with Kernel's launch bounds.
template <class Kernel, class Call>
void kernel_entry(Call call);
// Lifts a kernel's default limits on shared memory and clusters, once for each device.
void prepare_kernel(const void* entry, const DeviceProperties& device, const Launch& launch);
template <class Kernel, class Call>
void launch_kernel(StreamHandle stream, const Launch& launch, const Call& call);

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
