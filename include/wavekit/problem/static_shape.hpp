// What the types of a call's arguments show of its shape.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "wavekit/problem/axes.hpp"
#include "wavekit/tensor/dimensions.hpp"
#include "wavekit/tensor/plain_strides.hpp"
#include "wavekit/tensor/transformed_view.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// For a descriptor whose type gives all its lengths and strides, except perhaps the outermost
// length.
template <class Desc>
struct StaticLayoutOf {
  static constexpr bool kExists = false;
  static constexpr bool kIsFixed = false;  // the outermost length is static too
};

template <>
struct StaticLayoutOf<StridedLayout<0>> {
  static constexpr bool kExists = true;
  static constexpr bool kIsFixed = true;
  static constexpr Layout With(long_index_t /*outermost*/) { return {}; }
};

template <KnownAtCompileTime Desc>
struct StaticLayoutOf<Desc> {
  static constexpr bool kExists = true;
  static constexpr bool kIsFixed = true;

  static constexpr Layout With(long_index_t /*outermost*/) {
    Layout layout{Desc::GetNumOfDimension()};
    const auto lengths = to_multi_index(Desc{}.GetLengths());
    for (int axis = 0; axis != layout.rank; ++axis) {
      layout.lengths[axis] = lengths[axis];
      if constexpr (Desc::IsStrided())
        layout.strides[axis] = to_strided_layout(Desc{}).strides[axis];
    }
    return layout;
  }
};

template <std::integral Outermost, IntegralConstant... Lengths, IntegralConstant... Strides,
          class Origin, class SpaceSize>
struct StaticLayoutOf<TensorDescriptor<
    AffineMap<Tuple<Outermost, Lengths...>, Tuple<Strides...>, Origin>, SpaceSize>> {
  static constexpr bool kExists = true;
  static constexpr bool kIsFixed = false;

  static constexpr Layout With(long_index_t outermost) {
    return {sizeof...(Strides), {outermost, Lengths::value...}, {Strides::value...}};
  }
};

template <class T>
using static_layout_t =
    StaticLayoutOf<typename view_t<const std::remove_reference_t<T>>::descriptor_type>;

// The shape of a call that is planned when it runs.
struct DynamicShape {
  static constexpr bool kIsStatic = false;
};

// The shape of a call that can be planned at compile time. The first tensor gives the lengths. If
// its outermost one isn't static, a plan assumes some value, and must then hold for any other.
template <class AxisList, class First, class... Others>
struct StaticShape {
  static constexpr bool kIsStatic = true;
  static constexpr bool kIsFixed = First::kIsFixed;
  static constexpr int kCount = 1 + sizeof...(Others);
  static constexpr int kRank = First::With(1).rank;

  static constexpr int AxisAt(int i) { return AxisList::At(i) + (AxisList::At(i) < 0 ? kRank : 0); }
  static constexpr int AxisCount() { return AxisList::Size(); }

  static constexpr AxisSet Axes() {
    AxisSet axes;
    for (int i = 0; i < AxisCount(); ++i) axes.Insert({AxisAt(i)});
    return axes;
  }

  // With about this many elements, if the outermost length is free. That length is then odd, so
  // that no plan relies on its being a multiple of anything. A tensor that kernels address by
  // position, and not by offset, counts as packed.
  template <class ByOffset>
  static constexpr Array<Layout, kCount> Layouts(long_index_t elements, ByOffset /*by_offset*/) {
    const Layout one = First::With(1);
    const long_index_t outermost =
        kIsFixed ? one.lengths[0] : math::max(elements / one.ElementCount(), 2) | 1;
    Array<Layout, kCount> layouts{First::With(outermost), Others::With(outermost)...};
    for (int i = 0; i < kCount; ++i) {
      if (ByOffset::At(i) == 0) layouts[i].Pack();
    }
    return layouts;
  }
};

template <int Rank, index_t... Is>
constexpr bool are_distinct_axes(Sequence<Is...> /*axes*/) {
  constexpr int kCount = Rank > 0 ? Rank : 1;
  std::uint64_t seen = 0;
  for (const int axis : std::initializer_list<int>{Is...}) {
    if (axis < -kCount || axis >= kCount || (seen >> (axis + kCount) % kCount & 1) != 0)
      return false;
    seen |= std::uint64_t{1} << (axis + kCount) % kCount;
  }
  return true;
}

// Whether the outermost axis is the outermost in memory, so that merging leaves it there.
constexpr bool has_outermost_stride(const Layout& layout) {
  long_index_t inner = 0;
  for (int axis = 1; axis < layout.rank; ++axis)
    inner += (layout.lengths[axis] - 1) * magnitude(layout.strides[axis]);
  return layout.strides[0] > inner;
}

// The default of a reduction, whose Sequence depends on the rank.
struct EveryAxis {};

template <class AxisList, class X, class... Tensors>
constexpr auto find_shape() {
  constexpr int kRank = view_t<const std::remove_reference_t<X>>::kRank;
  if constexpr (std::is_void_v<AxisList>) {
    return DynamicShape{};
  } else if constexpr (std::is_same_v<AxisList, EveryAxis>) {
    return find_shape<Indices<math::max(kRank, 0)>, X, Tensors...>();
  } else {
    using First = static_layout_t<X>;
    constexpr bool kAreAxes = kRank == kDynamicRank || are_distinct_axes<kRank>(AxisList{});
    static_assert(kAreAxes, "The Sequence has an axis twice, or one that the tensor lacks.");
    if constexpr (!kAreAxes || kRank <= 0 ||
                  !(First::kExists && ... && static_layout_t<Tensors>::kExists)) {
      return DynamicShape{};
    } else if constexpr (First::With(1).ElementCount() <= 0 ||
                         !(First::kIsFixed || has_outermost_stride(First::With(1)))) {
      return DynamicShape{};
    } else {
      return StaticShape<AxisList, First, static_layout_t<Tensors>...>{};
    }
  }
}

// AxisList is a Sequence, or void for axes that are given at run time.
template <class AxisList, class... Tensors>
using shape_t = decltype(find_shape<AxisList, Tensors...>());

template <class T>
inline constexpr bool kIsAxisSequence = false;

template <index_t... Is>
inline constexpr bool kIsAxisSequence<Sequence<Is...>> = true;

template <class T>
concept AxisSequence = kIsAxisSequence<T> || std::is_same_v<T, EveryAxis>;

template <class Options>
Options with_axes(const char* /*operation*/, const Options& options, EveryAxis /*axes*/) {
  return options;
}

// The options of a call whose axes come as a Sequence, which takes the place of their `.axes`.
template <class Options, index_t... Is>
Options with_axes(const char* operation, Options options, Sequence<Is...> axes) {
  if constexpr (requires { options.axes; }) {
    if (options.axes != Options{}.axes)
      fail(operation, "axes is given both as a Sequence and as an option");
    options.axes = axes;
  } else {
    static_assert(sizeof...(Is) == 1, "This call takes a Sequence of one axis.");
    if (options.axis != Options{}.axis)
      fail(operation, "axis is given both as a Sequence and as an option");
    options.axis = (Is + ... + 0);
  }
  return options;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
