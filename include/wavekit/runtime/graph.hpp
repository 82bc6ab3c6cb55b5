#pragma once

#include <memory>

#include "wavekit/core/scope_exit.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/handles.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// The calls that a function makes on a context, captured for replay on that context's stream, which
// can't be the default one. The graph keeps the scratch memory that it uses, so it may outlive the
// context.
class Graph {
 public:
  template <class Calls>
  Graph(const Context& ctx, Calls&& calls) : queue_(ctx.Queue()) {
    const detail::WorkQueue::Lock lock{*queue_};
    platform::begin_capture(queue_->Stream());
    bool threw = true;
    ctx.Pool().ShareBlocksWith(&scratch_);
    const detail::ScopeExit end{[&] {
      if (threw) platform::abandon_capture(queue_->Stream());
      ctx.Pool().ShareBlocksWith(nullptr);
    }};
    calls();
    threw = false;
    graph_.reset(platform::end_capture(queue_->Stream()));
  }

  void Launch() const {
    const detail::WorkQueue::Lock lock{*queue_};
    for (const auto& block : scratch_) block->RequireFreeForGraph();
    platform::launch_graph(graph_.get(), queue_->Stream());
    if (!scratch_.empty()) queue_->RecordProgress();
  }

 private:
  std::shared_ptr<detail::WorkQueue> queue_;
  detail::ScratchBlocks scratch_;
  detail::Owner<platform::GraphHandle, platform::destroy_graph> graph_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
