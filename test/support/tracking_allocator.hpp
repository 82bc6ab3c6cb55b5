// An allocator that knows what is still out, and that can be told to fail.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <new>

#include "wavekit/runtime/allocator.hpp"

namespace wavekit_test {

namespace wk = wavekit;

class TrackingAllocator : public wk::Allocator {
 public:
  void* Allocate(std::size_t bytes, wk::StreamHandle stream) override {
    if (calls++ == failing_call) return throws ? throw std::bad_alloc{} : nullptr;
    void* memory = wk::platform::allocate_on(stream, bytes);
    live[memory] = bytes;
    return memory;
  }

  void Deallocate(void* memory, std::size_t bytes, wk::StreamHandle stream) noexcept override {
    EXPECT_EQ(live[memory], bytes);
    live.erase(memory);
    wk::platform::deallocate_on(stream, memory);
  }

  std::map<void*, std::size_t> live;
  int calls = 0;
  int failing_call = -1;
  bool throws = false;  // or it fails by returning null
};

}  // namespace wavekit_test
