// Lengths whose axes can be counted from either end, with a type for each way so they can't be
// mixed.
#pragma once

#include <compare>
#include <cstddef>
#include <initializer_list>

#include "wavekit/core/error.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {

enum class CountFrom : bool { kOutermost, kInnermost };

template <CountFrom From>
struct BasicAxis {
  constexpr explicit BasicAxis(int position) : index(position) {}
  constexpr auto operator<=>(const BasicAxis&) const = default;

  int index;
};

// 0 is the outermost axis, as the operations and NumPy count.
using OuterAxis = BasicAxis<CountFrom::kOutermost>;
// 0 is the innermost axis, as Legion and Fortran count.
using InnerAxis = BasicAxis<CountFrom::kInnermost>;

// A range of lengths, outermost first, so make_tensor_view and AnyTensorView take it.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<AnyInteger> lengths) { Assign(lengths); }

  template <detail::IntegerRange Range>
  explicit Shape(const Range& lengths) {
    Assign(lengths);
  }

  template <class Range = std::initializer_list<AnyInteger>>
  static Shape InnermostFirst(const Range& lengths) {
    return Shape(lengths).Reversed();
  }

  // Of a view, typed or not.
  template <class View>
    requires requires(const View& view) { view.Length(view.Rank()); }
  static Shape Of(const View& view) {
    Shape shape;
    for (int axis = 0; axis < view.Rank(); ++axis) shape.Append(view.Length(axis));
    return shape;
  }

  int Rank() const { return rank_; }

  long_index_t Volume() const {
    long_index_t volume = 1;
    bool overflows = false;
    for (const long_index_t length : *this) {
      if (length == 0) return 0;
      overflows = overflows || volume > INT64_MAX / length;
      if (!overflows) volume *= length;
    }
    if (overflows) detail::fail("Shape", "the volume of ", Text(), " overflows");
    return volume;
  }

  long_index_t operator[](OuterAxis axis) const { return lengths_[Checked(axis.index)]; }
  long_index_t operator[](InnerAxis axis) const { return (*this)[ToOuter(axis)]; }

  OuterAxis ToOuter(InnerAxis axis) const { return OuterAxis{rank_ - 1 - Checked(axis.index)}; }
  InnerAxis ToInner(OuterAxis axis) const { return InnerAxis{rank_ - 1 - Checked(axis.index)}; }

  // The axes from `begin` up to but not including `end`. They keep their order in memory.
  template <CountFrom From>
  Shape SubShape(BasicAxis<From> begin, BasicAxis<From> end) const {
    if (begin.index < 0 || begin > end || end.index > rank_) {
      detail::fail("Shape", "axes ", begin.index, " up to ", end.index, " are not a part of ",
                   Text());
    }
    const int first = From == CountFrom::kOutermost ? begin.index : rank_ - end.index;
    Shape part;
    for (int i = 0; i < end.index - begin.index; ++i) part.Append(lengths_[first + i]);
    return part;
  }

  Shape Reversed() const {
    Shape reversed;
    for (int axis = rank_ - 1; axis >= 0; --axis) reversed.Append(lengths_[axis]);
    return reversed;
  }

  bool operator==(const Shape&) const = default;

  std::size_t size() const { return static_cast<std::size_t>(rank_); }
  const long_index_t* begin() const { return lengths_.begin(); }
  const long_index_t* end() const { return lengths_.begin() + rank_; }

 private:
  template <class Range>
  void Assign(const Range& lengths) {
    for (const AnyInteger length : lengths) Append(length);
  }

  void Append(long_index_t length) {
    if (rank_ == kMaxRank) detail::fail("Shape", "the rank exceeds the limit, ", kMaxRank);
    if (length < 0) detail::fail("Shape", "length ", length, " is negative");
    lengths_[rank_++] = length;
  }

  int Checked(int axis) const {
    if (axis < 0 || axis >= rank_) detail::fail("Shape", Text(), " has no axis ", axis);
    return axis;
  }

  std::string Text() const { return detail::list_text(lengths_, rank_); }

  int rank_ = 0;
  Array<long_index_t, kMaxRank> lengths_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI
