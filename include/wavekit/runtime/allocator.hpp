#pragma once

#include <cstddef>

#include "wavekit/platform/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Where a Context gets its scratch memory. Both calls are in stream order: memory may be used by
// work queued on `stream` after Allocate, and is still in use by work queued before Deallocate.
// The stream is never one that is being captured, unless you call ReleaseScratch during a capture.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  // Returns device memory aligned to 256 bytes. On failure it throws or returns null.
  virtual void* Allocate(std::size_t bytes, StreamHandle stream) = 0;
  virtual void Deallocate(void* memory, std::size_t bytes, StreamHandle stream) noexcept = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI
