#pragma once

#include "wavekit/core/push_macros.hpp"

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <vector>

#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/handles.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A packed tensor that owns its device memory. It starts out undefined. Its copies to and from the
// host follow the work on its context's stream, and have ended when they return.
template <class T, int Rank>
class DeviceTensor {
  static_assert(
      Rank >= 0 && std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
      "A DeviceTensor has a rank of 0 or more and writable, trivially copyable elements.");

 public:
  explicit DeviceTensor(const Context& ctx)
    requires(Rank == 0)
      : DeviceTensor(StridedLayout<0>{}, ctx) {}

  template <int Count>
  DeviceTensor(const Context& ctx, const detail::Extent (&lengths)[Count])
      : DeviceTensor(PackedLayout(lengths), ctx) {}

  T* Data() { return static_cast<T*>(memory_.get()); }
  const T* Data() const { return static_cast<const T*>(memory_.get()); }
  auto View() { return make_tensor_view(Data(), layout_); }
  auto View() const { return make_tensor_view(Data(), layout_); }
  long_index_t Length(int axis) const { return View().Length(axis); }
  std::size_t Size() const { return static_cast<std::size_t>(layout_.ElementCount()); }

  // The range is contiguous, such as a std::vector or a std::span, and has Size() elements.
  template <class Range = std::initializer_list<T>>
  void CopyFrom(const Range& host) {
    const auto* from = ElementsOf<const T*>(host);
    Copy<T>(Data(), from, std::size(host));
  }

  template <class Range>
  void CopyTo(Range&& host) const {
    auto* to = ElementsOf<T*>(host);
    Copy<T>(to, Data(), std::size(host));
  }

  std::vector<T> ToVector() const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<unsigned char> bytes(Size());
      Copy<void>(bytes.data(), Data(), Size());
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> host(Size());
      CopyTo(host);
      return host;
    }
  }

 private:
  template <int Count>
  static StridedLayout<Rank> PackedLayout(const detail::Extent (&lengths)[Count]) {
    static_assert(Count == Rank, "A DeviceTensor takes one length for each axis.");
    return make_tensor_view(static_cast<T*>(nullptr), lengths).GetDescriptor();
  }

  // The deduced return type makes this the first error.
  template <class Pointer, class Range>
  static auto* ElementsOf(Range& host) {
    static_assert(
        requires(Pointer elements) { elements = std::data(host); },
        "A DeviceTensor copies from and to a contiguous range of its own element type, "
        "such as a std::vector or a std::span.");
    return std::data(host);
  }

  DeviceTensor(const StridedLayout<Rank>& layout, const Context& ctx)
      : layout_(layout), queue_(ctx.Queue()) {
    long_index_t bytes = sizeof(T);
    for (int axis = 0; axis < layout.rank; ++axis) {
      const long_index_t length = layout.lengths[axis];
      if (length < 0 || (length > 0 && bytes > INT64_MAX / length)) {
        detail::fail("DeviceTensor", "length ", length, " (axis ", axis,
                     ") is negative or makes the size overflow");
      }
      bytes *= length;
    }
    const detail::OnDevice on_device{queue_->Device()};
    if (bytes > 0) memory_.reset(platform::allocate(static_cast<std::size_t>(bytes)));
  }

  template <class Element>
  void Copy(Element* to, const Element* from, std::size_t host_size) const {
    if (host_size != Size()) {
      detail::fail("DeviceTensor", "the host range has ", host_size, " elements and the tensor ",
                   Size());
    }
    if (host_size == 0) return;
    const detail::WorkQueue::Lock lock{*queue_};
    // The graph would keep the host's address, and use it on every launch.
    if (platform::is_capturing(queue_->Stream())) {
      detail::fail("DeviceTensor", "a copy from or to the host can't be captured in a graph");
    }
    platform::copy_bytes(queue_->Stream(), to, from, host_size * sizeof(T));
    platform::synchronize(queue_->Stream());
  }

  StridedLayout<Rank> layout_;
  std::shared_ptr<detail::WorkQueue> queue_;
  detail::Owner<void*, platform::deallocate> memory_;
};

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
