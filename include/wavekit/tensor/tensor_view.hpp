// A pointer to device memory and the layout of a tensor there. Views own nothing.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "wavekit/core/misuse.hpp"
#include "wavekit/core/scalar_option.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

template <class Desc>
constexpr int rank_of() {
  if constexpr (std::is_same_v<Desc, Layout>) {
    return kDynamicRank;
  } else if constexpr (kIsStridedLayout<Desc>) {
    return Desc::kCapacity;
  } else {
    return Desc::GetNumOfDimension();
  }
}

template <class T>
using view_element_t =
    std::conditional_t<std::is_const_v<T>, const element_type_t<T>, element_type_t<T>>;

// A length or a stride in braces.
struct Extent {
  template <std::convertible_to<long_index_t> T>
  constexpr Extent(T extent) : value(AnyInteger{extent}) {
    static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                  "Lengths and strides in braces are plain integers. For a Number, pass "
                  "make_tuple(...) or a descriptor.");
  }

  long_index_t value;
};

template <class Range>
concept IntegerRange = requires(const Range& range) {
  range.size();
  requires std::integral<std::remove_cvref_t<decltype(*range.begin())>>;
};

template <class Range>
int copy_extents(const Range& from, Array<long_index_t, kMaxRank>& to) {
  if (from.size() > kMaxRank) {
    fail("make_tensor_view", "rank ", from.size(), " exceeds the limit, ", kMaxRank);
  }
  int count = 0;
  for (const auto extent : from) to[count++] = AnyInteger{extent};
  return count;
}

// Kernels use an mdspan's pointer, and never its accessor.
template <class Span, int Rank>
void require_plain_accessor(const Span& span, const StridedLayout<Rank>& layout) {
  using Handle = std::remove_cvref_t<decltype(span.data_handle())>;
  using Reference = decltype(span.accessor().access(span.data_handle(), 0));
  constexpr bool kIsPlain =
      std::is_pointer_v<Handle> && std::is_same_v<Reference, std::remove_pointer_t<Handle>&>;
  static_assert(kIsPlain,
                "An mdspan's accessor must give plain references: apply any other with "
                "transform_input or transform_output.");
  if constexpr (kIsPlain) {
    const Handle data = span.data_handle();
    const auto is_in_place = [&](long_index_t offset) {
      return &span.accessor().access(data, offset) == data + offset;
    };
    if (layout.ElementCount() == 0) return;
    Array<long_index_t, Rank> last{};
    for (int axis = 0; axis < Rank; ++axis) last[axis] = layout.lengths[axis] - 1;
    if (!is_in_place(0) || !is_in_place(layout.CalculateOffset(last))) {
      fail("make_tensor_view", "the mdspan's accessor moves its elements");
    }
  }
}

template <class Span, int Rank>
void require_plain_mapping(const Span& span, const StridedLayout<Rank>& layout) {
  const auto first_offset = [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    return span.mapping()((Axes * 0)...);
  };
  if (layout.ElementCount() == 0) return;
  if (!span.mapping().is_strided() || first_offset(std::make_integer_sequence<int, Rank>{}) != 0) {
    fail("make_tensor_view", "the mdspan's layout is not plain strides from its pointer");
  }
}

template <auto Call>
struct NeedsPointerAndLengths {
  static_assert(kMisused<Call>,
                "make_tensor_view takes a pointer to device memory, then {lengths} in braces, a "
                "range, Tuple or Sequence of lengths, or a descriptor.");
};

}  // namespace detail

// Desc is a StridedLayout or a tensor descriptor.
template <class T, class Desc>
class TensorView {
  static_assert(!std::is_void_v<T>,
                "A view needs a pointer to its elements' type: cast it, or use an AnyTensorView.");

 public:
  using element_type = T;
  using descriptor_type = Desc;
  static constexpr int kRank = detail::rank_of<Desc>();

  WAVEKIT_HOST_DEVICE constexpr TensorView(T* data, const Desc& desc) : data_(data), desc_(desc) {}

  template <class Writable>
    requires std::same_as<const Writable, T>
  WAVEKIT_HOST_DEVICE constexpr TensorView(const TensorView<Writable, Desc>& view)
      : TensorView(view.Data(), view.GetDescriptor()) {}

  WAVEKIT_HOST_DEVICE constexpr T* Data() const { return data_; }
  WAVEKIT_HOST_DEVICE constexpr const Desc& GetDescriptor() const { return desc_; }
  WAVEKIT_HOST_DEVICE constexpr const TensorView& View() const { return *this; }

  WAVEKIT_HOST_DEVICE constexpr int Rank() const {
    if constexpr (kRank == kDynamicRank) {
      return desc_.rank;
    } else {
      return kRank;
    }
  }

