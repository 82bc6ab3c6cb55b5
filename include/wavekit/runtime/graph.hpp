#pragma once

#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/handles.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// The calls that a function makes on a context, captured for replay. The context needs a stream
// of its own, and must outlive the graph's launches.
class Graph {
 public:
  template <class Calls>
  Graph(const Context& ctx, Calls&& calls) : stream_(ctx.Stream()), device_(ctx.DeviceOrdinal()) {
    const detail::OnDevice on_device{device_};
    platform::begin_capture(stream_);
    try {
      calls();
    } catch (...) {
      AbandonCapture();
      throw;
    }
    graph_ = OwnedGraph{platform::end_capture(stream_)};
  }

  void Launch() const {
    const detail::OnDevice on_device{device_};
    platform::launch_graph(graph_.Get(), stream_);
  }

 private:
  using OwnedGraph = detail::Owner<platform::GraphHandle, platform::destroy_graph>;

  // What a call threw says more than the failure of a capture that it spoiled.
  void AbandonCapture() const {
    try {
      platform::destroy_graph(platform::end_capture(stream_));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  StreamHandle stream_;
  int device_;
  OwnedGraph graph_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
