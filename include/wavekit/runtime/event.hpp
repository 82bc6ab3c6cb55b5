#pragma once

#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/handles.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A point in a stream's work, on the device's clock.
class Event {
 public:
  void Record(const Context& ctx) {
    const detail::WorkQueue::Lock lock{*ctx.Queue()};
    if (ctx.DeviceOrdinal() != device_) *this = Event{};
    if (!platform::try_record_event(event_.get(), ctx.Stream())) {
      detail::fail("Event", "recording on the context's stream failed");
    }
    recorded_ = true;
  }

  // Waits for this event.
  float MillisecondsSince(const Event& earlier) const {
    if (!recorded_ || !earlier.recorded_ || device_ != earlier.device_) {
      detail::fail("Event", "MillisecondsSince needs two events that were recorded on one device");
    }
    return platform::elapsed_milliseconds(earlier.event_.get(), event_.get());
  }

 private:
  int device_ = platform::current_device();
  detail::OwnedEvent event_{platform::create_event(true)};
  bool recorded_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI
