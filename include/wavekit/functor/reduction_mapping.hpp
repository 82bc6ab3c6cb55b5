// From a kind of reduction to the functors that carry it out.
#pragma once

#include <tuple>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/functor/element_wise.hpp"
#include "wavekit/functor/reduce_operator.hpp"

namespace wavekit::inline WAVEKIT_ABI {

enum class ReduceTensorOp { ADD, MUL, MIN, MAX, AMAX, AVG, NORM1, NORM2 };

enum class NanPropagation { NOT_PROPAGATE_NAN, PROPAGATE_NAN };

namespace detail {

namespace unary = tensor_operation::element_wise;

template <class Combine, class Before = unary::PassThrough, class After = unary::PassThrough>
struct ReductionSteps {
  using Operator = Combine;
  using First = Before;
  using Last = After;
};

template <ReduceTensorOp>
struct StepsOf;

template <>
struct StepsOf<ReduceTensorOp::ADD> : ReductionSteps<reduce::Add> {};
template <>
struct StepsOf<ReduceTensorOp::MUL> : ReductionSteps<reduce::Mul> {};
template <>
struct StepsOf<ReduceTensorOp::MIN> : ReductionSteps<reduce::Min> {};
template <>
struct StepsOf<ReduceTensorOp::MAX> : ReductionSteps<reduce::Max> {};
template <>
struct StepsOf<ReduceTensorOp::AMAX> : ReductionSteps<reduce::AMax, unary::UnaryAbs> {};
template <>
struct StepsOf<ReduceTensorOp::AVG>
    : ReductionSteps<reduce::Add, unary::PassThrough, unary::UnaryDivide> {};
template <>
struct StepsOf<ReduceTensorOp::NORM1> : ReductionSteps<reduce::Add, unary::UnaryAbs> {};
template <>
struct StepsOf<ReduceTensorOp::NORM2>
    : ReductionSteps<reduce::Add, unary::UnarySquare, unary::UnarySqrt> {};

}  // namespace detail

template <ReduceTensorOp Op>
struct reduce_binary_operator {
  using opType = typename detail::StepsOf<Op>::Operator;

  // Whether the result is one of the elements, and so has an index.
  static constexpr bool indexable =
      Op == ReduceTensorOp::MIN || Op == ReduceTensorOp::MAX || Op == ReduceTensorOp::AMAX;
};

// A reduction may run in stages. Only the first prepares the elements, and only the last finishes
// the result.
template <ReduceTensorOp Op, bool IsFirstReduce, bool IsLastReduce>
struct reduce_unary_operator {
  using InElementwiseOperation =
      std::conditional_t<IsFirstReduce, typename detail::StepsOf<Op>::First,
                         detail::unary::PassThrough>;
  using AccElementwiseOperation =
      std::conditional_t<IsLastReduce, typename detail::StepsOf<Op>::Last,
                         detail::unary::PassThrough>;

  // For the host. The length counts the elements behind one result, over all stages.
  static constexpr std::tuple<InElementwiseOperation, AccElementwiseOperation>
  GetElementwiseOperator([[maybe_unused]] long_index_t reduce_length) {
    if constexpr (std::is_same_v<AccElementwiseOperation, detail::unary::UnaryDivide>) {
      return {InElementwiseOperation{}, AccElementwiseOperation{reduce_length}};
    } else {
      return {};
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI
