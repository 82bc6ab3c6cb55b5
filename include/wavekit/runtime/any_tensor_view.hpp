// A strided view whose element type and rank are run-time values.
#pragma once

#include <type_traits>

#include "wavekit/core/error.hpp"
#include "wavekit/runtime/data_type.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Void is `void`, or `const void` for a read-only view.
template <class Void>
class BasicAnyTensorView {
  template <class T>
  using Qualified = std::conditional_t<std::is_const_v<Void>, const T, T>;

 public:
  template <int LayoutRank>
  BasicAnyTensorView(Void* data, DataType type, const StridedLayout<LayoutRank>& layout)
      : data_(data), type_(type), layout_(WithRank<kDynamicRank>(layout)) {
    if (layout.rank < 0 || layout.rank > kMaxRank) {
      detail::fail("AnyTensorView", "rank ", layout.rank, " is outside the range 0 to ", kMaxRank);
    }
  }

  // Lengths, and strides in elements, are as for make_tensor_view: in braces or in ranges.
  template <int Count>
  BasicAnyTensorView(Void* data, DataType type, const detail::Extent (&lengths)[Count])
      : BasicAnyTensorView(data, type, LayoutFrom(lengths)) {}

  template <int Count>
  BasicAnyTensorView(Void* data, DataType type, const detail::Extent (&lengths)[Count],
                     const detail::Extent (&strides)[Count])
      : BasicAnyTensorView(data, type, LayoutFrom(lengths, strides)) {}

  template <detail::IntegerRange Lengths, detail::IntegerRange... Strides>
  BasicAnyTensorView(Void* data, DataType type, const Lengths& lengths, const Strides&... strides)
      : BasicAnyTensorView(data, type, LayoutFrom(lengths, strides...)) {}

  template <class T, int ViewRank>
    requires std::is_convertible_v<T*, Void*>
  BasicAnyTensorView(const TensorView<T, StridedLayout<ViewRank>>& view)
      : BasicAnyTensorView(view.Data(), kDataTypeOf<T>, view.GetDescriptor()) {}

  // A DeviceTensor, or anything else that gives out such a view.
  template <class Owner>
    requires requires(Owner& owner) {
      owner.View().Data() == owner.Data();
      owner.Size();
    } && std::is_convertible_v<decltype(std::declval<Owner&>().Data()), Void*>
  BasicAnyTensorView(Owner& owner) : BasicAnyTensorView(owner.View()) {}

  template <class Writable>
    requires(std::is_same_v<const Writable, Void> && !std::is_const_v<Writable>)
  BasicAnyTensorView(const BasicAnyTensorView<Writable>& view)
      : BasicAnyTensorView(view.Data(), view.Type(), view.GetLayout()) {}

  Void* Data() const { return data_; }
  DataType Type() const { return type_; }
  const Layout& GetLayout() const { return layout_; }
  int Rank() const { return layout_.rank; }
  long_index_t Length(int axis) const { return layout_.lengths[CheckedAxis(axis)]; }
  long_index_t Stride(int axis) const { return layout_.strides[CheckedAxis(axis)]; }

  // The typed view. Throws unless the elements are Ts and the rank, if given, is right.
  template <class T, int ViewRank = kDynamicRank>
  auto As() const {
    if (type_ != kDataTypeOf<T>) {
      detail::fail("AnyTensorView", "the elements are ", element_name(type_), ", not ",
                   element_name(kDataTypeOf<T>));
    }
    if (ViewRank != kDynamicRank && Rank() != ViewRank) {
      detail::fail("AnyTensorView", "the rank is ", Rank(), ", not ", ViewRank);
    }
    return make_tensor_view(static_cast<Qualified<T>*>(data_), WithRank<ViewRank>(layout_));
  }

 private:
  template <int To, int From>
  static decltype(auto) WithRank(const StridedLayout<From>& from) {
    if constexpr (To == From) {
      return from;
    } else {
      StridedLayout<To> to;
      to.rank = from.rank;
      for (int axis = 0; axis < to.rank && axis < to.kCapacity && axis < from.kCapacity; ++axis) {
        to.lengths[axis] = from.lengths[axis];
        to.strides[axis] = from.strides[axis];
      }
      return to;
    }
  }

  template <class... Extents>
  static auto LayoutFrom(const Extents&... extents) {
    return make_tensor_view(static_cast<char*>(nullptr), extents...).GetDescriptor();
  }

  // Negative axes count from the end.
  int CheckedAxis(int axis) const {
    if (axis < -Rank() || axis >= Rank()) {
      detail::fail("AnyTensorView", "axis ", axis, " is outside a tensor of rank ", Rank());
    }
    return axis < 0 ? axis + Rank() : axis;
  }

  Void* data_;
  DataType type_;
  Layout layout_;
};

using AnyTensorView = BasicAnyTensorView<void>;
using ConstAnyTensorView = BasicAnyTensorView<const void>;

}  // namespace wavekit::inline WAVEKIT_ABI