  // Negative axes count from the end.
  WAVEKIT_HOST_DEVICE constexpr long_index_t Length(int axis) const {
    if (axis < 0) axis += Rank();
    if constexpr (detail::kIsStridedLayout<Desc>) {
      return desc_.lengths[axis];
    } else {
      return LengthAmong(axis, std::make_integer_sequence<int, kRank>{});
    }
  }

  // The element at an index, for a kernel. The index must be valid.
  template <std::convertible_to<long_index_t>... Indices>
  WAVEKIT_HOST_DEVICE constexpr T& operator()(Indices... indices) const {
    static_assert(kRank == kDynamicRank || sizeof...(Indices) == kRank,
                  "The index needs one value for each dimension.");
    using Index = Array<long_index_t, sizeof...(Indices)>;
    return data_[desc_.CalculateOffset(Index{static_cast<long_index_t>(indices)...})];
  }

 private:
  template <int... Axes>
  WAVEKIT_HOST_DEVICE constexpr long_index_t LengthAmong(
      [[maybe_unused]] int axis, std::integer_sequence<int, Axes...> /*axes*/) const {
    return (long_index_t{0} + ... +
            (axis == Axes ? static_cast<long_index_t>(desc_.GetLength(Number<Axes>{})) : 0));
  }

  T* data_;
  Desc desc_;
};

template <class T, class Desc>
  requires(Descriptor<Desc> || detail::kIsStridedLayout<Desc>)
WAVEKIT_HOST_DEVICE auto make_tensor_view(T* data, Desc desc) {
  using Element = detail::view_element_t<T>;
  return TensorView<Element, Desc>{reinterpret_cast<Element*>(data), desc};
}

// Packed, with a Sequence of lengths or a Tuple in which each is a Number or an integer.
template <class T, class Lengths>
  requires(Container<Lengths> && !detail::IntegerRange<Lengths>)
WAVEKIT_HOST_DEVICE auto make_tensor_view(T* data, const Lengths& lengths) {
  return make_tensor_view(data, make_naive_tensor_descriptor_packed(lengths));
}

template <class T>
auto make_tensor_view(T* data) {
  return make_tensor_view(data, StridedLayout<0>{});
}

template <class T, int Rank>
auto make_tensor_view(T* data, const detail::Extent (&lengths)[Rank]) {
  StridedLayout<Rank> layout;
  for (int axis = 0; axis < Rank; ++axis) layout.lengths[axis] = lengths[axis].value;
  layout.Pack();
  return make_tensor_view(data, layout);
}

template <class T, int Rank, int StrideCount>
auto make_tensor_view(T* data, const detail::Extent (&lengths)[Rank],
                      const detail::Extent (&strides)[StrideCount]) {
  static_assert(Rank == StrideCount, "A view has one stride for each length.");
  StridedLayout<Rank> layout;
  for (int axis = 0; axis < Rank; ++axis) {
    layout.lengths[axis] = lengths[axis].value;
    layout.strides[axis] = strides[axis].value;
  }
  return make_tensor_view(data, layout);
}

// Lengths in a range, such as a std::vector, give a view whose rank is a run-time value.
template <class T, detail::IntegerRange Lengths>
auto make_tensor_view(T* data, const Lengths& lengths) {
  Layout layout;
  layout.rank = detail::copy_extents(lengths, layout.lengths);
  layout.Pack();
  return make_tensor_view(data, layout);
}

template <class T, detail::IntegerRange Lengths, detail::IntegerRange Strides>
auto make_tensor_view(T* data, const Lengths& lengths, const Strides& strides) {
  Layout layout;
  layout.rank = detail::copy_extents(lengths, layout.lengths);
  if (detail::copy_extents(strides, layout.strides) != layout.rank) {
    detail::fail("make_tensor_view", layout.rank, " lengths but ", strides.size(), " strides");
  }
  return make_tensor_view(data, layout);
}

// Anything shaped like a strided std::mdspan.
template <class Span>
  requires requires(const Span& span) {
    Span::rank();
    span.data_handle();
    span.extent(0);
  }
auto make_tensor_view(const Span& span) {
  constexpr int kRank = static_cast<int>(Span::rank());
  StridedLayout<kRank> layout;
  if constexpr (kRank > 0) {
    for (int axis = 0; axis < kRank; ++axis) {
      layout.lengths[axis] = AnyInteger{span.extent(axis)};
      layout.strides[axis] = AnyInteger{span.stride(axis)};
    }
  }
  if constexpr (requires { span.accessor(); }) detail::require_plain_accessor(span, layout);
  if constexpr (requires { span.mapping().is_strided(); })
    detail::require_plain_mapping(span, layout);
  return make_tensor_view(span.data_handle(), layout);
}

// For a readable error when the arguments are none of those.
template <int Call = 0>
detail::NeedsPointerAndLengths<Call> make_tensor_view(detail::Anything, detail::Anything = 0,
                                                      detail::Anything = 0);

}  // namespace wavekit::inline WAVEKIT_ABI
