// A context's scratch memory: one block that grows, plus old ones that can't be freed yet.
#pragma once

#include <cstddef>
#include <vector>

#include "wavekit/core/error.hpp"
#include "wavekit/runtime/allocator.hpp"
#include "wavekit/runtime/handles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr std::size_t kScratchAlignment = 256;

// Places a call's arrays one after another in its scratch memory.
class ScratchLayout {
 public:
  // Returns the array's offset in bytes.
  constexpr std::size_t Add(std::size_t bytes) {
    const std::size_t offset = bytes_;
    bytes_ += (bytes + kScratchAlignment - 1) / kScratchAlignment * kScratchAlignment;
    return offset;
  }

  constexpr std::size_t Bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

// Scratch memory for one call, with undefined contents. Keep it until the call's last launch.
class Scratch {
 public:
  Scratch() = default;
  Scratch(void* memory, StreamHandle stream, platform::EventHandle last_use)
      : memory_(static_cast<unsigned char*>(memory)), stream_(stream), last_use_(last_use) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (last_use_ != nullptr) platform::try_record_event(last_use_, stream_);
  }

  template <class T>
  T* At(std::size_t byte_offset = 0) const {
    return reinterpret_cast<T*>(memory_ + byte_offset);
  }

 private:
  unsigned char* memory_ = nullptr;
  StreamHandle stream_ = nullptr;
  platform::EventHandle last_use_ = nullptr;
};

class ScratchPool {
 public:
  ScratchPool(int device, Allocator* allocator) : device_(device), allocator_(allocator) {}
  ScratchPool(ScratchPool&&) noexcept = default;
  ScratchPool& operator=(ScratchPool&&) = delete;

  // The context's own stream may be gone by now, so another one waits for the last call.
  ~ScratchPool() {
    if (blocks_.empty()) return;
    try {
      const OnDevice on_device{device_};
      [[maybe_unused]] const platform::OutsideCapture outside_capture;
      const OwnedStream stream;
      platform::wait_for_event(stream.Get(), last_use_.Get());
      for (const Block& block : blocks_) Release(block, stream.Get());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the runtime has shut down
    }
  }

  std::size_t Bytes() const { return blocks_.empty() ? 0 : blocks_.back().bytes; }
  Allocator* GetAllocator() const { return allocator_; }

  Scratch Borrow(std::size_t bytes, StreamHandle stream) {
    if (bytes == 0) return {};
    const OnDevice on_device{device_};
    const bool capturing = platform::is_capturing(stream);
    if (bytes > Bytes()) Grow(bytes, stream, capturing);
    blocks_.back().in_graph |= capturing;
    return {blocks_.back().memory, stream, capturing ? nullptr : last_use_.Get()};
  }

  void ReleaseAll(StreamHandle stream) {
    if (blocks_.empty()) return;
    const OnDevice on_device{device_};
    if (allocator_ == nullptr && platform::is_capturing(stream)) {
      fail("ReleaseScratch", "the stream is being captured, and its graph may need the memory");
    }
    for (const Block& block : blocks_) Release(block, stream);
    blocks_.clear();
  }

 private:
  struct Block {
    void* memory;
    std::size_t bytes;
    bool in_graph;
  };

  void Grow(std::size_t bytes, StreamHandle stream, bool capturing) {
    [[maybe_unused]] const platform::OutsideCapture outside_capture;
    if (last_use_.Get() == nullptr) last_use_ = OwnedEvent{platform::create_event(false)};
    blocks_.reserve(blocks_.size() + 1);
    // A call must not wait. Old blocks then stay, and growing by half keeps them few.
    const bool keeps_old = allocator_ == nullptr && platform::kDeallocationWaits;
    if (keeps_old && bytes < Bytes() + Bytes() / 2) bytes = Bytes() + Bytes() / 2;
    if (capturing) {
      // An allocation on the captured stream would belong to the graph and not to the context.
      const OwnedStream side_stream;
      blocks_.push_back(Acquire(bytes, side_stream.Get()));
      platform::synchronize(side_stream.Get());
      return;
    }
    if (!blocks_.empty() && !blocks_.back().in_graph && !keeps_old) {
      Release(blocks_.back(), stream);
      blocks_.pop_back();
    }
    blocks_.push_back(Acquire(bytes, stream));
  }

  Block Acquire(std::size_t bytes, StreamHandle stream) const {
    void* memory = allocator_ != nullptr ? allocator_->Allocate(bytes, stream)
                                         : platform::allocate_on(stream, bytes);
    if (memory == nullptr) fail("wavekit", "the allocator has no ", bytes, " bytes of scratch");
    return {memory, bytes, false};
  }

  void Release(const Block& block, StreamHandle stream) const noexcept {
    if (allocator_ != nullptr) {
      allocator_->Deallocate(block.memory, block.bytes, stream);
    } else {
      platform::deallocate_on(stream, block.memory);
    }
  }

  int device_;
  Allocator* allocator_;
  std::vector<Block> blocks_;
  OwnedEvent last_use_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
