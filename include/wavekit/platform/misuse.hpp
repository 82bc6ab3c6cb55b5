// Checks for code that may run on the host or in a kernel.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/error.hpp"

#if defined(WAVEKIT_BACKEND_EMULATOR)
#include "wavekit/platform/emulator/machine.hpp"
#endif

namespace wavekit::inline WAVEKIT_ABI::platform {

// For checks that would slow a GPU's inner loops.
#if defined(WAVEKIT_BACKEND_EMULATOR)
inline constexpr bool kIsEmulator = true;
#else
inline constexpr bool kIsEmulator = false;
#endif

// Throws Error on the host, and from the launch on the emulator. A GPU stops the kernel, which its
// runtime then reports.
template <class... Parts>
WAVEKIT_HOST_DEVICE void report_misuse([[maybe_unused]] const char* operation,
                                       [[maybe_unused]] Parts... parts) {
#if defined(__CUDA_ARCH__)
  __trap();
#elif defined(WAVEKIT_DEVICE_PASS)
  __builtin_trap();
#else
#if defined(WAVEKIT_BACKEND_EMULATOR)
  emulator::Machine& machine = emulator::Machine::Get();
  if (machine.IsRunning()) machine.Fault(operation, ": ", parts...);
#endif
  detail::fail(operation, parts...);
#endif
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
