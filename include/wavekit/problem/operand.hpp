// Turns an argument into a source or a sink for kernels, and a checked TensorInfo for the host.
// Neither carries the rank of a plain view, so one instantiation of an operation serves all ranks.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "wavekit/platform/host.hpp"
#include "wavekit/problem/mapped_layout.hpp"
#include "wavekit/problem/overlap.hpp"
#include "wavekit/problem/tensor_info.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/tensor/plain_strides.hpp"
#include "wavekit/tensor/sink.hpp"
#include "wavekit/tensor/source.hpp"
#include "wavekit/tensor/transformed_view.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Source S>
struct Input : TensorInfo {
  S source;
};

template <Sink S>
struct Output : TensorInfo {
  S sink;
};

// A kernel that touched such a tensor would end all of the process's work on the device.
inline void require_reachable(Context& ctx, const char* operation, const TensorInfo& tensor) {
  if (tensor.layout.ElementCount() == 0 || tensor.memory.ElementCount() == 0) return;
  if (ctx.CanReach(tensor.address)) return;
  fail(operation, tensor.name, " points to memory that device ", ctx.DeviceOrdinal(),
       " can't reach: use its own, managed or pinned memory");
}

template <class... Tensors>
  requires(sizeof...(Tensors) > 1)
void require_reachable(Context& ctx, const char* operation, const Tensors&... tensors) {
  (require_reachable(ctx, operation, tensors), ...);
}

template <class T>
concept IndexElement = std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

// The stored type of anything that is a Tensor.
template <class T>
using element_of_t = std::remove_const_t<typename view_t<T>::element_type>;

// The offset of a strided view's first element.
template <class View>
long_index_t first_offset(const View& view) {
  using Desc = View::descriptor_type;
  if constexpr (kIsStridedLayout<Desc> || !kHasPlainStrides<Desc>) {
    return 0;
  } else {
    return view.GetDescriptor().CalculateOffset(Array<long_index_t, View::kRank>{});
  }
}

template <class View>
TensorInfo describe(const char* operation, const char* name, const View& view, bool by_position) {
  using Desc = View::descriptor_type;
  using T = View::element_type;
  const Desc& desc = view.GetDescriptor();
  TensorInfo info{name, reinterpret_cast<std::uintptr_t>(view.Data()), sizeof(T), {}, {}};
  Layout& layout = info.layout;
  layout.rank = view.Rank();
  for (int axis = 0; axis < layout.rank; ++axis) layout.lengths[axis] = view.Length(axis);
  if constexpr (kHasPlainStrides<Desc>) {
    const auto& strided = to_strided_layout(desc);
    for (int axis = 0; axis < layout.rank; ++axis) layout.strides[axis] = strided.strides[axis];
    info.memory = layout;
    if (info.address != 0) info.address += first_offset(view) * sizeof(T);
  } else {
    info.memory = bottom_layout(desc.GetMap());
    info.strided = false;
    info.map_digest = digest_of(desc);
    info.maps_one_to_one = desc.IsOneToOne();
  }
  if (by_position) layout.Pack();
  check_tensor(operation, info, alignof(T));
  return info;
}

template <class T, bool TakesIndex, class View>
auto make_memory(const char* operation, const TensorInfo& info, const View& view) {
  using Desc = View::descriptor_type;
  T* data = reinterpret_cast<T*>(info.address);  // NOLINT(performance-no-int-to-ptr)
  for (int axis = 0; TakesIndex && axis < info.layout.rank; ++axis) {
    if (info.layout.lengths[axis] - 1 <= INT32_MAX) continue;
    fail(operation, info.name, " has lengths ", shape_text(info.layout),
         ", too long for the 32-bit MultiIndex that its transform takes");
  }
  if constexpr (!kHasPlainStrides<Desc>) {
    return IndexedMemory<T, Desc>{data, view.GetDescriptor(), info.layout};
  } else if constexpr (TakesIndex) {
    StridedLayout<View::kRank> layout;
    for (int axis = 0; axis < View::kRank; ++axis) {
      layout.lengths[axis] = info.memory.lengths[axis];
      layout.strides[axis] = info.memory.strides[axis];
    }
    return IndexedMemory<T, StridedLayout<View::kRank>>{data, layout, info.layout};
  } else {
    return DirectMemory<T>{data};
  }
}

// Builds a view's source or sink from the inside out. Value is what its functors' y types prefer.
template <Direction Way, class View, class Value>
struct Layers {
  using value_type = std::remove_const_t<typename View::element_type>;
  static constexpr bool kTakesIndex = false;

  template <class Memory>
  static auto Build(const View& /*view*/, const Memory& memory) {
    return std::conditional_t<Way == Direction::kInput, PlainSource<Memory>, PlainSink<Memory>>{
        memory};
  }
};

template <Direction Way, Direction ViewWay, class Inner, class Functor, class Value>
struct Layers<Way, TransformedView<ViewWay, Inner, Functor>, Value> {
  static_assert(Way == ViewWay, "transform_input is for inputs, and transform_output for outputs.");
  using Below = Layers<Way, Inner, Value>;
  using X = compute_type_t<typename Below::value_type>;
  using value_type = transform_result_t<Functor, X, Inner::kRank, Value>;
  static constexpr bool kTakesIndex = Below::kTakesIndex || !kMapsValues<Functor, value_type, X>;

  template <class Memory>
  static auto Build(const TransformedView<ViewWay, Inner, Functor>& view, const Memory& memory) {
    const auto below = Below::Build(view.inner, memory);
    using Access = std::remove_const_t<decltype(below)>;
    if constexpr (Way == Direction::kInput) {
      return TransformedSource<Access, Functor, value_type>{below, view.functor};
    } else {
      return TransformedSink<Access, Functor, Inner::kRank>{below, view.functor};
    }
  }
};

template <Direction Way, class T, class Value, class View>
auto make_operand(const char* operation, const char* name, const View& view) {
  require_backend<View>();
  using Stack = Layers<Way, View, Value>;
  const TensorInfo info =
      describe(operation, name, view,
               Stack::kTakesIndex || !kHasPlainStrides<typename View::descriptor_type>);
  auto access = Stack::Build(view, make_memory<T, Stack::kTakesIndex>(operation, info, view));
  if constexpr (Way == Direction::kInput) {
    return Input<decltype(access)>{info, access};
  } else {
    require_no_self_overlap(operation, info);
    return Output<decltype(access)>{info, access};
  }
}

// A transform that is a template gets Preferred as the type of y: by default, the compute type.
template <class Preferred = void, Tensor T>
auto make_input(const char* operation, const char* name, const T& tensor) {
  using Element = element_of_t<const T>;
  using Value = std::conditional_t<std::is_void_v<Preferred>, compute_type_t<Element>, Preferred>;
  return make_operand<Direction::kInput, const Element, Value>(operation, name, tensor.View());
}

template <Tensor T>
auto make_output(const char* operation, const char* name, T& tensor) {
  using Element = element_of_t<T>;
  static_assert(!std::is_const_v<typename view_t<T>::element_type>,
                "An output must be writable, but this one has const elements.");
  return make_operand<Direction::kOutput, Element, compute_type_t<Element>>(operation, name,
                                                                            tensor.View());
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
