// Launches a kernel, ours or a user's, on any back end.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "wavekit/core/error.hpp"
#include "wavekit/core/scalar_option.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/tensor/atomic.hpp"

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

template <class Kernel, class Call>
void launch_call(Context& ctx, platform::Launch launch, const Call& call) {
  static_assert(sizeof(Call) <= kMaxParameterBytes, "A kernel's parameters take at most 4 KiB.");
  const auto* entry = reinterpret_cast<const void*>(&platform::kernel_entry<Kernel, Call>);
  const WorkQueue::Lock lock{*ctx.Queue()};
  if (ctx.IsDryRun()) return ctx.NoteLaunch(signature_with<Kernel>(), entry, launch);
  ctx.Pool().RequireLoansOfThisCapture();
  const bool may_start_early = ctx.PrepareKernel(entry, launch, platform::prepare_kernel);
  launch.early_start = launch.early_start && may_start_early;
  platform::launch_kernel<Kernel>(ctx.Stream(), launch, call);
}

// Writes part of a call to device memory. Unlike a copy from the host, a launch takes its bytes at
// once, so a graph needs nothing of the host's later.
struct UploadKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMaxBytes = kMaxParameterBytes - 16;

  WAVEKIT_DEVICE void operator()() const {
    for (int i = get_thread_local_1d_id(); i < count; i += kMaxThreads) to[i] = bytes[i];
  }

  unsigned char* to;
  int count;
  unsigned char bytes[kMaxBytes];
};

template <class Call>
struct CallInMemory {
  WAVEKIT_DEVICE void operator()() const { (*call)(); }

  const Call* call;
};

// For a call that is too large to be a kernel's parameter.
template <class Kernel, class Call>
void launch_from_scratch(Context& ctx, platform::Launch launch, const Call& call) {
  const Scratch scratch = ctx.ScratchForCall(sizeof(Call));
  // Dependent, so that only programs that come here compile that kernel.
  std::conditional_t<sizeof(Call) != 0, UploadKernel, void> upload{};
  for (std::size_t done = 0; done < sizeof(Call); done += upload.count) {
    upload.to = scratch.At<unsigned char>(done);
    upload.count = static_cast<int>(math::min(sizeof(Call) - done, sizeof(upload.bytes)));
    std::memcpy(upload.bytes, reinterpret_cast<const unsigned char*>(&call) + done, upload.count);
    launch_call<UploadKernel>(ctx, {1, UploadKernel::kMaxThreads, 0, 1, false}, upload);
  }
  launch.early_start = false;  // it reads its arguments before it waits
  launch_call<Kernel>(ctx, launch, CallInMemory<Call>{scratch.At<Call>()});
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
  if constexpr (sizeof(Call) <= kMaxParameterBytes) {
    detail::launch_call<Kernel>(ctx, checked, Call{{args}..., kernel});
  } else {
    detail::launch_from_scratch<Kernel>(ctx, checked, Call{{args}..., kernel});
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI
