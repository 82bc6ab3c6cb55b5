// Sharded operations over MPI. This header needs an MPI library, so wavekit.hpp leaves it out.
#pragma once

#include <mpi.h>

#include <climits>
#include <cstddef>
#include <vector>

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
    const detail::OnDevice on_device{ctx.DeviceOrdinal()};
    if (!IsRunning()) detail::fail(kName, "MPI is finalised");
    if (platform::is_capturing(ctx.Stream())) {
      detail::fail(kName, "MPI calls can't be captured in a graph: use NcclCommunicator");
    }
    if (bytes > INT_MAX) {
      detail::fail(kName, "a message of ", bytes, " bytes is too long: pass fewer rows at a time");
    }
    if (options_.gpu_aware) return Gather(ctx, message, gathered, bytes);
    staging_.resize(bytes * size_);
    platform::copy_bytes(ctx.Stream(), &staging_[bytes * rank_], message, bytes);
    Gather(ctx, MPI_IN_PLACE, staging_.data(), bytes);
    platform::copy_bytes(ctx.Stream(), gathered, staging_.data(), staging_.size());
    // The next call may come on another stream, and reuses the host's copy.
    ctx.Synchronize();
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

  void Gather(const Context& ctx, const void* message, void* gathered, std::size_t bytes) const {
    ctx.Synchronize();
    const auto count = static_cast<int>(bytes);
    Check(MPI_Allgather(message, count, MPI_BYTE, gathered, count, MPI_BYTE, comm_),
          "MPI_Allgather");
  }

  MpiOptions options_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<unsigned char> staging_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::sharded
