#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "wavekit/core/math.hpp"
#include "wavekit/core/scalar_option.hpp"
#include "wavekit/core/scope_exit.hpp"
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
  Allocator* allocator = nullptr;  // for scratch memory; by default the back end's
  DeviceLimits limits = {};
};

// A stream, its device and their scratch memory. Host threads may share one: their calls take
// turns.
class Context {
 public:
  WAVEKIT_UNIT_LOCAL Context() : Context(nullptr, platform::default_stream(), {}) {}

  WAVEKIT_UNIT_LOCAL explicit Context(StreamHandle stream, const ContextOptions& options = {})
      : Context(stream, platform::default_stream(), options) {}

  Context(Context&&) = default;

  StreamHandle Stream() const { return queue_->Stream(); }
  int DeviceOrdinal() const { return queue_->Device(); }
  const DeviceProperties& Device() const { return device_; }

  // Waits for the calls so far, and throws if one failed on the device.
  void Synchronize() const {
    const detail::WorkQueue::Lock lock{*queue_};
    platform::synchronize(Stream());
  }

  // The scratch memory that the context and its graphs hold.
  std::size_t ScratchBytes() const { return scratch_->Bytes(); }
  void ReserveScratch(std::size_t bytes) { BorrowScratch(bytes); }
  Allocator* ScratchAllocator() const { return scratch_->GetAllocator(); }

  // For your own kernels. Calls that are made while the result lives get other memory.
  detail::Scratch BorrowScratch(std::size_t bytes) {
    return {scratch_, bytes, detail::Borrower::kUser};
  }

  // Gives the scratch memory back, in stream order. What a graph uses stays until that graph ends.
  void ReleaseScratch() {
    const detail::WorkQueue::Lock lock{*queue_};
    scratch_->ReleaseAll();
  }

  // Sets device memory, in stream order.
  void FillBytes(void* memory, int byte, std::size_t bytes) const {
    const detail::WorkQueue::Lock lock{*queue_};
    if (IsDryRun()) return;
    scratch_->RequireLoansOfThisCapture();
    platform::fill_bytes(Stream(), memory, byte, bytes);
  }

  // Checks and plans the operations and launches that `calls()` makes on this context, but runs
  // none of them and allocates no scratch. Tensors matter only by their layouts and addresses.
  template <class Calls>
  CallPlan DryRun(Calls&& calls) {
    const std::lock_guard lock{queue_->Mutex()};
    CallPlan plan;
    CallPlan* const outer_plan = std::exchange(dry_run_, &plan);
    std::size_t* const outer_bytes = scratch_->MeasureInto(&plan.scratch_bytes);
    const detail::ScopeExit restore{[&] {
      dry_run_ = outer_plan;
      scratch_->MeasureInto(outer_bytes);
    }};
    calls();
    return plan;
  }

  bool IsDryRun() const {
    const std::lock_guard lock{queue_->Mutex()};
    return dry_run_ != nullptr;
  }

  // The rest is for the library's own use.

  const std::shared_ptr<detail::WorkQueue>& Queue() const { return queue_; }
  detail::ScratchPool& Pool() const { return *scratch_; }

  detail::Scratch ScratchForCall(std::size_t bytes) {
    return {scratch_, bytes, detail::Borrower::kOperation};
  }

  // Whether kernels can use this address. In a dry run, any will do.
  bool CanReach(std::uintptr_t address) {
    if (device_.reads_host_memory) return true;
    const std::lock_guard lock{queue_->Mutex()};
    // Asking the runtime takes 0.2 us. It maps device memory in pages of 2 MiB or more, so one
    // answer holds for the whole page.
    const std::uintptr_t page = address >> 21;
    std::uintptr_t& known = device_pages_[(page * 0x9E3779B97F4A7C15U) >> 56];
    if ((known == page && page != 0) || dry_run_ != nullptr) return true;
    const detail::OnDevice on_device{DeviceOrdinal()};
    const auto kind = platform::memory_kind(reinterpret_cast<const void*>(address), Stream());
    if (kind == platform::MemoryKind::kDevice) known = page;
    return kind != platform::MemoryKind::kUnreachable;
  }

  // In a dry run, takes the place of a launch.
  void NoteLaunch(const char* signature, const void* entry, const platform::Launch& launch) {
    dry_run_->launches.push_back({detail::last_name_in(signature), launch.grid, launch.block,
                                  launch.shared_bytes, launch.cluster, entry});
  }

  // Readies a kernel for this kind of launch, the first time, and returns whether it may start
  // early. The caller passes its own platform::prepare_kernel, since this function may be another
  // shared library's copy, and holds the queue's Lock.
  bool PrepareKernel(const void* entry, const platform::Launch& launch,
                     decltype(platform::prepare_kernel)* prepare) {
    const bool clustered = launch.cluster > 1;
    for (const Prepared& known : prepared_) {
      if (known.entry == entry && known.prepare == prepare && known.clustered == clustered) {
        return known.may_start_early;
      }
    }
    prepared_.push_back({entry, prepare, clustered, prepare(entry, whole_device_, launch)});
    return prepared_.back().may_start_early;
  }

 private:
  struct Prepared {
    const void* entry;
    decltype(platform::prepare_kernel)* prepare;
    bool clustered;
    bool may_start_early;
  };

  Context(StreamHandle stream, StreamHandle default_stream, const ContextOptions& options)
      : queue_(std::make_shared<detail::WorkQueue>(stream != nullptr ? stream : default_stream,
                                                   FindDevice(stream, options.device))),
        whole_device_(Query(*queue_)),
        device_(Limit(whole_device_, options.limits)),
        scratch_(std::make_shared<detail::ScratchPool>(queue_, options.allocator,
                                                       device_.has_memory_pools)) {}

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

  static DeviceProperties Query(const detail::WorkQueue& queue) {
    const detail::OnDevice on_device{queue.Device()};
    return platform::query_device(queue.Device(), queue.Stream());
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

  std::shared_ptr<detail::WorkQueue> queue_;
  DeviceProperties whole_device_;
  DeviceProperties device_;
  std::shared_ptr<detail::ScratchPool> scratch_;
  std::vector<Prepared> prepared_;
  std::uintptr_t device_pages_[256] = {};  // a hash table, indexed by a product's top 8 bits
  CallPlan* dry_run_ = nullptr;
};

}  // namespace wavekit::inline WAVEKIT_ABI
