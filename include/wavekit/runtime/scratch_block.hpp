// One allocation of scratch memory. A context, its calls and its graphs share ownership of it, and
// the last of them frees it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "wavekit/core/error.hpp"
#include "wavekit/runtime/allocator.hpp"
#include "wavekit/runtime/work_queue.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr std::size_t kScratchAlignment = 256;

constexpr std::size_t aligned_for_scratch(std::size_t bytes) {
  return (bytes + kScratchAlignment - 1) / kScratchAlignment * kScratchAlignment;
}

// Allocates and frees one context's blocks, from its Allocator or else from the back end.
class ScratchSource {
 public:
  ScratchSource(std::shared_ptr<WorkQueue> queue, Allocator* allocator, bool has_memory_pools)
      : queue_(std::move(queue)),
        link_(allocator != nullptr ? allocator->link_ : BackEndLink()),
        is_custom_(allocator != nullptr),
        in_stream_order_(is_custom_ || has_memory_pools) {}

  WorkQueue& Queue() const { return *queue_; }
  const std::shared_ptr<AllocatorLink>& Link() const { return link_; }
  std::size_t HeldBytes() const { return held_bytes_; }
  // If not, freeing waits for the whole device.
  bool FreesInStreamOrder() const { return in_stream_order_; }

  // Its memory has probably ended with it.
  void RequireAllocator() const {
    if (is_custom_ && link_->Get() == nullptr)
      fail("wavekit", "the context's allocator has been destroyed");
  }

  void* Allocate(std::size_t bytes, bool capturing) {
    [[maybe_unused]] const platform::OutsideCapture outside_capture;
    if (!capturing || !in_stream_order_) return AllocateOn(queue_->Stream(), bytes);
    // An allocation on the captured stream would be repeated by each launch of the graph.
    const OwnedStream side_stream;
    void* memory = AllocateOn(side_stream.Get(), bytes);
    platform::synchronize_beside_capture(side_stream.Get());
    return memory;
  }

  // Needs the device to be current.
  void FreeOn(StreamHandle stream, void* memory, std::size_t bytes) noexcept {
    [[maybe_unused]] const platform::OutsideCapture outside_capture;
    held_bytes_ -= bytes;
    if (is_custom_) {
      if (Allocator* allocator = link_->Get()) allocator->Deallocate(memory, bytes, stream);
    } else if (in_stream_order_) {
      platform::deallocate_on(stream, memory);
    } else {
      platform::deallocate(memory);
    }
  }

 private:
  // Never destroyed, since a graph may end after static objects have.
  static const std::shared_ptr<AllocatorLink>& BackEndLink() {
    static const auto* const kLink = new auto(std::make_shared<AllocatorLink>(nullptr));
    return *kLink;
  }

  void* AllocateOn(StreamHandle stream, std::size_t bytes) {
    void* memory = nullptr;
    if (is_custom_) {
      memory = link_->Get()->Allocate(bytes, stream);
    } else {
      memory = in_stream_order_ ? platform::allocate_on(stream, bytes) : platform::allocate(bytes);
    }
    if (memory == nullptr) fail("wavekit", "the allocator has no ", bytes, " bytes of scratch");
    held_bytes_ += bytes;
    if (reinterpret_cast<std::uintptr_t>(memory) % kVectorBytes != 0) {
      FreeOn(stream, memory, bytes);
      fail("wavekit", "the allocator's memory isn't aligned to ", kScratchAlignment, " bytes");
    }
    return memory;
  }

  std::shared_ptr<WorkQueue> queue_;
  std::shared_ptr<AllocatorLink> link_;
  bool is_custom_;
  bool in_stream_order_;
  std::atomic<std::size_t> held_bytes_ = 0;
};

// Lends its bytes like a stack, so that a call may borrow while its caller still does.
class ScratchBlock {
 public:
  ScratchBlock(std::shared_ptr<ScratchSource> source, std::size_t bytes, bool capturing)
      : source_(std::move(source)), memory_(source_->Allocate(bytes, capturing)), bytes_(bytes) {}
  ScratchBlock(const ScratchBlock&) = delete;
  ScratchBlock& operator=(const ScratchBlock&) = delete;

  // The context's own stream may be gone by now, so another one waits for the last call.
  ~ScratchBlock() {
    if (memory_ == nullptr) return;
    const OnDevice on_device{source_->Queue().Device(), std::nothrow};
    if (!on_device.Selected()) return;
    if (!source_->FreesInStreamOrder()) {
      FreeOn(nullptr);  // which itself waits for all work
      return;
    }
    [[maybe_unused]] const platform::OutsideCapture outside_capture;
    const StreamOwner stream{platform::try_create_stream()};
    if (stream == nullptr) return;
    if (only_in_graph_ || source_->Queue().TryPrecede(stream.get())) FreeOn(stream.get());
  }

  // Gives up one owner's share, under the queue's Lock. Freeing on the queue's own stream is
  // quicker than the destructor's way, and lets a caching allocator reuse the memory at once.
  static void Release(std::shared_ptr<ScratchBlock>&& share) noexcept {
    const std::shared_ptr<ScratchBlock> block = std::move(share);
    if (block.use_count() != 1) return;
    StreamHandle stream = block->source_->Queue().Stream();
    if (!platform::is_capturing(stream)) block->FreeOn(stream);
  }

  // Makes the graph that the runtime is capturing an owner. It is the block's only user.
  static void GiveToCapture(const std::shared_ptr<ScratchBlock>& block) {
    block->only_in_graph_ = true;
    platform::retain_in_capture(
        block->source_->Queue().Stream(), new std::shared_ptr<ScratchBlock>(block), [](void* data) {
          const std::unique_ptr<std::shared_ptr<ScratchBlock>> share{
              static_cast<std::shared_ptr<ScratchBlock>*>(data)};
          const std::shared_ptr<AllocatorLink> link = (*share)->source_->Link();
          link->Return(std::move(*share));
        });
  }

  // A graph's kernels use the block from its start.
  void RequireFreeForGraph() const {
    source_->RequireAllocator();
    if (loans_ > 0) fail("Graph", "the graph's scratch memory is borrowed: end that loan first");
  }

  std::size_t Bytes() const { return bytes_; }
  bool HasRoomFor(std::size_t bytes) const { return top_ <= bytes_ && bytes <= bytes_ - top_; }

  unsigned char* At(std::size_t offset) const {
    return static_cast<unsigned char*>(memory_) + offset;
  }

  // Returns the loan's offset.
  std::size_t Push(std::size_t bytes) {
    ++loans_;
    return std::exchange(top_, top_ + aligned_for_scratch(bytes));
  }

  // A loan that ends out of turn leaves a gap until all have ended.
  void Pop(std::size_t offset, std::size_t bytes) {
    if (offset + aligned_for_scratch(bytes) == top_) top_ = offset;
    if (--loans_ == 0) top_ = 0;
  }

 private:
  void FreeOn(StreamHandle stream) noexcept {
    source_->FreeOn(stream, std::exchange(memory_, nullptr), bytes_);
  }

  std::shared_ptr<ScratchSource> source_;
  void* memory_;
  std::size_t bytes_;
  std::size_t top_ = 0;
  int loans_ = 0;
  bool only_in_graph_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
