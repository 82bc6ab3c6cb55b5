// The two calls for which the CUDA runtime won't do. They are looked up through the runtime, so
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

// Whether the driver has reserved this address, even if no memory is behind it yet.
inline bool is_reserved_by_driver(const void* pointer) {
  static auto* const kGet =
      driver_function<int(unsigned, const int*, void**, const void*)>("cuPointerGetAttributes");
  const int range_start_attribute = 11;  // CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
  void* start = nullptr;
  void* results[] = {&start};
  return kGet(1, &range_start_attribute, results, pointer) == 0 && start != nullptr;
}

}  // namespace wavekit::inline WAVEKIT_ABI::platform
