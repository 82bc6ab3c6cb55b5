// The host interface that every back end defines. A unit with no back end sees only these
// declarations. A function that fails throws Error, except those that release something.
#pragma once

#include <cstddef>
#include <cstdint>

#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr const char* kBackendName = "none";
using StreamHandle = struct NoStream*;

namespace platform {

inline constexpr bool kHasBackend = false;
using EventHandle = struct NoEvent*;
using GraphHandle = struct NoGraph*;

int current_device();
int try_current_device() noexcept;  // -1 on failure
bool try_set_device(int device) noexcept;
// Of a stream other than the default one. Where the runtime can't say, it is the current device.
int device_of(StreamHandle stream);
// Of the current device, as far as the stream may use it.
DeviceProperties query_device(int device, StreamHandle stream);
// Whether this program's or library's kernels were compiled with clusters, for the current device.
bool code_has_clusters();

void* allocate(std::size_t bytes);
void deallocate(void* memory) noexcept;
// In stream order, on a device that has_memory_pools.
void* allocate_on(StreamHandle stream, std::size_t bytes);
void deallocate_on(StreamHandle stream, void* memory) noexcept;
// As the current device sees it, in work on this stream.
MemoryKind memory_kind(const void* pointer, StreamHandle stream);
void copy_bytes(StreamHandle stream, void* to, const void* from, std::size_t bytes);
void fill_bytes(StreamHandle stream, void* to, int byte, std::size_t bytes);

// What a null handle means in the calling unit, as a handle that means the same in every unit.
inline StreamHandle default_stream() { return nullptr; }
// Whether the handle names another stream in each host thread.
inline bool is_per_thread(StreamHandle /*stream*/) { return false; }
StreamHandle try_create_stream() noexcept;  // one that doesn't wait for the default stream, or null
void destroy_stream(StreamHandle stream) noexcept;
void synchronize(StreamHandle stream);
void synchronize_beside_capture(StreamHandle stream);  // while another stream is being captured

EventHandle create_event(bool timed);
void destroy_event(EventHandle event) noexcept;
bool try_record_event(EventHandle event, StreamHandle stream) noexcept;
bool try_wait_for_event(StreamHandle stream, EventHandle event) noexcept;
float elapsed_milliseconds(EventHandle start, EventHandle stop);  // waits for `stop`

bool is_capturing(StreamHandle stream) noexcept;
std::uint64_t capture_id(StreamHandle stream);  // of a stream that is being captured
// Calls `release(data)` once the graph that is being captured, its copies and their launches have
// all ended. That may be on any thread, and `release` can't use the runtime.
void retain_in_capture(StreamHandle stream, void* data, void (*release)(void*));
void begin_capture(StreamHandle stream);
GraphHandle end_capture(StreamHandle stream);
void abandon_capture(StreamHandle stream) noexcept;
void launch_graph(GraphHandle graph, StreamHandle stream);
void destroy_graph(GraphHandle graph) noexcept;

// While one lives, this thread may allocate and wait on streams that aren't being captured.
struct OutsideCapture {};

// The entry point that runs `call()` on every thread, with Kernel's launch bounds.
template <class Kernel, class Call>
void kernel_entry(Call call);
// Lifts a kernel's default limits on shared memory and clusters, once for each device. Returns
// whether the kernel may start early.
bool prepare_kernel(const void* entry, const DeviceProperties& device, const Launch& launch);
template <class Kernel, class Call>
void launch_kernel(StreamHandle stream, const Launch& launch, const Call& call);

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
