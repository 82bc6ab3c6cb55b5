#pragma once

#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/handles.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A point in a stream's work, on the device's clock.
class Event {
 public:
  Event() : event_(platform::create_event(true)) {}

  void Record(const Context& ctx) {
    if (!platform::try_record_event(event_.Get(), ctx.Stream())) {
      detail::fail("Event", "recording on the context's stream failed");
    }
  }

  // Waits for this event.
  float MillisecondsSince(const Event& earlier) const {
    return platform::elapsed_milliseconds(earlier.event_.Get(), event_.Get());
  }

 private:
  detail::OwnedEvent event_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
