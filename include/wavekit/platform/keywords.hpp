// HIP's and CUDA's keywords for the emulator, so that device code which spells them out compiles.
#pragma once

#include "wavekit/config.hpp"

#if defined(WAVEKIT_BACKEND_EMULATOR)
// The vendors' own headers define some of these for a plain C++ compiler, `__shared__` as nothing.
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
