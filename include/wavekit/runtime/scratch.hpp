// A context's scratch memory: one block that grows, which calls borrow from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "wavekit/core/math.hpp"
#include "wavekit/runtime/scratch_block.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Places a call's arrays one after another in its scratch memory.
class ScratchLayout {
 public:
  // Returns the array's offset in bytes.
  constexpr std::size_t Add(std::size_t bytes) {
    return std::exchange(bytes_, bytes_ + aligned_for_scratch(bytes));
  }

  constexpr std::size_t Bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

using ScratchBlocks = std::vector<std::shared_ptr<ScratchBlock>>;

// An operation's loan ends with its call. A user's may still be out when a capture begins.
enum class Borrower : bool { kOperation, kUser };

// Everything but Bytes and the destructor needs the queue's Lock.
class ScratchPool {
 public:
  ScratchPool(std::shared_ptr<WorkQueue> queue, Allocator* allocator, bool has_memory_pools)
      : source_(std::make_shared<ScratchSource>(std::move(queue), allocator, has_memory_pools)) {}
  ScratchPool(const ScratchPool&) = delete;
  ScratchPool& operator=(const ScratchPool&) = delete;
  ~ScratchPool() { source_->Link()->FreeReturned(); }

  WorkQueue& Queue() const { return source_->Queue(); }
  Allocator* GetAllocator() const { return source_->Link()->Get(); }

  // All that isn't freed yet, with what graphs hold.
  std::size_t Bytes() const {
    if (source_->FreesInStreamOrder()) source_->Link()->FreeReturned();
    return source_->HeldBytes();
  }

  void ReleaseAll() {
    if (platform::is_capturing(Queue().Stream())) {
      if (current_ != nullptr) outgrown_.push_back(std::move(current_));
    } else {
      outgrown_.clear();
      ScratchBlock::Release(std::move(current_));
    }
    of_capture_.reset();
    source_->Link()->FreeReturned();
  }

  // A wk::Graph runs only on the context's stream, in turn with its calls, so it can share their
  // block. Until this is called again with null, `blocks` gets every block that is used.
  void ShareBlocksWith(ScratchBlocks* blocks) {
    graph_blocks_ = blocks;
    if (blocks == nullptr && source_->FreesInStreamOrder()) outgrown_.clear();
  }

  // A graph can't own memory that was lent before its capture began.
  void RequireLoansOfThisCapture() const {
    if (uncaptured_user_loans_ == 0 || !platform::is_capturing(Queue().Stream())) return;
    fail("wavekit", "scratch memory that was borrowed before a capture is still out during it");
  }

  // Until this is called again with null, loans get no memory, and `most_bytes` is their peak.
  std::size_t* MeasureInto(std::size_t* most_bytes) { return std::exchange(measured_, most_bytes); }

 private:
  friend class Scratch;

  // A block with room for `bytes` more, or null while measuring.
  std::shared_ptr<ScratchBlock> BlockFor(std::size_t bytes) {
    if (measured_ != nullptr) {
      *measured_ = math::max(*measured_, lent_bytes_ + bytes);
      return nullptr;
    }
    const bool capturing = platform::is_capturing(Queue().Stream());
    // An ordinary call must not wait for the device.
    if (capturing || source_->FreesInStreamOrder()) source_->Link()->FreeReturned();
    if (!capturing && source_->FreesInStreamOrder()) outgrown_.clear();
    source_->RequireAllocator();
    if (capturing && graph_blocks_ == nullptr) return BlockOfCapture(bytes);
    if (current_ == nullptr || !current_->HasRoomFor(bytes)) Grow(bytes, capturing);
    if (capturing && (graph_blocks_->empty() || graph_blocks_->back() != current_)) {
      graph_blocks_->push_back(current_);
    }
    return current_;
  }

