#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "wavekit/platform/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {

class Allocator;

namespace detail {

class ScratchBlock;
class ScratchSource;

// What scratch memory knows of its allocator. A graph may keep both for longer than the allocator
// lives.
class AllocatorLink {
 public:
  explicit AllocatorLink(Allocator* allocator) : allocator_(allocator) {}

  // Null once the allocator has ended, and for the back end's own memory.
  Allocator* Get() const { return allocator_; }

  void Cut() {
    allocator_ = nullptr;
    FreeReturned();
  }

  // The runtime reports a graph's end on a thread that can't free memory, so its blocks wait here
  // for the next call on a context with this allocator.
  void Return(std::shared_ptr<ScratchBlock> block) {
    const std::lock_guard lock{mutex_};
    returned_.push_back(std::move(block));
    has_returned_ = true;
  }

  void FreeReturned() {
    if (!has_returned_) return;
    std::vector<std::shared_ptr<ScratchBlock>> freed_after_unlocking;
    const std::lock_guard lock{mutex_};
    freed_after_unlocking.swap(returned_);
    has_returned_ = false;
  }

 private:
  std::atomic<Allocator*> allocator_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<ScratchBlock>> returned_;
  std::atomic<bool> has_returned_ = false;
};

}  // namespace detail

// Where a Context gets its scratch memory. Both calls are in stream order: memory may be used by
// work queued on `stream` after Allocate, and is still in use by work queued before Deallocate.
// The stream is never one that is being captured. Memory that is still out when the allocator ends
// is never given back.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() { link_->Cut(); }

  // Returns device memory aligned to 256 bytes. On failure it throws or returns null.
  virtual void* Allocate(std::size_t bytes, StreamHandle stream) = 0;
  virtual void Deallocate(void* memory, std::size_t bytes, StreamHandle stream) noexcept = 0;

 private:
  friend detail::ScratchSource;

  std::shared_ptr<detail::AllocatorLink> link_ = std::make_shared<detail::AllocatorLink>(this);
};

}  // namespace wavekit::inline WAVEKIT_ABI
