// Reductions behind plain functions, so that the test files share one copy of each kernel.
#pragma once

#include <cstdint>

#include "wavekit/engine/streaming/policy.hpp"
#include "wavekit/ops/reduce/options.hpp"
#include "wavekit/runtime/context.hpp"

namespace wavekit_test {

namespace wk = wavekit;

using Op = wk::ReduceTensorOp;
using Tuning = wk::detail::ReduceTuning;

template <class T>
using AnyRankView = wk::TensorView<T, wk::Layout>;

template <class X, class Y>
struct ReduceArguments {
  AnyRankView<const X> x;
  AnyRankView<Y> y;
  const AnyRankView<std::int64_t>* indices = nullptr;
  wk::ReduceOptions options = {};
  Tuning tuning = Tuning::Of<wk::ReducePolicy>();
};

// Defined in call_definition.hpp. calls.cpp lists the instantiations.
template <Op Which, class X, class Y>
void call_reduce(wk::Context& ctx, const ReduceArguments<X, Y>& arguments);

template <class X, class Y>
struct Reduce {
  Op op;
  void (*call)(wk::Context&, const ReduceArguments<X, Y>&);
};

template <Op Which, class X, class Y = X>
inline constexpr Reduce<X, Y> kReduce{Which, call_reduce<Which, X, Y>};

}  // namespace wavekit_test
