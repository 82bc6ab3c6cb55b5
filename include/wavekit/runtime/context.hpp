#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "wavekit/core/math.hpp"
#include "wavekit/core/scalar_option.hpp"
#include "wavekit/platform/host.hpp"
#include "wavekit/runtime/allocator.hpp"
#include "wavekit/runtime/call_plan.hpp"
#include "wavekit/runtime/scratch.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Less of the device than it has: to share it, or to try the plans that a smaller GPU would get.
struct DeviceLimits {
  AnyInteger multiprocessors = INT32_MAX;
  AnyInteger shared_bytes_per_block = INT32_MAX;  // no lower than 64 KiB, which every GPU has
  AnyInteger max_cluster_size = kMaxClusterSize;
};

struct ContextOptions {
  AnyInteger device = -1;          // by default the stream's; for the default stream, the current
  Allocator* allocator = nullptr;  // must outlive the context
  DeviceLimits limits = {};
};

// A stream, its device and their scratch memory. One host thread uses it at a time.
class Context {
 public:
  Context() : Context(nullptr) {}

  explicit Context(StreamHandle stream, const ContextOptions& options = {})
      : stream_(stream),
        ordinal_(FindDevice(stream, options.device)),
        whole_device_(Query(ordinal_)),
        device_(Limit(whole_device_, options.limits)),
        scratch_(ordinal_, options.allocator),
        exchange_scratch_(ordinal_, options.allocator) {}

  StreamHandle Stream() const { return stream_; }
  int DeviceOrdinal() const { return ordinal_; }
  const DeviceProperties& Device() const { return device_; }

  // Waits for the calls so far, and throws if one failed on the device.
  void Synchronize() const {
    const detail::OnDevice on_device{ordinal_};
    platform::synchronize(stream_);
  }

  // The most scratch memory that a call has needed, or that was reserved.
  std::size_t ScratchBytes() const { return scratch_.Bytes(); }
  void ReserveScratch(std::size_t bytes) { BorrowScratch(bytes); }
  Allocator* ScratchAllocator() const { return scratch_.GetAllocator(); }

  detail::Scratch BorrowScratch(std::size_t bytes) {
    if (!IsDryRun()) return scratch_.Borrow(bytes, stream_);
    dry_run_->scratch_bytes = math::max(dry_run_->scratch_bytes, bytes);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): plans may look at its alignment
    return {reinterpret_cast<void*>(detail::kScratchAlignment), stream_, nullptr};
  }

  // A second block, for a sharded operation's messages, which outlast its local stages' scratch.
  detail::Scratch BorrowExchangeScratch(std::size_t bytes) {
    return IsDryRun() ? BorrowScratch(0) : exchange_scratch_.Borrow(bytes, stream_);
  }

  // Sets device memory, in stream order.
  void FillBytes(void* memory, int byte, std::size_t bytes) const {
    if (IsDryRun()) return;
    const detail::OnDevice on_device{ordinal_};
    platform::fill_bytes(stream_, memory, byte, bytes);
  }

  // Checks and plans the operations and launches that `calls()` makes on this context, but runs
  // none of them and allocates no scratch. Tensors matter only by their layouts and addresses.
  template <class Calls>
  CallPlan DryRun(Calls&& calls) {
    CallPlan plan;
    CallPlan* const outer = std::exchange(dry_run_, &plan);
    try {
      calls();
    } catch (...) {
      dry_run_ = outer;
      throw;
    }
    dry_run_ = outer;
    return plan;
  }

  bool IsDryRun() const { return dry_run_ != nullptr; }

  // In a dry run, takes the place of a launch.
  void NoteLaunch(const char* signature, const void* entry, const platform::Launch& launch) {
    dry_run_->launches.push_back({detail::last_name_in(signature), launch.grid, launch.block,
                                  launch.shared_bytes, launch.cluster, entry});
  }

  // Gives the scratch memory back, in stream order. That ends the life of the graphs captured so
  // far, unless the Allocator keeps their memory for them, as a framework's does.
  void ReleaseScratch() {
    scratch_.ReleaseAll(stream_);
    exchange_scratch_.ReleaseAll(stream_);
  }

  // Readies a kernel for this kind of launch, the first time.
  void PrepareKernel(const void* entry, const platform::Launch& launch) {
    const Prepared wanted{entry, launch.cluster > 1, launch.early_start};
    for (const Prepared& prepared : prepared_) {
      if (prepared == wanted) return;
    }
    platform::prepare_kernel(entry, whole_device_, launch);
    prepared_.push_back(wanted);
  }

 private:
  struct Prepared {
    bool operator==(const Prepared&) const = default;

    const void* entry;
    bool clustered;
    bool early_start;
  };

  static int FindDevice(StreamHandle stream, std::int64_t given) {
    const auto find = [&] {
      return stream != nullptr ? platform::device_of(stream) : platform::current_device();
    };
    if (given < 0) return find();
    const detail::OnDevice on_device{static_cast<int>(math::min(given, INT32_MAX))};
    const int device = find();
    if (device != given) {
      detail::fail("Context", "device = ", given, ", but the stream is on device ", device);
    }
    return device;
  }

  static DeviceProperties Query(int ordinal) {
    const detail::OnDevice on_device{ordinal};
    return platform::query_device(ordinal);
  }

  static DeviceProperties Limit(DeviceProperties device, const DeviceLimits& limits) {
    const auto lower = [](int& value, std::int64_t limit, std::int64_t least) {
      value = static_cast<int>(math::min(std::int64_t{value}, math::max(limit, least)));
    };
    lower(device.multiprocessors, limits.multiprocessors, 1);
    lower(device.shared_bytes_per_block, limits.shared_bytes_per_block, 65536);
    lower(device.max_cluster_size, limits.max_cluster_size, 1);
    return device;
  }

  StreamHandle stream_;
  int ordinal_;
  DeviceProperties whole_device_;
  DeviceProperties device_;
  detail::ScratchPool scratch_;
  detail::ScratchPool exchange_scratch_;
  std::vector<Prepared> prepared_;
  CallPlan* dry_run_ = nullptr;
};

}  // namespace wavekit::inline WAVEKIT_ABI
