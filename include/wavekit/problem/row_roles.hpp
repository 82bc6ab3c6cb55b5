// The parts that tensors play in an operation on rows, and the layouts that go with those.
#pragma once

#include "wavekit/problem/row_layouts.hpp"
#include "wavekit/problem/row_problem.hpp"
#include "wavekit/problem/static_shape.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class Role {
  kInput,        // an element for each position of each row
  kOutput,       // the same
  kColumnInput,  // an element for each position, which all rows share
  kColumnSum,    // the same as an output. Kernels see it as a kOutput in scratch memory
  kPosition,     // no memory: the address is the value
  kRowInput,     // an element for each row
  kRowOutput,    // the same
};

// A type and not an array, which nvcc can't spell in a kernel's name.
template <Role... Roles>
struct RoleList {
  static constexpr Array<Role, sizeof...(Roles)> kRoles{Roles...};
};

constexpr bool is_output(Role role) {
  return role == Role::kOutput || role == Role::kRowOutput || role == Role::kColumnSum;
}
constexpr bool is_per_row(Role role) { return role == Role::kRowInput || role == Role::kRowOutput; }
constexpr bool is_per_column(Role role) {
  return role == Role::kColumnInput || role == Role::kPosition;
}

// Gives a tensor the rank of `whole`, the first input. Returns false if its lengths don't fit its
// role.
constexpr bool align_layout(Role role, const Layout& given, const Layout& whole, AxisSet row_axes,
                            Layout& aligned) {
  if (role == Role::kPosition) {
    aligned = one_per_row(whole, row_axes.Others());
    return restore_axes(Layout{aligned}, whole, row_axes.Others(), aligned);
  }
  if (role == Role::kColumnInput || role == Role::kColumnSum)
    return restore_axes(given, whole, row_axes.Others(), aligned);
  if (is_per_row(role)) return restore_axes(given, whole, row_axes, aligned);
  aligned = given;
  return same_shape(given, whole);
}

template <index_t K>
constexpr RowProblem<K> make_row_problem(const Array<Layout, K>& layouts, AxisSet row_axes,
                                         RowOrder order) {
  const Layout* pointers[K] = {};
  for (int i = 0; i < K; ++i) pointers[i] = &layouts[i];
  return make_row_problem(pointers, row_axes, order);
}

// The problem of a StaticShape, whose tensors have the roles in a RoleList. The Sequence ByOffset
// says which of them kernels address by offset.
template <class Shape, class Roles, class ByOffset, RowOrder Order = RowOrder::kAny>
struct StaticRows {
  static constexpr int kCount = Roles::kRoles.Size();
  static constexpr bool kIsFixed = Shape::kIsFixed;

  // False if the rows' length isn't static, or the shapes don't match: the call then throws.
  static constexpr bool Exist() {
    Array<Layout, kCount> layouts{};
    return (kIsFixed || !Shape::Axes().Contains(0)) && Align(1, layouts);
  }

  // With about this many elements, unless the shape fixes that.
  static constexpr RowProblem<kCount> With(long_index_t elements) {
    Array<Layout, kCount> layouts{};
    Align(elements, layouts);
    return make_row_problem(layouts, Shape::Axes(), Order);
  }

 private:
  static constexpr bool Align(long_index_t elements, Array<Layout, kCount>& aligned) {
    const Array<Layout, kCount> given = Shape::Layouts(elements, ByOffset{});
    bool fit = true;
    for (int i = 0; i < kCount; ++i)
      fit = fit && align_layout(Roles::kRoles[i], given[i], given[0], Shape::Axes(), aligned[i]);
    return fit;
  }
};

template <class Shape, class Roles, class ByOffset>
constexpr bool has_static_rows() {
  if constexpr (Shape::kIsStatic) return StaticRows<Shape, Roles, ByOffset>::Exist();
  return false;
}

// Stands for a tensor large enough for any plan to assume that it fills the device.
inline constexpr long_index_t kManyElements = long_index_t{1} << 30;

}  // namespace wavekit::inline WAVEKIT_ABI::detail
