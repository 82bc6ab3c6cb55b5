#pragma once

#include <cstdint>

#include "wavekit/core/error.hpp"
#include "wavekit/runtime/event.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct ProfileOptions {
  AnyInteger warmup_iters = 3;
  AnyInteger measure_iters = 20;
};

// The mean milliseconds, on the device's clock, of the work that `calls()` puts on the context's
// stream. It waits for that work. If the host is the slower of the two, this is the host's time.
template <class Calls>
double profile(const Context& ctx, const ProfileOptions& options, Calls&& calls) {
  const std::int64_t warmups = options.warmup_iters;
  const std::int64_t measured = options.measure_iters;
  if (warmups < 0) detail::fail("profile", "warmup_iters = ", warmups, " is negative");
  if (measured < 1) detail::fail("profile", "measure_iters = ", measured, " is less than 1");
  const detail::OnDevice on_device{ctx.DeviceOrdinal()};
  Event start;
  Event end;
  for (std::int64_t i = 0; i < warmups; ++i) calls();
  start.Record(ctx);
  for (std::int64_t i = 0; i < measured; ++i) calls();
  end.Record(ctx);
  return end.MillisecondsSince(start) / static_cast<double>(measured);
}

}  // namespace wavekit::inline WAVEKIT_ABI
