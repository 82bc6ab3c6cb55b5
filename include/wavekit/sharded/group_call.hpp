// One rank's part in a sharded operation, which the other ranks wait for even if this one fails.
#pragma once

#include <cstddef>
#include <exception>
#include <utility>

#include "wavekit/sharded/communicator.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// Stands in for the communicator during a call, and tells the other ranks if the call throws before
// its collective.
class GroupCall final : public sharded::Communicator {
 public:
  GroupCall(const Context& ctx, sharded::Communicator& comm)
      : comm_(comm), is_awaited_(!ctx.IsDryRun()) {}

  ~GroupCall() override {
    if (std::uncaught_exceptions() > exceptions_before_) GroupCall::AnnounceFailure();
  }

  int Rank() const override { return comm_.Rank(); }
  int Size() const override { return comm_.Size(); }

  void AllGather(Context& ctx, const void* message, void* gathered, std::size_t bytes) override {
    is_awaited_ = false;
    comm_.AllGather(ctx, message, gathered, bytes);
  }

  void SkipAllGather() override {
    if (std::exchange(is_awaited_, false)) comm_.SkipAllGather();
  }

  bool AnnounceFailure() noexcept override {
    if (is_awaited_ && comm_.AnnounceFailure()) is_awaited_ = false;
    return !is_awaited_;
  }

 private:
  sharded::Communicator& comm_;
  bool is_awaited_;
  int exceptions_before_ = std::uncaught_exceptions();
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
