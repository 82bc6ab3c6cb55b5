#pragma once

#include <cstddef>

#include "wavekit/runtime/context.hpp"

namespace wavekit::inline WAVEKIT_ABI::sharded {

// A group of ranks, and the one collective that sharded operations use. mpi.hpp and nccl.hpp adapt
// those libraries' communicators. Derive from this to use another.
class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  virtual int Rank() const = 0;
  virtual int Size() const = 0;

  // Puts each rank's `message` of `bytes` bytes into `gathered`, in rank order. Both are device
  // memory. It follows the work on the context's stream, and later work there sees the result.
  // A failure throws Error.
  virtual void AllGather(Context& ctx, const void* message, void* gathered, std::size_t bytes) = 0;

  // Takes the place of AllGather in an operation with no rows. It throws if it can tell that
  // another rank has rows, or has failed.
  virtual void SkipAllGather() {}

  // Takes the place of AllGather on a rank whose operation has failed. If the other ranks can be
  // made to throw from their AllGather, it does that and returns true.
  virtual bool AnnounceFailure() noexcept { return false; }
};

}  // namespace wavekit::inline WAVEKIT_ABI::sharded
