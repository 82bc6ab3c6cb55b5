// HIP's and CUDA's keywords for the emulator, so that device code which spells them out compiles.
#pragma once

#include "wavekit/config.hpp"

#if defined(WAVEKIT_BACKEND_EMULATOR)
// For a plain C++ compiler, HIP's headers define `__shared__` as nothing, which would give each
// thread its own variable. Including that header here keeps it from doing so later.
#if __has_include(<hip/amd_detail/host_defines.h>)
#pragma push_macro( \
    "__noinline__")  // which it defines too, though the standard library uses that name
#include <hip/amd_detail/host_defines.h>
#pragma pop_macro("__noinline__")
#endif

#undef __host__
#undef __device__
#undef __global__
#undef __forceinline__
#undef __launch_bounds__
#undef __shared__

// NOLINTBEGIN(readability-identifier-naming)
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
// A host thread runs one block at a time, unless the launch has clusters.
#define __shared__ static thread_local
// NOLINTEND(readability-identifier-naming)
#endif
