// Owners of the back end's handles.
#pragma once

#include <memory>
#include <new>
#include <type_traits>

#include "wavekit/core/error.hpp"
#include "wavekit/platform/host.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

template <class Handle, void (*Release)(Handle) noexcept>
struct Releaser {
  void operator()(Handle handle) const noexcept { Release(handle); }
};

template <class Handle, void (*Release)(Handle) noexcept>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle, Release>>;

using OwnedEvent = Owner<platform::EventHandle, platform::destroy_event>;
using StreamOwner = Owner<StreamHandle, platform::destroy_stream>;

// Makes a device current while it lives.
class OnDevice {
 public:
  explicit OnDevice(int device) : OnDevice(device, std::nothrow) {
    if (previous_ < 0) platform::current_device();  // throws the runtime's reason
    if (!selected_) fail("wavekit", "device ", device, " can't be selected");
  }

  // For destructors, which may run after the runtime has shut down.
  OnDevice(int device, std::nothrow_t /*tag*/) noexcept
      : previous_(platform::try_current_device()),
        switched_(previous_ >= 0 && previous_ != device && platform::try_set_device(device)),
        selected_(switched_ || previous_ == device) {}

  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (switched_) platform::try_set_device(previous_);
  }

  bool Selected() const { return selected_; }

 private:
  int previous_;
  bool switched_;
  bool selected_;
};

}  // namespace detail

// A stream on the current device that doesn't wait for the default stream.
class OwnedStream {
 public:
  OwnedStream() : stream_(platform::try_create_stream()) {
    if (stream_ != nullptr) return;
    detail::fail("OwnedStream", "creating a stream on device ", platform::current_device(),
                 " failed");
  }

  StreamHandle Get() const { return stream_.get(); }

 private:
  detail::StreamOwner stream_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
