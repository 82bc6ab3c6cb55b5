// Picks the back end of this translation unit, and spells what differs between compilers.
#pragma once

// WAVEKIT_ABI names an inline namespace, so that units with different back ends link together.
#if defined(WAVEKIT_EMULATE)
#if defined(__CUDACC__) || defined(__HIP__)
#error "WAVEKIT_EMULATE is for plain C++ compilers: drop it, or compile this file as C++."
#elif WAVEKIT_EMULATE == 32
#define WAVEKIT_ABI on_emulator32
#elif WAVEKIT_EMULATE == 64
#define WAVEKIT_ABI on_emulator64
#else
#error "WAVEKIT_EMULATE is the wave size: define it as 32 or 64."
#endif
#define WAVEKIT_BACKEND_EMULATOR 1
#elif defined(__HIP__)
#define WAVEKIT_ABI on_hip
#define WAVEKIT_BACKEND_HIP 1
#include <hip/hip_runtime.h>
#elif defined(__CUDACC__)
#define WAVEKIT_ABI on_cuda
#define WAVEKIT_BACKEND_CUDA 1
#else
#define WAVEKIT_ABI on_host
#endif

#if defined(WAVEKIT_BACKEND_HIP) || defined(WAVEKIT_BACKEND_CUDA)
// Unoptimised, each inlined call keeps its own stack slots, and a frame on gfx9 ends at 128 KiB.
#if defined(WAVEKIT_BACKEND_HIP) && !defined(__OPTIMIZE__)
#define WAVEKIT_INLINE inline
#else
#define WAVEKIT_INLINE inline __attribute__((always_inline))
#endif
#define WAVEKIT_HOST_DEVICE __host__ __device__ WAVEKIT_INLINE
#define WAVEKIT_DEVICE __device__ WAVEKIT_INLINE
// For a rare path that several places call: one copy keeps compile time and code size down.
#define WAVEKIT_DEVICE_NOINLINE __device__ __attribute__((noinline))
#else
#define WAVEKIT_HOST_DEVICE inline
#define WAVEKIT_DEVICE inline
#define WAVEKIT_DEVICE_NOINLINE inline
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define WAVEKIT_DEVICE_PASS 1
#define WAVEKIT_UNROLL _Pragma("unroll")
#define WAVEKIT_NO_UNROLL _Pragma("unroll 1")
#else
#define WAVEKIT_UNROLL
#define WAVEKIT_NO_UNROLL
#endif

// Goes before a host-and-device template that calls a caller's function, which may be host-only.
#if defined(__NVCC__)
#define WAVEKIT_CALLS_ANY_FUNCTION _Pragma("nv_exec_check_disable")
#else
#define WAVEKIT_CALLS_ANY_FUNCTION
#endif
