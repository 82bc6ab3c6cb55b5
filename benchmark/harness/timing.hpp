// Times calls by graph replay, and measures the floor that they are compared with.
#pragma once

#include <cstdint>
#include <functional>

#include "harness/memory.hpp"
#include "wavekit/runtime/context.hpp"

namespace bench {

// The emulator is for debugging the benchmark: it runs everything once, and its times mean nothing.
#ifdef WAVEKIT_BACKEND_EMULATOR
inline constexpr bool kOnEmulator = true;
#else
inline constexpr bool kOnEmulator = false;
#endif

// The median seconds that call(set) takes, as `set` goes round from 0 to sets - 1. `reset` runs
// after the warm-up calls, so that what is in memory afterwards comes from the timed ones.
double seconds_per_call(wk::Context& ctx, int sets, const std::function<void(int)>& call,
                        const std::function<void()>& reset);

// What an operation would take if it cost one empty launch and then streamed its bytes.
struct Floor {
  double launch_seconds;
  double bytes_per_second;

  double Seconds(std::int64_t bytes) const { return launch_seconds + bytes / bytes_per_second; }
};

Floor measure_floor(wk::Context& ctx, Arena& arena);

}  // namespace bench
