// A user's operator, which has the interface of reduce::Add.
#pragma once

#include <type_traits>

#include "wavekit/ops/reduce/accumulate.hpp"
#include "wavekit/ops/reduce/integer_reducer.hpp"
#include "wavekit/tensor/apply_transform.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Op, class T>
inline constexpr bool kCombines = takes<Op, T, T>();

// The widest type of the data's kind that an operator takes, except that floats stay floats.
template <class Op, class Value>
constexpr auto find_accumulator() {
  static_assert(std::is_class_v<Op> && std::is_trivially_copyable_v<Op>,
                "A reduction operator is a trivially copyable struct, like reduce::Add. A "
                "ReduceTensorOp goes in angle brackets: reduce_tensor<ReduceTensorOp::ADD>(...).");
  using Compute = compute_type_t<Value>;
  if constexpr (std::is_integral_v<Value> && kCombines<Op, widest_integer_t<Value>>) {
    return std::type_identity<widest_integer_t<Value>>{};
  } else if constexpr (kCombines<Op, Compute>) {
    return std::type_identity<Compute>{};
  } else {
    static_assert(kCombines<Op, double>,
                  "A reduction operator needs a const operator()(T& accumulator, T value).");
    return std::type_identity<double>{};
  }
}

template <class Op, class Value>
struct CustomReducer {
  using Input = decltype(find_accumulator<Op, Value>())::type;
  using State = Input;

  WAVEKIT_DEVICE Input Neutral() const {
    static_assert(
        requires { op.template GetIdentityValue<Input>(); },
        "A reduction operator needs a static template <class T> T GetIdentityValue().");
    const Input identity = op.template GetIdentityValue<Input>();
    if constexpr (std::is_integral_v<Input> && std::is_integral_v<Value>) {
      // As a result, a 64-bit limit would wrap, so it stands for the limit of the data's type.
      using Wide = NumericLimits<Input>;
      if (is_empty && identity == Wide::Lowest()) return NumericLimits<Value>::Lowest();
      if (is_empty && identity == Wide::Max()) return NumericLimits<Value>::Max();
    }
    return identity;
  }

  template <int N>
  WAVEKIT_DEVICE State Start() const {
    return Neutral();
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(State& accumulator, Vector<Input, N> values, int /*offset*/) const {
    if (skips_nan) values = replace_nans(values, Neutral());
    Merge(accumulator, pairwise_sum<N>([&](int i) { return values[i]; }, merge_operator(*this)));
  }

  WAVEKIT_DEVICE State Close(State accumulator, long_index_t /*first*/, int /*spacing*/) const {
    return accumulator;
  }

  WAVEKIT_DEVICE State Empty() const { return Neutral(); }

  // A NaN wins, whatever the operator would make of it.
  WAVEKIT_DEVICE void Merge(State& state, State other) const {
    if (is_nan(other)) {
      state = other;
    } else if (!is_nan(state)) {
      op(state, other);
    }
  }

  Op op;
  bool skips_nan;
  bool is_empty = false;  // so that the identity is the result
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
