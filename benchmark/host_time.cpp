// The host's time for one call on a small tensor, against that of launching an empty kernel.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <vector>

#include "wavekit/wavekit.hpp"

namespace {

namespace wk = wavekit;
using Call = std::function<void()>;

struct EmptyKernel {
  WAVEKIT_DEVICE void operator()() const {}
};

// Straight to the runtime, with none of the library's checks.
void launch_bare(const wk::Context& ctx) {
  wk::platform::launch_kernel<EmptyKernel>(ctx.Stream(), {1, 64, 0, 1, false}, EmptyKernel{});
}

// The median microseconds a call. Batches are short so that the stream's queue never fills, and the
// calls take turns so that they see the same clock speeds.
std::vector<double> time_calls(const wk::Context& ctx, const std::vector<Call>& calls) {
  constexpr int kBatches = 101;
  constexpr int kBatchSize = 50;
  std::vector<std::vector<double>> times(calls.size());
  for (int batch = 0; batch < kBatches; ++batch) {
    for (std::size_t which = 0; which < calls.size(); ++which) {
      ctx.Synchronize();
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < kBatchSize; ++i) calls[which]();
      const std::chrono::duration<double, std::micro> taken =
          std::chrono::steady_clock::now() - start;
      times[which].push_back(taken.count() / kBatchSize);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& batches : times) {
    std::ranges::sort(batches);
    medians.push_back(batches[kBatches / 2]);
  }
  return medians;
}

void report(wk::Context& ctx, const char* name, const Call& typed, const Call& any) {
  const std::vector<double> us = time_calls(ctx, {[&] { launch_bare(ctx); }, typed, any});
  std::printf("%-14s %8zu %8.2f %+8.2f %+8.2f\n", name, ctx.DryRun(typed).launches.size(), us[0],
              us[1] - us[0], us[2] - us[0]);
}

void run() {
  constexpr int kRows = 64;
  constexpr int kColumns = 1024;
  constexpr int kTop = 8;
  using Types = wk::TypeList<float>;
  using enum wk::ReduceTensorOp;

  const wk::OwnedStream stream;
  const bool is_per_thread = wk::platform::is_per_thread(wk::platform::default_stream());
  wk::Context ctx{is_per_thread ? nullptr : stream.Get()};
  wk::DeviceTensor<float, 2> x(ctx, {kRows, kColumns});
  wk::DeviceTensor<float, 2> y(ctx, {kRows, kColumns});
  wk::DeviceTensor<float, 2> turned(ctx, {kColumns, kRows});
  wk::DeviceTensor<float, 2> joined(ctx, {kRows, 2 * kColumns});
  wk::DeviceTensor<float, 1> sums(ctx, {kRows});
  wk::DeviceTensor<float, 2> values(ctx, {kRows, kTop});
  wk::DeviceTensor<std::int64_t, 2> indices(ctx, {kRows, kTop});
  x.CopyFrom(std::vector<float>(x.Size(), 1));
  // As a framework would, each call makes its run-time-typed views anew.
  const auto any = [](auto& tensor) { return wk::AnyTensorView{tensor}; };

  std::printf("Host microseconds a call on %s\n%-14s %8s %8s %8s %8s\n", ctx.Device().name,
              "operation", "launches", "bare", "typed", "run-time");
  report(
      ctx, "softmax", [&] { wk::softmax(ctx, x, y); },
      [&] { wk::softmax<Types>(ctx, any(x), any(y)); });
  report(
      ctx, "reduce_tensor", [&] { wk::reduce_tensor<ADD>(ctx, x, sums, {.axes = {1}}); },
      [&] { wk::reduce_tensor<ADD, Types>(ctx, any(x), any(sums), {.axes = {1}}); });
  report(
      ctx, "topk", [&] { wk::topk(ctx, x, values, indices); },
      [&] { wk::topk<Types>(ctx, any(x), any(values), any(indices)); });
  report(
      ctx, "transpose", [&] { wk::transpose(ctx, x, turned); },
      [&] { wk::transpose<Types>(ctx, any(x), any(turned)); });
  report(
      ctx, "concat", [&] { wk::concat(ctx, {x, y}, joined, 1); },
      [&] { wk::concat<Types>(ctx, {any(x), any(y)}, any(joined), 1); });
  report(ctx, "cast", [&] { wk::cast(ctx, x, y); }, [&] { wk::cast<Types>(ctx, any(x), any(y)); });
  ctx.Synchronize();
}

}  // namespace

int main() try {
  run();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
