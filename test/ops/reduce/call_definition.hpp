#pragma once

#include "ops/reduce/calls.hpp"
#include "wavekit/reduce.hpp"

namespace wavekit_test {

template <Op Which, class X, class Y>
void call_reduce(wk::Context& ctx, const ReduceArguments<X, Y>& arguments) {
  using namespace wk::detail;
  const auto run = [&](const auto&... indices) {
    reduce_operands<Which>(ctx, arguments.options, arguments.tuning,
                           make_input(kReduceTensor, "x", arguments.x),
                           make_output(kReduceTensor, "y", arguments.y), indices...);
  };
  if constexpr (wk::reduce_binary_operator<Which>::indexable) {
    if (arguments.indices != nullptr) {
      return run(make_output(kReduceTensor, "indices", *arguments.indices));
    }
  }
  run();
}

}  // namespace wavekit_test
