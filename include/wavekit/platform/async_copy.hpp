// Copies from global to shared memory that need no registers, so that any number can be in flight.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::platform {

// Starts a copy of kVectorBytes between aligned addresses. The thread waits for its own copies.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool kHasAsyncCopy = true;

WAVEKIT_DEVICE void start_copy_to_shared(void* to, const void* from) {
  const auto shared_address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address), "l"(from)
               : "memory");
}

WAVEKIT_DEVICE void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// The second waits for every group but the last one that the first has ended.
WAVEKIT_DEVICE void end_group_of_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
WAVEKIT_DEVICE void wait_for_earlier_copies() {
  asm volatile("cp.async.wait_group 1;" ::: "memory");
}
#elif defined(WAVEKIT_BACKEND_EMULATOR) && WAVEKIT_EMULATE == 32
// The emulator follows the GPUs it imitates, so that both kinds of caller run.
inline constexpr bool kHasAsyncCopy = true;

inline void start_copy_to_shared(void* to, const void* from) {
  emulator::Machine::Get().OwnCopies().Start(to, from);
}

inline void wait_for_copies() { emulator::Machine::Get().OwnCopies().FinishAll(); }
inline void end_group_of_copies() { emulator::Machine::Get().OwnCopies().EndGroup(); }
inline void wait_for_earlier_copies() { emulator::Machine::Get().OwnCopies().FinishEarlier(); }
#else
inline constexpr bool kHasAsyncCopy = false;

WAVEKIT_DEVICE void start_copy_to_shared(void* to, const void* from) {
  __builtin_memcpy(__builtin_assume_aligned(to, kVectorBytes),
                   __builtin_assume_aligned(from, kVectorBytes), kVectorBytes);
}

WAVEKIT_DEVICE void wait_for_copies() {}
WAVEKIT_DEVICE void end_group_of_copies() {}
WAVEKIT_DEVICE void wait_for_earlier_copies() {}
#endif

}  // namespace wavekit::inline WAVEKIT_ABI::platform
