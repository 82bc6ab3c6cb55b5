// From a ReduceTensorOp, through the two mappings, to its reducer and its last step.
// Operators that differ only in a run-time value get the same types, and so the same kernels.
#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "wavekit/functor/reduction_mapping.hpp"
#include "wavekit/ops/reduce/float_reducers.hpp"
#include "wavekit/ops/reduce/integer_reducer.hpp"
#include "wavekit/ops/reduce/selection.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <ReduceTensorOp Op, class Value, class Stored>
constexpr auto make_selection(bool skips_nan, bool with_indices) {
  using Combine = reduce_binary_operator<Op>::opType;
  if constexpr (kOrderOf<Op>.absolute && std::signed_integral<Value>) {
    using Unsigned = std::make_unsigned_t<Value>;
    return Selection<Value, Unsigned>{kOrderOf<Op>, Combine::template GetIdentityValue<Unsigned>(),
                                      skips_nan, with_indices};
  } else {
    // The identity of an 8-bit float may be an infinity that only the output's type has.
    using T = std::conditional_t<sizeof(Value) == 1 && !std::is_same_v<Value, Stored>,
                                 compute_type_t<Value>, Value>;
    return Selection<T>{kOrderOf<Op>, Combine::template GetIdentityValue<T>(), skips_nan,
                        with_indices};
  }
}

template <ReduceTensorOp Op, class Value, class Prepare, class Combine>
constexpr auto make_integer_reducer() {
  using Wide = widest_integer_t<Value>;
  using Total = std::conditional_t<std::is_same_v<Prepare, unary::UnaryAbs>, std::uint64_t, Wide>;
  constexpr bool kIsNarrow = sizeof(Value) < 4;
  using Input = std::conditional_t<kIsNarrow, int, Value>;
  if constexpr (std::is_same_v<Prepare, unary::UnarySquare> && !kIsNarrow) {
    return DoubleSum<Prepare>{};
  } else if constexpr (std::is_same_v<Prepare, unary::UnarySquare>) {
    using Term = std::conditional_t<sizeof(Value) == 1, int, std::int64_t>;
    return IntegerReducer<Input, Term, double, Prepare, Combine>{};
  } else if constexpr (Op == ReduceTensorOp::AVG && sizeof(Value) >= 8) {
    return IntegerReducer<Input, LongSum, LongSum, Prepare, Combine>{};
  } else {
    using Term = std::conditional_t<kIsNarrow && std::is_same_v<Combine, reduce::Add>, int, Total>;
    return IntegerReducer<Input, Term, Total, Prepare, Combine>{};
  }
}

// The first stage, from elements to a partial result. Stored is the type of the output.
template <ReduceTensorOp Op, class Value, class Stored>
constexpr auto make_reducer([[maybe_unused]] bool skips_nan, [[maybe_unused]] bool with_indices) {
  using Combine = reduce_binary_operator<Op>::opType;
  using Prepare = reduce_unary_operator<Op, true, false>::InElementwiseOperation;
  if constexpr (reduce_binary_operator<Op>::indexable) {
    return make_selection<Op, Value, Stored>(skips_nan, with_indices);
  } else if constexpr (std::is_integral_v<Value>) {
    return make_integer_reducer<Op, Value, Prepare, Combine>();
  } else if constexpr (std::is_same_v<Combine, reduce::Mul>) {
    return FloatProduct<compute_type_t<Value>>{{}, skips_nan};
  } else if constexpr (std::is_same_v<Value, double>) {
    return DoubleSum<Prepare>{skips_nan};
  } else {
    return FloatSum<Prepare>{{}, skips_nan};
  }
}

// The last stage, for rows of `length` elements. ADD is an AVG that divides by 1.
template <ReduceTensorOp Op>
constexpr auto make_last_step(long_index_t length) {
  constexpr bool kAdds = Op == ReduceTensorOp::ADD;
  using Mapping = reduce_unary_operator<kAdds ? ReduceTensorOp::AVG : Op, false, true>;
  return std::get<1>(Mapping::GetElementwiseOperator(kAdds ? 1 : length));
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
