// Launches a kernel, ours or a user's, on any back end.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "wavekit/core/error.hpp"
#include "wavekit/core/scalar_option.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/runtime/context.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct LaunchConfig {
  AnyInteger grid = 1;  // blocks; 0 launches nothing
  AnyInteger block = 256;
  AnyInteger shared_bytes = 0;
  AnyInteger cluster = 1;  // blocks a cluster, which divides the grid
  // Lets the kernel start while its predecessor ends. See wait_for_previous_kernel().
  bool early_start = false;
};

namespace detail {

template <std::size_t Position, class T>
struct Argument {
  T value;
};

// A kernel and its arguments as one parameter.
template <class Kernel, class Positions, class... Args>
struct KernelCall;

template <class Kernel, std::size_t... Positions, class... Args>
struct KernelCall<Kernel, std::index_sequence<Positions...>, Args...>
    : Argument<Positions, Args>... {
  WAVEKIT_DEVICE void operator()() const {
    static_assert(
        requires(const Kernel& callee, const Args&... args) { callee(args...); },
        "A kernel needs a const WAVEKIT_DEVICE operator() that takes the launch's arguments.");
    kernel(static_cast<const Argument<Positions, Args>&>(*this).value...);
  }

  Kernel kernel;
};

inline platform::Launch checked_launch(const DeviceProperties& device, const LaunchConfig& config,
                                       int max_threads) {
  const auto within = [](const char* name, std::int64_t value, std::int64_t low,
                         std::int64_t high) {
    if (value < low || value > high) {
      fail("launch", name, " = ", value, " is outside the range ", low, " to ", high);
    }
    return static_cast<unsigned>(value);
  };
  const unsigned block = within("block", config.block, 1, max_threads);
  const platform::Launch launch{
      within("grid", config.grid, 0, device.MaxGrid(static_cast<int>(block))), block,
      within("shared_bytes", config.shared_bytes, 0, device.shared_bytes_per_block),
      within("cluster", config.cluster, 1, device.max_cluster_size),
      config.early_start && device.overlaps_launches};
  if (launch.grid % launch.cluster != 0) {
    fail("launch", "cluster = ", launch.cluster, " doesn't divide grid = ", launch.grid);
  }
  return launch;
}

}  // namespace detail

// Runs `kernel(args...)` on every thread. A kernel is a struct with a const WAVEKIT_DEVICE call
// operator. It may set `kMaxThreads` (a block) and `kMinBlocks` (a multiprocessor).
template <class Kernel, class... Args>
void launch(Context& ctx, const Kernel& kernel, const LaunchConfig& config, Args... args) {
  detail::require_backend<Kernel>();
  static_assert(std::is_class_v<Kernel>,
                "A kernel is a struct with a const WAVEKIT_DEVICE operator().");
  static_assert(
      (std::is_trivially_copyable_v<Kernel> && ... && std::is_trivially_copyable_v<Args>),
      "A kernel and its arguments are copied to the device, so they must be trivially copyable.");
  const platform::Launch checked =
      detail::checked_launch(ctx.Device(), config, platform::kMaxThreadsOf<Kernel>);
  if (checked.grid == 0) return;
  using Call = detail::KernelCall<Kernel, std::index_sequence_for<Args...>, Args...>;
  const auto* entry = reinterpret_cast<const void*>(&platform::kernel_entry<Kernel, Call>);
  if (ctx.IsDryRun()) return ctx.NoteLaunch(detail::signature_with<Kernel>(), entry, checked);
  const detail::OnDevice on_device{ctx.DeviceOrdinal()};
  ctx.PrepareKernel(entry, checked);
  platform::launch_kernel<Kernel>(ctx.Stream(), checked, Call{{args}..., kernel});
}

}  // namespace wavekit::inline WAVEKIT_ABI
