#pragma once

#include <type_traits>

#include "boundary.hpp"
#include "wavekit/reduce.hpp"

namespace binding {

// Calls `function` with `op` as a constant, if it is one of Ops.
template <wk::ReduceTensorOp... Ops, class Function>
void dispatch_among(wk::ReduceTensorOp op, const char* otherwise, const Function& function) {
  if (((op != Ops) && ...)) throw wk::Error(otherwise);
  ((op == Ops ? function(std::integral_constant<wk::ReduceTensorOp, Ops>{}) : void()), ...);
}

template <class Function>
void dispatch_reduction(wk::ReduceTensorOp op, const Function& function) {
  using Op = wk::ReduceTensorOp;
  dispatch_among<Op::ADD, Op::MUL, Op::MIN, Op::MAX, Op::AMAX, Op::AVG, Op::NORM1, Op::NORM2>(
      op, "there is no such reduction", function);
}

}  // namespace binding
