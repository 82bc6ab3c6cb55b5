// Sharded operations over MPI. This header needs an MPI library, so wavekit.hpp leaves it out.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <mpi.h>
#include <optional>

#include <climits>
#include <cstddef>
#include <vector>

#include "wavekit/core/scope_exit.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/sharded/communicator.hpp"

namespace wavekit::inline WAVEKIT_ABI::sharded {

struct MpiOptions {
  bool gpu_aware = false;  // the library takes device pointers; otherwise they go through the host
};

// MPI knows nothing of streams, so each operation waits for its own, and can't be captured.
class MpiCommunicator final : public Communicator {
 public:
  // Every rank of `comm` constructs one. It works on a duplicate, whose errors aren't fatal.
  explicit MpiCommunicator(MPI_Comm comm, const MpiOptions& options = {}) : options_(options) {
    if (!IsRunning()) detail::fail(kName, "MPI isn't initialised, or is finalised");
    if (comm == MPI_COMM_NULL) detail::fail(kName, "the communicator is MPI_COMM_NULL");
    int joins_groups = 0;
    Check(MPI_Comm_test_inter(comm, &joins_groups), "MPI_Comm_test_inter");
    if (joins_groups != 0) detail::fail(kName, "an intercommunicator has no single group of ranks");
    Check(MPI_Comm_rank(comm, &rank_), "MPI_Comm_rank");
    Check(MPI_Comm_size(comm, &size_), "MPI_Comm_size");
    Check(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
    Check(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  }

  ~MpiCommunicator() override {
    if (IsRunning()) MPI_Comm_free(&comm_);
  }

  int Rank() const override { return rank_; }
  int Size() const override { return size_; }

  void AllGather(Context& ctx, const void* message, void* gathered, std::size_t bytes) override {
    const detail::WorkQueue::Lock lock{*ctx.Queue()};
    if (!IsRunning()) detail::fail(kName, "MPI is finalised");
    unsigned char* const staging = Stage(ctx, message, bytes);
    const auto count = static_cast<int>(bytes);
    RequireAgreement(count);
    Check(MPI_Allgather(MPI_IN_PLACE, count, MPI_BYTE, staging, count, MPI_BYTE, comm_),
          "MPI_Allgather");
    platform::copy_bytes(ctx.Stream(), gathered, staging, bytes * size_);
    // The next call may come on another stream, and reuses the staging buffer.
    ctx.Synchronize();
  }

  void SkipAllGather() override {
    if (IsRunning()) RequireAgreement(0);
  }

  bool AnnounceFailure() noexcept override {
    return IsRunning() && Agree(-1).status == MPI_SUCCESS;
  }

 private:
  static constexpr const char* kName = "MpiCommunicator";

  static bool IsRunning() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
  }

  static void Check(int status, const char* call) {
    if (status == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(status, text, &length);
    detail::fail(kName, call, " failed: ", text);
  }

  struct Agreement {
    int status;
    int least_bytes;
    int most_bytes;
  };

  // Every rank gives the size of its message, or -1 if it has failed.
  Agreement Agree(int bytes) const noexcept {
    int extremes[] = {-bytes, bytes};
    const int status = MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, comm_);
    return {status, -extremes[0], extremes[1]};
  }

  void RequireAgreement(int bytes) const {
    const Agreement agreement = Agree(bytes);
    Check(agreement.status, "MPI_Allreduce");
    if (agreement.least_bytes < 0) detail::fail(kName, "the call failed on another rank");
    if (agreement.least_bytes != agreement.most_bytes) {
      detail::fail(kName, "the ranks disagree on rows, k or types: their messages have from ",
                   agreement.least_bytes, " to ", agreement.most_bytes, " bytes");
    }
  }

  // Returns a buffer for all the ranks' messages, with this rank's in its place.
  unsigned char* Stage(const Context& ctx, const void* message, std::size_t bytes) {
    bool threw = true;
    const detail::ScopeExit tell_others{[&] {
      if (threw) AnnounceFailure();
    }};
    if (platform::is_capturing(ctx.Stream())) {
      detail::fail(kName, "MPI calls can't be captured in a graph: use NcclCommunicator");
    }
    if (bytes > INT_MAX) {
      detail::fail(kName, "a message of ", bytes, " bytes is too long: pass fewer rows at a time");
    }
    unsigned char* const staging = Buffer(ctx, bytes * size_);
    platform::copy_bytes(ctx.Stream(), staging + bytes * rank_, message, bytes);
    ctx.Synchronize();
    threw = false;
    return staging;
  }

  // MPI shares device memory between processes through CUDA IPC, which refuses scratch memory from
  // a stream-ordered pool. So even a GPU-aware MPI gets a plain allocation.
  unsigned char* Buffer(const Context& ctx, std::size_t bytes) {
    if (!options_.gpu_aware) {
      on_host_.resize(bytes);
      return on_host_.data();
    }
    if (!on_device_ || on_device_->Size() < bytes || device_ != ctx.DeviceOrdinal()) {
      const detail::Extent lengths[] = {bytes};
      on_device_.emplace(ctx, lengths);
      device_ = ctx.DeviceOrdinal();
    }
    return on_device_->Data();
  }

  MpiOptions options_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<unsigned char> on_host_;
  std::optional<DeviceTensor<unsigned char, 1>> on_device_;
  int device_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::sharded

#include "wavekit/core/pop_macros.hpp"
