// Times and checks the cases named on the command line. benchmark/run.py feeds it a case list.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>
#include <string>

#include "harness/timing.hpp"
#include "harness/trial.hpp"
#include "wavekit/runtime/graph.hpp"

namespace bench {
namespace {

class Session {
 public:
  Session() : ctx_(stream_.Get()), arena_(ctx_), floor_(measure_floor(ctx_, arena_)) {
    benchmark::AddCustomContext("backend", wk::kBackendName);
    benchmark::AddCustomContext("device", ctx_.Device().name);
    benchmark::AddCustomContext("launch_us", std::to_string(floor_.launch_seconds * 1e6));
    benchmark::AddCustomContext("stream_GBps", std::to_string(floor_.bytes_per_second / 1e9));
  }

  // run.py tells the three kinds of message apart by their first words.
  void Run(benchmark::State& state, const std::string& spelling) {
    if (device_lost_) return state.SkipWithError("not run: an earlier case broke the device");
    try {
      Measure(state, Case(spelling));
    } catch (const Unsupported& error) {
      state.SkipWithError((std::string("skipped: ") + error.what()).c_str());
    } catch (const std::exception& error) {
      state.SkipWithError((std::string("failed: ") + error.what()).c_str());
      failed_ = true;
      device_lost_ = !DeviceWorks();
    }
  }

  bool Failed() const { return failed_; }

 private:
  void Measure(benchmark::State& state, const Case& spec) {
    if (!runners().contains(spec.Op())) throw Unsupported("this program has no " + spec.Op());
    Trial trial(spec, ctx_, arena_);
    for ([[maybe_unused]] const auto iteration : state) {
      runners()[spec.Op()](trial);
      spec.RequireEveryArgumentRead();
      state.SetIterationTime(trial.Seconds());
    }
    state.counters["GBps"] = trial.Bytes() / trial.Seconds() / 1e9;
    state.counters["floor_us"] = floor_.Seconds(trial.Bytes()) * 1e6;
    state.counters["share"] = floor_.Seconds(trial.Bytes()) / trial.Seconds();
  }

  // A fault in a kernel makes every later call in the process fail.
  bool DeviceWorks() {
    try {
      arena_.Poison(0, kAlignment);
      ctx_.Synchronize();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  wk::OwnedStream stream_;
  wk::Context ctx_;
  Arena arena_;
  Floor floor_;
  bool failed_ = false;
  bool device_lost_ = false;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) {
    std::fprintf(stderr, "usage: %s topk/f32/64x128256/axis=1,k=50/normal...\n", argv[0]);
    return 2;
  }
  bench::Session session;
  for (int i = 1; i < argc; ++i) {
    // One iteration is the median of many replays.
    benchmark::RegisterBenchmark(argv[i], [&, i](auto& state) { session.Run(state, argv[i]); })
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return session.Failed() ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
