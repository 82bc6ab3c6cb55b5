// Axes as callers give them, and as the library holds them once they are checked.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "wavekit/core/scalar_option.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A list of axes in braces or in a range, or one axis. Negative ones count from the end.
class Axes {
 public:
  constexpr Axes() = default;

  constexpr Axes(std::initializer_list<AnyInteger> axes) {
    for (const AnyInteger axis : axes) Append(axis);
  }

  template <detail::IntegerRange Range>
  constexpr Axes(const Range& axes) {
    for (const auto axis : axes) Append(axis);
  }

  template <std::integral T>
  constexpr Axes(T axis) {
    Append(axis);
  }

  template <index_t... Is>
  constexpr Axes(Sequence<Is...> /*axes*/) {
    (Append(Is), ...);
  }

  static constexpr Axes All() {
    Axes axes;
    axes.all_ = true;
    return axes;
  }

  constexpr bool operator==(const Axes&) const = default;
  constexpr bool IsAll() const { return all_; }
  constexpr int Size() const { return size_; }
  constexpr long_index_t operator[](int i) const { return axes_[i]; }

 private:
  // One more than kMaxRank is kept, which is enough for the list to be refused.
  constexpr void Append(AnyInteger axis) {
    if (size_ <= kMaxRank) axes_[size_++] = axis;
  }

  Array<long_index_t, kMaxRank + 1> axes_ = {};
  int size_ = 0;
  bool all_ = false;
};

// The axis of a split or a concat: a number, or a Sequence of one.
struct OneAxis : AnyInteger {
  template <std::convertible_to<std::int64_t> T>
    requires(!std::same_as<T, OneAxis>)
  constexpr OneAxis(T axis) : AnyInteger(axis) {}

  template <index_t I>
  constexpr OneAxis(Sequence<I> /*axis*/) : AnyInteger(I) {}
};

inline constexpr Axes all_axes = Axes::All();

namespace detail {

// An axis that a tensor has, counted from the outermost.
struct Axis {
  int index;
};

class AxisSet {
 public:
  constexpr AxisSet() = default;
  constexpr AxisSet(Axis axis) { Insert(axis); }

  constexpr bool Contains(int axis) const { return (bits_ >> axis & 1) != 0; }
  constexpr void Insert(Axis axis) { bits_ |= std::uint32_t{1} << axis.index; }

  constexpr AxisSet Others() const {
    AxisSet others;
    others.bits_ = ~bits_;
    return others;
  }

 private:
  std::uint32_t bits_ = 0;
};

// As in PyTorch, a tensor of rank 0 has axis 0, or -1, of length 1.
inline Axis resolve_axis(const char* operation, const char* option, long_index_t axis, int rank) {
  const int count = rank > 0 ? rank : 1;
  if (axis < -count || axis >= count) {
    fail(operation, option, " has ", axis, ", but a tensor of rank ", rank, " has axes ", -count,
         " to ", count - 1);
  }
  return {static_cast<int>(axis < 0 ? axis + count : axis)};
}

inline AxisSet resolve_axes(const char* operation, const Axes& axes, int rank) {
  AxisSet set;
  for (int axis = 0; axes.IsAll() && axis < rank; ++axis) set.Insert({axis});
  for (int i = 0; i < axes.Size(); ++i) {
    const Axis axis = resolve_axis(operation, "axes", axes[i], rank);
    if (set.Contains(axis.index)) fail(operation, "axes has axis ", axis.index, " twice");
    set.Insert(axis);
  }
  return set;
}

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
