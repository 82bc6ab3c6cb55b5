// A back end that only counts the work that it is given. With it, every operation's host code
// compiles in seconds, since no kernel does. Include it first, in one file of a program.
#pragma once

#undef WAVEKIT_EMULATE
#include "wavekit/platform/host.hpp"

namespace wavekit_test {

inline int device_work = 0;  // launches, fills and allocations
inline constexpr std::uintptr_t kHostAddress = std::uintptr_t{1} << 46;

}  // namespace wavekit_test

template <>
constexpr void wavekit::detail::assert_backend<false>() {}

namespace wavekit::inline WAVEKIT_ABI::platform {

inline int current_device() { return 0; }
inline bool try_set_device(int device) noexcept { return device == 0; }
inline int device_of(StreamHandle /*stream*/) { return 0; }
inline int try_current_device() noexcept { return 0; }
inline DeviceProperties query_device(int /*device*/, StreamHandle /*stream*/) { return {}; }
inline bool code_has_clusters() { return false; }

inline MemoryKind memory_kind(const void* pointer, StreamHandle /*stream*/) {
  const bool on_host = reinterpret_cast<std::uintptr_t>(pointer) == wavekit_test::kHostAddress;
  return on_host ? MemoryKind::kUnreachable : MemoryKind::kDevice;
}

inline void* allocate(std::size_t bytes) {
  ++wavekit_test::device_work;
  return ::operator new(bytes);
}

inline void deallocate(void* memory) noexcept { ::operator delete(memory); }
inline void deallocate_on(StreamHandle /*stream*/, void* memory) noexcept { deallocate(memory); }

inline void* allocate_on(StreamHandle /*stream*/, std::size_t bytes) { return allocate(bytes); }

inline void fill_bytes(StreamHandle /*stream*/, void* /*to*/, int /*byte*/, std::size_t /*bytes*/) {
  ++wavekit_test::device_work;
}

inline StreamHandle try_create_stream() noexcept { return reinterpret_cast<StreamHandle>(8); }
inline void destroy_stream(StreamHandle /*stream*/) noexcept {}
inline void synchronize(StreamHandle /*stream*/) {}
inline void synchronize_beside_capture(StreamHandle /*stream*/) {}
inline bool is_capturing(StreamHandle /*stream*/) noexcept { return false; }
inline std::uint64_t capture_id(StreamHandle /*stream*/) { return 0; }
inline void retain_in_capture(StreamHandle /*stream*/, void* data, void (*release)(void*)) {
  release(data);
}

inline EventHandle create_event(bool /*timed*/) { return nullptr; }
inline void destroy_event(EventHandle /*event*/) noexcept {}
inline bool try_record_event(EventHandle /*event*/, StreamHandle /*stream*/) noexcept {
  return true;
}
inline bool try_wait_for_event(StreamHandle /*stream*/, EventHandle /*event*/) noexcept {
  return true;
}

template <class Kernel, class Call>
void kernel_entry(Call /*call*/) {}

inline bool prepare_kernel(const void* /*entry*/, const DeviceProperties& /*device*/,
                           const Launch& /*launch*/) {
  return false;
}

template <class Kernel, class Call>
void launch_kernel(StreamHandle /*stream*/, const Launch& /*launch*/, const Call& /*call*/) {
  ++wavekit_test::device_work;
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
