// Keeps the work of a context in order, whichever host threads submit it.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include "wavekit/runtime/handles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A context's stream. The context's graphs, tensors and scratch memory share it, and may outlive
// the context.
class WorkQueue {
 public:
  // Held while work is submitted: it keeps other threads out, and makes the device current. A
  // thread may hold several.
  class Lock {
   public:
    explicit Lock(WorkQueue& queue)
        : queue_(queue), lock_(queue.mutex_), on_device_(queue.device_) {
      if (queue.per_thread_ && queue.depth_ == 0) queue.FollowOtherThreads();
      ++queue.depth_;
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
      if (--queue_.depth_ == 0 && queue_.per_thread_) queue_.RecordProgress();
    }

   private:
    WorkQueue& queue_;
    std::lock_guard<std::recursive_mutex> lock_;
    OnDevice on_device_;
  };

  WorkQueue(StreamHandle stream, int device)
      : stream_(stream), device_(device), per_thread_(platform::is_per_thread(stream)) {
    const OnDevice on_device{device};
    progress_.reset(platform::create_event(false));
  }

  StreamHandle Stream() const { return stream_; }
  int Device() const { return device_; }

  // Enough for host state that submits nothing.
  std::recursive_mutex& Mutex() { return mutex_; }

  // Notes the end of the work so far, under a Lock. Captured work hasn't been submitted yet.
  void RecordProgress() noexcept {
    if (platform::is_capturing(stream_)) return;
    platform::try_record_event(progress_.get(), stream_);
    if (per_thread_) last_thread_ = ThisThread();
  }

  // Makes another stream wait for the last RecordProgress. This queue's stream may be gone.
  bool TryPrecede(StreamHandle other) const noexcept {
    return platform::try_wait_for_event(other, progress_.get());
  }

 private:
  // Unlike a std::thread::id, it is never reused. Each shared library may have its own counter.
  using ThreadId = std::pair<const void*, std::uint64_t>;

  static ThreadId ThisThread() {
    static std::atomic<std::uint64_t> threads = 0;
    thread_local const ThreadId kId{&threads, ++threads};
    return kId;
  }

  // The per-thread default stream is another stream in each thread, so an event links them.
  void FollowOtherThreads() const {
    if (last_thread_ == ThisThread() || platform::is_capturing(stream_)) return;
    if (!TryPrecede(stream_)) fail("wavekit", "waiting for another thread's calls failed");
  }

  StreamHandle stream_;
  int device_;
  bool per_thread_;
  OwnedEvent progress_;
  std::recursive_mutex mutex_;
  int depth_ = 0;
  ThreadId last_thread_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
