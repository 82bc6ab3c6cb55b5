// Owners of the back end's handles.
#pragma once

#include <utility>

#include "wavekit/core/error.hpp"
#include "wavekit/platform/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// std::unique_ptr would do, but <memory> is slow to compile.
template <class Handle, void (*Release)(Handle) noexcept>
class Owner {
 public:
  Owner() = default;
  explicit Owner(Handle handle) : handle_(handle) {}
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owner& operator=(Owner&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() {
    if (handle_ != nullptr) Release(handle_);
  }

  Handle Get() const { return handle_; }

 private:
  Handle handle_ = nullptr;
};

using OwnedEvent = Owner<platform::EventHandle, platform::destroy_event>;

// Makes a device current while it lives.
class OnDevice {
 public:
  explicit OnDevice(int device) : previous_(platform::current_device()), device_(device) {
    if (previous_ != device_ && !platform::try_set_device(device_)) {
      fail("wavekit", "device ", device_, " can't be selected");
    }
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (previous_ != device_) platform::try_set_device(previous_);
  }

 private:
  int previous_;
  int device_;
};

}  // namespace detail

// A stream on the current device that doesn't wait for the default stream.
class OwnedStream : public detail::Owner<StreamHandle, platform::destroy_stream> {
 public:
  OwnedStream() : Owner(platform::create_stream()) {}
};

}  // namespace wavekit::inline WAVEKIT_ABI
