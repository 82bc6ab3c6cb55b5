// A HIP runtime that runs nothing. Linked with the benchmark's host code, it poses as an AMD GPU
// and prints the launches of the timed call, for check_launches.py.
#define __HIP_PLATFORM_AMD__  // NOLINT(bugprone-reserved-identifier, *-identifier-naming)
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

namespace {

std::map<const void*, const char*>& kernel_names() {
  static std::map<const void*, const char*> by_entry;
  return by_entry;
}

// Only the timed calls are captured, and a case's come after those that measure the floor.
bool capturing = false;
std::ostringstream last_graph;

// Addresses and handles that nothing looks behind.
template <class T>
hipError_t invent(T** pointer, std::size_t bytes = 1) {
  constexpr std::uintptr_t kPage = 4096;
  static std::uintptr_t next = std::uintptr_t{1} << 40;
  *pointer = reinterpret_cast<T*>(next);  // NOLINT(performance-no-int-to-ptr)
  next += (bytes / kPage + 1) * kPage;
  return hipSuccess;
}

template <class T, class Value>
hipError_t answer(T* result, Value value) {
  *result = value;
  return hipSuccess;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// What the compiler's own code calls.
char __hip_fatbin = 0;
void* __hipRegisterFatBinary(const void*) { return &__hip_fatbin; }
void __hipUnregisterFatBinary(void*) {}
void __hipRegisterFunction(void*, const void* entry, const char* name) {
  kernel_names()[entry] = name;
}
hipError_t __hipPopCallConfiguration(dim3*, dim3*, std::size_t*, hipStream_t*) {
  return hipErrorNotSupported;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* device, int) {
  const char* part = std::getenv("STAND_IN_PART");
  std::istringstream fields(part != nullptr ? part : "");
  fields >> device->warpSize >> device->multiProcessorCount >> device->sharedMemPerBlock;
  device->maxThreadsPerMultiProcessor = 2048;
  return fields ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipLaunchKernel(const void* entry, dim3 grid, dim3 block, void**,
                           std::size_t shared_bytes, hipStream_t) {
  if (capturing) {
    last_graph << "launch " << kernel_names().at(entry) << ' ' << grid.x << ' ' << block.x << ' '
               << shared_bytes << '\n';
  }
  return hipSuccess;
}

// The benchmark has timed its case, and now wants results that don't exist.
hipError_t hipMemcpyAsync(void*, const void*, std::size_t, hipMemcpyKind, hipStream_t) {
  std::fputs(last_graph.str().c_str(), stdout);
  std::fflush(stdout);
  std::_Exit(0);
}

hipError_t hipStreamBeginCapture(hipStream_t, hipStreamCaptureMode) {
  last_graph.str("");
  return answer(&capturing, true);
}
hipError_t hipStreamEndCapture(hipStream_t, hipGraph_t*) { return answer(&capturing, false); }
hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus* status) {
  return answer(status, capturing ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone);
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long*) {
  return hipStreamIsCapturing(stream, status);
}
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return answer(&attributes->devicePointer, const_cast<void*>(pointer));
}
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                unsigned) {
  callback(stream, hipSuccess, data);
  return hipSuccess;
}

hipError_t hipMalloc(void** memory, std::size_t bytes) { return invent(memory, bytes); }
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) { return invent(stream); }
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) { return invent(event); }
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* graph, hipGraph_t, unsigned long long) {
  return invent(graph);
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t, hipEvent_t) {
  return answer(milliseconds, 10.0F);
}
hipError_t hipGetDevice(int* device) { return answer(device, 0); }
int hipGetStreamDeviceId(hipStream_t) { return 0; }
const char* hipGetErrorName(hipError_t) { return "stand-in"; }
const char* hipGetErrorString(hipError_t) { return "STAND_IN_PART names no GPU"; }

hipError_t hipDeviceSynchronize() { return hipSuccess; }
hipError_t hipEventDestroy(hipEvent_t) { return hipSuccess; }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return hipSuccess; }
hipError_t hipEventSynchronize(hipEvent_t) { return hipSuccess; }
hipError_t hipFree(void*) { return hipSuccess; }
hipError_t hipGetLastError() { return hipSuccess; }
hipError_t hipGraphDestroy(hipGraph_t) { return hipSuccess; }
hipError_t hipGraphExecDestroy(hipGraphExec_t) { return hipSuccess; }
hipError_t hipGraphLaunch(hipGraphExec_t, hipStream_t) { return hipSuccess; }
hipError_t hipMemsetAsync(void*, int, std::size_t, hipStream_t) { return hipSuccess; }
hipError_t hipSetDevice(int) { return hipSuccess; }
hipError_t hipStreamDestroy(hipStream_t) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { return hipSuccess; }
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode*) { return hipSuccess; }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
