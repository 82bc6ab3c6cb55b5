// What the host can ask of the back end's runtime. none/host.hpp lists it all.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"

#if defined(WAVEKIT_BACKEND_CUDA)
#include "wavekit/platform/cuda/host.hpp"
#elif defined(WAVEKIT_BACKEND_HIP)
#include "wavekit/platform/hip/host.hpp"
#elif defined(WAVEKIT_BACKEND_EMULATOR)
#include "wavekit/platform/emulator/host.hpp"
#else
#include "wavekit/platform/none/host.hpp"
#endif

namespace wavekit::inline WAVEKIT_ABI::detail {

template <bool HasBackend>
constexpr void assert_backend() {
  static_assert(HasBackend,
                "WaveKit's operations need a back end: compile this file with hipcc or nvcc, or "
                "with -DWAVEKIT_EMULATE=32 or =64 and -lboost_context for the emulator.");
}

// Each operation calls this with one of its own template arguments, so that only a call fails.
template <class Dependent>
constexpr void require_backend() {
  assert_backend<platform::kHasBackend || std::is_void_v<Dependent*>>();
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