  void Grow(std::size_t bytes, bool capturing) {
    // With room for the loans that are out, the same calls will fit one block next time.
    bytes += lent_bytes_;
    if (current_ != nullptr && !source_->FreesInStreamOrder()) {
      // Freeing would wait, so an ordinary call keeps the old block. Growing by half keeps those
      // few.
      bytes = AtLeastHalfMore(bytes, *current_);
      if (!capturing) outgrown_.push_back(current_);
    } else if (current_ != nullptr && capturing) {
      outgrown_.push_back(
          current_);  // HIP can't wait for the stream's earlier work until the capture ends
    }
    ScratchBlock::Release(std::move(current_));
    current_ = std::make_shared<ScratchBlock>(source_, bytes, capturing);
  }

  // A graph that the user captures with the runtime's own calls may run on any stream, at any time.
  // So it has blocks of its own, and is their only owner between calls.
  std::shared_ptr<ScratchBlock> BlockOfCapture(std::size_t bytes) {
    const std::uint64_t id = platform::capture_id(Queue().Stream());
    std::shared_ptr<ScratchBlock> block = id == capture_id_ ? of_capture_.lock() : nullptr;
    if (block != nullptr && block->HasRoomFor(bytes)) return block;
    if (block != nullptr) bytes = AtLeastHalfMore(bytes + lent_bytes_, *block);
    block = std::make_shared<ScratchBlock>(source_, bytes, true);
    ScratchBlock::GiveToCapture(block);
    of_capture_ = block;
    capture_id_ = id;
    return block;
  }

  static std::size_t AtLeastHalfMore(std::size_t bytes, const ScratchBlock& outgrown) {
    return math::max(bytes, outgrown.Bytes() + outgrown.Bytes() / 2);
  }

  std::shared_ptr<ScratchSource> source_;
  std::shared_ptr<ScratchBlock> current_;
  ScratchBlocks outgrown_;
  std::weak_ptr<ScratchBlock> of_capture_;
  std::uint64_t capture_id_ = 0;
  ScratchBlocks* graph_blocks_ = nullptr;
  std::size_t* measured_ = nullptr;
  std::size_t lent_bytes_ = 0;
  int uncaptured_user_loans_ = 0;
};

// Scratch memory for one call, with undefined contents. Keep it until the call's last launch: until
// then, other threads' calls on the context wait.
class Scratch {
 public:
  Scratch(std::shared_ptr<ScratchPool> pool, std::size_t bytes, Borrower borrower)
      : pool_(std::move(pool)), lock_(pool_->Queue()), bytes_(bytes) {
    if (bytes == 0) return;
    if (bytes > INT64_MAX) fail("wavekit", "there are no ", bytes, " bytes of scratch");
    block_ = pool_->BlockFor(bytes);
    if (block_ != nullptr) offset_ = block_->Push(bytes);
    pool_->lent_bytes_ += aligned_for_scratch(bytes);
    precedes_captures_ =
        borrower == Borrower::kUser && !platform::is_capturing(pool_->Queue().Stream());
    if (precedes_captures_) ++pool_->uncaptured_user_loans_;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  ~Scratch() {
    pool_->lent_bytes_ -= aligned_for_scratch(bytes_);
    if (precedes_captures_) --pool_->uncaptured_user_loans_;
    if (block_ == nullptr) return;
    block_->Pop(offset_, bytes_);
    pool_->Queue().RecordProgress();
    ScratchBlock::Release(std::move(block_));
  }

  // In a dry run there is no memory, but this is still an aligned address for plans to look at.
  template <class T>
  T* At(std::size_t byte_offset = 0) const {
    if (bytes_ == 0) return nullptr;
    if (block_ == nullptr) return reinterpret_cast<T*>(kScratchAlignment + byte_offset);
    return reinterpret_cast<T*>(block_->At(offset_ + byte_offset));
  }

 private:
  std::shared_ptr<ScratchPool> pool_;
  WorkQueue::Lock lock_;
  std::shared_ptr<ScratchBlock> block_;
  std::size_t offset_ = 0;
  std::size_t bytes_;
  bool precedes_captures_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
