// Runs many fibers on one host thread until all have ended or none can go on.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "wavekit/core/error.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(address, size) static_cast<void>(0)
#endif

namespace wavekit::inline WAVEKIT_ABI::emulator {

// Xorshift: the same order on every standard library.
class Shuffler {
 public:
  explicit Shuffler(std::uint64_t seed = 0) : state_(seed * 0x9E3779B97F4A7C15U) {}

  bool Active() const { return state_ != 0; }

  std::size_t Below(std::size_t bound) {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 7;
    state_ ^= state_ << 17;
    return state_ % bound;
  }

 private:
  std::uint64_t state_;
};

// Bare contexts, because Boost's fiber class would throw through a kernel to end it early.
class Fibers {
  using Context = boost::context::detail::fcontext_t;
  using Transfer = boost::context::detail::transfer_t;

 public:
  using Body = void (*)(void* argument);

  Fibers() = default;
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;
  ~Fibers() {
    for (char* stack : stacks_) munmap(stack - kGuardBytes, kGuardBytes + kStackBytes);
  }

  // Returns whether every fiber reached its end.
  bool Run(int count, Body body, void* argument, Shuffler& shuffler) {
    body_ = body;
    argument_ = argument;
    shuffler_ = &shuffler;
    unfinished_ = count;
    while (std::cmp_less(stacks_.size(), count)) stacks_.push_back(MapStack());
    contexts_.resize(count);
    for (int fiber = 0; fiber < count; ++fiber) {
      // Staggered tops keep the fibers' hot frames out of each other's cache sets.
      const std::ptrdiff_t stagger = std::ptrdiff_t{fiber % 61} * 320;
      char* top = stacks_[fiber] + kStackBytes - stagger;
      contexts_[fiber] = boost::context::detail::make_fcontext(top, kStackBytes / 2, Enter);
      ready_.push_back(fiber);
    }
    current_ = kHost;
    Suspend();
    if (unfinished_ == 0) return true;
    for ([[maybe_unused]] char* stack : stacks_) ASAN_UNPOISON_MEMORY_REGION(stack, kStackBytes);
    return false;
  }

  int Current() const { return current_; }

  // The last runs first, so barriers in a row would only ever reverse the order of the waves.
  void Wake(std::vector<int>& fibers) {
    if (shuffler_->Active() && !fibers.empty()) {
      std::rotate(fibers.begin(), fibers.begin() + shuffler_->Below(fibers.size()), fibers.end());
      if (shuffler_->Below(2) == 0) std::reverse(fibers.begin(), fibers.end());
    }
    for (const int fiber : fibers) ready_.push_front(fiber);
    fibers.clear();
  }

  // Runs another fiber. The current one continues only once it is woken.
  void Suspend() {
    previous_ = current_;
    current_ = TakeReady();
    if (current_ != previous_) {
      Resumed(boost::context::detail::jump_fcontext(ContextOf(current_), this));
    }
  }

  // Returns to the caller of Run and leaves every fiber where it is.
  void Abandon() {
    ready_.clear();
    Suspend();
  }

 private:
  static constexpr std::size_t kStackBytes = std::size_t{256} << 10;
  static constexpr std::size_t kGuardBytes = std::size_t{64} << 10;  // whole pages on any system
  static constexpr int kHost = -1;

  // Returns its lowest address, below which an overflow faults. Boost's own stacks don't compile
  // under -fno-exceptions.
  static char* MapStack() {
    void* const memory = mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, kGuardBytes, PROT_NONE) != 0) {
      detail::fail("emulator", "there is no memory for a thread's stack");
    }
    return static_cast<char*>(memory) + kGuardBytes;
  }

  __attribute__((no_sanitize("address"))) static void Enter(Transfer transfer) {
    auto& self = *static_cast<Fibers*>(transfer.data);
    self.Resumed(transfer);
    self.body_(self.argument_);
    --self.unfinished_;
    self.previous_ = self.current_;
    self.current_ = self.TakeReady();
    boost::context::detail::jump_fcontext(self.ContextOf(self.current_), &self);
  }

  void Resumed(const Transfer& transfer) { ContextOf(previous_) = transfer.fctx; }
  Context& ContextOf(int fiber) { return fiber == kHost ? host_ : contexts_[fiber]; }

  int TakeReady() {
    if (ready_.empty()) return kHost;
    // Most picks stay with the fibers woken last, which lets one wave run far ahead.
    if (shuffler_->Active()) {
      const bool nearby = ready_.size() > 16 && shuffler_->Below(64) != 0;
      std::swap(ready_.front(), ready_[shuffler_->Below(nearby ? 16 : ready_.size())]);
    }
    const int fiber = ready_.front();
    ready_.pop_front();
    return fiber;
  }

  std::vector<char*> stacks_;
  std::vector<Context> contexts_;
  std::deque<int> ready_;
  Context host_ = nullptr;
  Body body_ = nullptr;
  void* argument_ = nullptr;
  Shuffler* shuffler_ = nullptr;
  int current_ = kHost;
  int previous_ = kHost;
  int unfinished_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::emulator
