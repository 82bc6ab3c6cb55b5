#include "harness/timing.hpp"

#include <algorithm>
#include <vector>

#include "wavekit/runtime/event.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"

namespace bench {
namespace {

// A graph this long hides the cost of launching it.
constexpr double kGraphSeconds = 2e-3;
constexpr double kMaxCalls = 256;
constexpr double kTimingSeconds = 30e-3;

// All runs are queued before any is waited for, so that the device never waits for the host.
double median_seconds(wk::Context& ctx, int runs, const std::function<void()>& run) {
  std::vector<wk::Event> marks(runs + 1);
  for (int i = 0; i < runs; ++i) {
    marks[i].Record(ctx);
    run();
  }
  marks[runs].Record(ctx);
  ctx.Synchronize();
  std::vector<double> seconds(runs);
  for (int i = 0; i < runs; ++i) seconds[i] = marks[i + 1].MillisecondsSince(marks[i]) / 1e3;
  std::ranges::sort(seconds);
  return seconds[runs / 2];
}

struct EmptyKernel {
  WAVEKIT_DEVICE void operator()() const {}
};

}  // namespace

double seconds_per_call(wk::Context& ctx, int sets, const std::function<void(int)>& call,
                        const std::function<void()>& reset) {
  if (kOnEmulator) return median_seconds(ctx, 1, [&] { call(0); });

  call(0);  // Loads the kernels and sizes the scratch memory.
  const double estimate = median_seconds(ctx, 1, [&] { call(0); });
  const int rounds = 1 + static_cast<int>(std::min(kGraphSeconds / estimate, kMaxCalls)) / sets;
  const int calls = rounds * sets;
  wk::Graph graph(ctx, [&] {
    for (int i = 0; i < calls; ++i) call(i % sets);
  });
  graph.Launch();
  reset();
  const int replays = static_cast<int>(std::clamp(kTimingSeconds / (estimate * calls), 3.0, 15.0));
  return median_seconds(ctx, replays, [&] { graph.Launch(); }) / calls;
}

Floor measure_floor(wk::Context& ctx, Arena& arena) {
  constexpr std::int64_t kBytes = kOnEmulator ? 1 << 16 : 1 << 29;
  arena.Reserve(2 * kBytes);
  arena.Poison(0, kBytes);
  const auto copy = [&](int) { arena.Copy(0, kBytes, kBytes); };
  const auto empty = [&](int) { wk::launch(ctx, EmptyKernel{}, {.grid = 1, .block = 64}); };
  seconds_per_call(ctx, 1, copy, [] {});  // An idle device takes a moment to raise its clocks.
  const double copy_seconds = seconds_per_call(ctx, 1, copy, [] {});
  const double launch_seconds = seconds_per_call(ctx, 1, empty, [] {});
  return {launch_seconds, 2 * kBytes / (copy_seconds - launch_seconds)};
}

}  // namespace bench
