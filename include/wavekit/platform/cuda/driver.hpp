// The calls for which the CUDA runtime won't do. They are looked up through the runtime, so
// that programs needn't link the driver's library.
#pragma once

#include "wavekit/platform/gpu/host.hpp"

namespace wavekit::inline WAVEKIT_ABI::platform {

template <class Function>
Function* driver_function(const char* name, unsigned version = 12000) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault), "finding ",
        name);
  if (address == nullptr) detail::fail("wavekit", "the CUDA driver has no ", name);
  return reinterpret_cast<Function*>(address);
}

// cudaFuncSetAttribute would clear an error that the user has yet to read with cudaGetLastError.
// The driver numbers its attributes and its errors as the runtime does.
WAVEKIT_LIBRARY_LOCAL ErrorCode set_kernel_attribute(const void* entry, cudaFuncAttribute attribute,
                                                     int value) {
  static auto* const kSet = driver_function<int(cudaFunction_t, int, int)>("cuFuncSetAttribute");
  cudaFunction_t function = nullptr;
  check(cudaGetFuncBySymbol(&function, entry), "loading a kernel");
  return static_cast<ErrorCode>(kSet(function, attribute, value));
}

// Tells ordinary host memory from a range that the driver has only reserved: just the first can be
// pinned. cudaHostRegister would leave its failure for the user's cudaGetLastError.
inline bool is_host_memory(const void* pointer) {
  static auto* const kPin =
      driver_function<int(const void*, std::size_t, unsigned)>("cuMemHostRegister");
  static auto* const kUnpin = driver_function<int(const void*)>("cuMemHostUnregister");
  const OutsideCapture outside_capture;
  return kPin(pointer, 1, 0) == 0 && kUnpin(pointer) == 0;
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
