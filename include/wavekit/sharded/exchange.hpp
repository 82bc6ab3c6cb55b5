// The one collective of a sharded operation, and the merge of the ranks' partial results.
#pragma once

#include <cstddef>

#include "wavekit/engine/merge_kernel.hpp"
#include "wavekit/engine/streaming/results.hpp"
#include "wavekit/problem/tensor_info.hpp"
#include "wavekit/sharded/communicator.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// Device memory for this rank's message, for all ranks' messages, and for what is made of them.
// Keep it until the operation's last launch.
class Exchange {
 public:
  Exchange(Context& ctx, sharded::Communicator& comm, std::size_t message_bytes,
           std::size_t merged_bytes = 0)
      : ctx_(ctx),
        comm_(comm),
        message_bytes_(message_bytes),
        message_(layout_.Add(message_bytes)),
        gathered_(layout_.Add(message_bytes * comm.Size())),
        merged_(layout_.Add(merged_bytes)),
        scratch_(ctx.ScratchForCall(layout_.Bytes())) {}

  template <class T>
  T* Message() const {
    return scratch_.At<T>(message_);
  }

  template <class T>
  T* Merged() const {
    return scratch_.At<T>(merged_);
  }

  // Returns the messages, in rank order.
  template <class T>
  T* AllGather() const {
    T* gathered = scratch_.At<T>(gathered_);
    if (!ctx_.IsDryRun()) comm_.AllGather(ctx_, Message<T>(), gathered, message_bytes_);
    return gathered;
  }

  // For messages with one state a row. The reporter is as in Results. The order of merging depends
  // only on the number of ranks.
  template <RowOperation Op, class Reporter>
  void GatherAndMerge(const Op& op, const Reporter& reporter, const IndexMap<3>& addresses) const {
    const auto rows = static_cast<long_index_t>(message_bytes_ / sizeof(typename Op::State));
    merge_splits(ctx_, op, AllGather<typename Op::State>(), rows, comm_.Size(),
                 LocatingReporter<Reporter, 3>{reporter, addresses});
  }

 private:
  Context& ctx_;
  sharded::Communicator& comm_;
  std::size_t message_bytes_;
  ScratchLayout layout_;
  std::size_t message_;
  std::size_t gathered_;
  std::size_t merged_;
  Scratch scratch_;
};

// Only the ranks with late shards can see that 32-bit indices are too narrow. Where the
// communicator can't tell the others, such a rank sends a message of `spoiled_byte`s, which gives
// them indices of -1, and only then throws.
inline void require_index_range_of_shard(Context& ctx, sharded::Communicator& comm,
                                         const char* operation, const TensorInfo& indices,
                                         long_index_t end_of_shard, std::size_t message_bytes,
                                         int spoiled_byte) {
  if (!holds_positions(indices, end_of_shard) && message_bytes > 0 && !comm.AnnounceFailure()) {
    const Exchange exchange{ctx, comm, message_bytes};
    ctx.FillBytes(exchange.Message<void>(), spoiled_byte, message_bytes);
    exchange.AllGather<void>();
  }
  require_index_range(operation, indices, end_of_shard);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
