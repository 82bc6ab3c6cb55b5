// Picks the back end of this translation unit, and spells what differs between compilers.
#pragma once

#if __cplusplus <= 201703L
#error "WaveKit needs C++20: compile with -std=c++20."
// Unlike #error, a missing file stops the compiler, before thousands of further errors.
#include <needs-c++20>
#endif

#if defined(WAVEKIT_EMULATE)
#if defined(__CUDACC__) || defined(__HIP__)
#error "WAVEKIT_EMULATE is for plain C++ compilers: drop it, or compile this file as C++."
#elif WAVEKIT_EMULATE == 32
#define WAVEKIT_BACKEND_TAG emulator32
#elif WAVEKIT_EMULATE == 64
#define WAVEKIT_BACKEND_TAG emulator64
#else
#error "WAVEKIT_EMULATE is the wave size: define it as 32 or 64."
#endif
#define WAVEKIT_BACKEND_EMULATOR 1
#elif defined(__HIP__)
// HIP has no reliable handle for the other default stream, so the two kinds of unit share no code.
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define WAVEKIT_BACKEND_TAG hip_per_thread
#else
#define WAVEKIT_BACKEND_TAG hip
#endif
#define WAVEKIT_BACKEND_HIP 1
#include <hip/hip_runtime.h>
#elif defined(__CUDACC__)
#define WAVEKIT_BACKEND_TAG cuda
#define WAVEKIT_BACKEND_CUDA 1
#else
#define WAVEKIT_BACKEND_TAG host
#endif

// WAVEKIT_ABI names the inline namespace that holds the library. The linker keeps one copy of each
// inline function in a program, so units whose copies differ need different names: those with
// another back end, another version of WaveKit, or no exceptions. Each release raises the number.
#define WAVEKIT_PASTE_TOKENS(a, b) a##b
#define WAVEKIT_PASTE(a, b) WAVEKIT_PASTE_TOKENS(a, b)
#if defined(__cpp_exceptions)
#define WAVEKIT_ABI WAVEKIT_PASTE(abi3_, WAVEKIT_BACKEND_TAG)
#else
#define WAVEKIT_ABI WAVEKIT_PASTE(abi3_no_exceptions_, WAVEKIT_BACKEND_TAG)
#endif

// For a function that must be its caller's own copy, and not that of another shared library. Each
// library may have its own CUDA runtime, which knows only that library's kernels.
#define WAVEKIT_LIBRARY_LOCAL inline __attribute__((visibility("hidden")))
// For one that must even be the copy of its caller's translation unit.
#define WAVEKIT_UNIT_LOCAL inline __attribute__((always_inline))

// Set when the compiler may assume that no value is NaN or infinite. See platform/ieee.hpp.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ && !defined(__CUDA_ARCH__)
#define WAVEKIT_FINITE_MATH 1
#endif

// An optimisation barrier: the compiler knows nothing of the variable's value afterwards.
#if defined(__HIP_DEVICE_COMPILE__)
#define WAVEKIT_HIDE_VALUE(variable) asm("" : "+v"(variable))
#else
#define WAVEKIT_HIDE_VALUE(variable) asm("" : "+r"(variable))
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
// g++ can take fast math back, one function at a time.
#if !defined(__clang__) && (defined(WAVEKIT_FINITE_MATH) || defined(__ASSOCIATIVE_MATH__) || \
                            defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__))
#define WAVEKIT_INLINE                                                                  \
  inline __attribute__((optimize("no-finite-math-only", "no-unsafe-math-optimizations", \
                                 "signed-zeros", "no-associative-math", "no-reciprocal-math")))
#else
#define WAVEKIT_INLINE inline
#endif
#define WAVEKIT_HOST_DEVICE WAVEKIT_INLINE
#define WAVEKIT_DEVICE WAVEKIT_INLINE
#define WAVEKIT_DEVICE_NOINLINE WAVEKIT_INLINE
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define WAVEKIT_DEVICE_PASS 1
#define WAVEKIT_UNROLL _Pragma("unroll")
#define WAVEKIT_NO_UNROLL _Pragma("unroll 1")
#else
#define WAVEKIT_UNROLL
#define WAVEKIT_NO_UNROLL
#endif

// For a constant of class type that device code refers to, which nvcc allows only in device memory.
#if defined(__CUDA_ARCH__)
#define WAVEKIT_GLOBAL_CONSTANT static __device__ constexpr
#else
#define WAVEKIT_GLOBAL_CONSTANT inline constexpr
#endif

// Goes before a host-and-device template that calls a caller's function, which may be host-only.
#if defined(__NVCC__)
#define WAVEKIT_CALLS_ANY_FUNCTION _Pragma("nv_exec_check_disable")
#else
#define WAVEKIT_CALLS_ANY_FUNCTION
#endif
