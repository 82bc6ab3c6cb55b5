// Sharded operations over NCCL or, under HIP, RCCL. This header needs that library, so wavekit.hpp
// leaves it out.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <cstddef>

#include "wavekit/platform/gpu/nccl.hpp"
#include "wavekit/sharded/communicator.hpp"

namespace wavekit::inline WAVEKIT_ABI::sharded {

// The collective goes on the context's stream, so operations are asynchronous and can be captured.
// Don't call them between ncclGroupStart and ncclGroupEnd, which would put it after the merge.
class NcclCommunicator final : public Communicator {
 public:
  // `comm` stays the caller's, and must outlive this and any graph that was captured with it.
  explicit NcclCommunicator(ncclComm_t comm) : comm_(comm) {
    if (comm == nullptr) detail::fail(kName, "the communicator is null");
    Await(ncclInProgress, "setting up");
    Check(ncclCommUserRank(comm_, &rank_), "ncclCommUserRank");
    Check(ncclCommCount(comm_, &size_), "ncclCommCount");
    Check(ncclCommCuDevice(comm_, &device_), "ncclCommCuDevice");
  }

  int Rank() const override { return rank_; }
  int Size() const override { return size_; }

  void AllGather(Context& ctx, const void* message, void* gathered, std::size_t bytes) override {
    if (ctx.DeviceOrdinal() != device_) {
      detail::fail(kName, "the communicator is on device ", device_, ", and the context on device ",
                   ctx.DeviceOrdinal());
    }
    const detail::WorkQueue::Lock lock{*ctx.Queue()};
    ThrowIfFailed();
    Await(ncclAllGather(message, gathered, bytes, ncclUint8, comm_, ctx.Stream()), "ncclAllGather");
  }

  // Reports a collective that failed after its call had returned. A watchdog thread may poll it.
  void ThrowIfFailed() const { Check(State(), "an earlier collective"); }

 private:
  static constexpr const char* kName = "NcclCommunicator";

  static void Check(ncclResult_t status, const char* action) {
    if (status == ncclSuccess || status == ncclInProgress) return;
    detail::fail(kName, action, " failed: ", ncclGetErrorString(status));
  }

  ncclResult_t State() const {
    ncclResult_t state = ncclSuccess;
    Check(ncclCommGetAsyncError(comm_, &state), "ncclCommGetAsyncError");
    return state;
  }

  // A non-blocking communicator returns before its work is on the stream.
  void Await(ncclResult_t status, const char* action) const {
    while (status == ncclInProgress) status = State();
    Check(status, action);
  }

  ncclComm_t comm_;
  int rank_ = 0;
  int size_ = 0;
  int device_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::sharded

#include "wavekit/core/pop_macros.hpp"
