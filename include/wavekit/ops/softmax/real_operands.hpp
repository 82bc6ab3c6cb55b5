// The inputs and outputs of operations on floating-point values.
#pragma once

#include "wavekit/engine/row_tensors.hpp"
#include "wavekit/problem/operand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A transform that is a template turns even integers into floating-point values.
template <Tensor T>
auto make_real_input(const char* operation, const char* name, const T& tensor) {
  auto input = make_input<real_of_t<element_of_t<const T>>>(operation, name, tensor);
  static_assert(FloatingElement<typename decltype(input.source)::value_type>,
                "Softmax and cross-entropy read floating-point values: use transform_input to "
                "convert others.");
  return input;
}

template <Tensor T>
auto make_real_output(const char* operation, const char* name, T& tensor) {
  auto output = make_output(operation, name, tensor);
  using S = decltype(output.sink);
  static_assert(FloatingElement<typename S::stored_type> || S::kIsTransformed,
                "Softmax and cross-entropy write floating-point values: use transform_output to "
                "convert them.");
  return output;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
