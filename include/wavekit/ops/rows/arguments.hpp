// The inputs and outputs of a user's row operation.
#pragma once

#include <type_traits>

#include "wavekit/engine/row_call.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

template <Role Kind, class View>
struct RowView {
  static constexpr Role kRole = Kind;
  using Viewed = View;

  View view;
};

template <Role Default, class T>
auto with_default_role(T&& argument) {
  if constexpr (requires { std::remove_cvref_t<T>::kRole; }) {
    return argument;
  } else {
    static_assert(Tensor<T>,
                  "inputs and outputs take views or DeviceTensors: wrap a device pointer with "
                  "make_tensor_view(pointer, {lengths}).");
    return RowView<Default, view_t<T>>{argument.View()};
  }
}

template <class... Views>
struct InputList {
  Tuple<Views...> views;
};

template <class... Views>
struct OutputList {
  Tuple<Views...> views;
};

// "input 0", and so on, for messages.
template <int I>
inline constexpr char kInputName[] = {
    'i', 'n', 'p', 'u', 't', ' ', '0' + (I < 10 ? I : I / 10), I < 10 ? 0 : '0' + I % 10, 0};
template <int I>
inline constexpr char kOutputName[] = {
    'o', 'u', 't', 'p', 'u', 't', ' ', '0' + (I < 10 ? I : I / 10), I < 10 ? 0 : '0' + I % 10, 0};

}  // namespace detail

// An input or an output with one element for each row. It has the first input's shape without the
// rows' axes, or with those as 1.
template <Tensor T>
auto per_row(T&& tensor) {
  return detail::RowView<detail::Role::kRowInput, detail::view_t<T>>{tensor.View()};
}

// An input with one element for each position in a row, such as a norm's weight. It has the lengths
// of the rows' axes, alone or with 1 for the others.
template <Tensor T>
auto per_column(T&& tensor) {
  return detail::RowView<detail::Role::kColumnInput, detail::view_t<T>>{tensor.View()};
}

// An output of that shape, which gets the sum over all rows of what Map gives at each position.
template <Tensor T>
auto column_sum(T&& tensor) {
  return detail::RowView<detail::Role::kColumnSum, detail::view_t<T>>{tensor.View()};
}

// An input that is each element's position in its row, row-major, as a long_index_t.
inline constexpr detail::RowView<detail::Role::kPosition, TensorView<const char, StridedLayout<0>>>
    position{{nullptr, {}}};

template <class... Ts>
auto inputs(Ts&&... tensors) {
  using namespace detail;
  return InputList<decltype(with_default_role<Role::kInput>(tensors))...>{
      wavekit::make_tuple(with_default_role<Role::kInput>(tensors)...)};
}

template <class... Ts>
auto outputs(Ts&&... tensors) {
  using namespace detail;
  return OutputList<decltype(with_default_role<Role::kOutput>(tensors))...>{
      wavekit::make_tuple(with_default_role<Role::kOutput>(tensors)...)};
}

struct RowOptions {
  Axes axes = {-1};  // a row is the elements that these span
};

}  // namespace wavekit::inline WAVEKIT_ABI
