// Runs a row operation with one input and a neutral element on the streaming kernels.
#pragma once

#include "wavekit/engine/row_calls.hpp"
#include "wavekit/engine/streaming/static_run.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// `Neutral()` is an element that changes no state, with which those kernels pad their vectors.
template <class Op, class Tensors>
WAVEKIT_HOST_DEVICE constexpr bool can_stream() {
  return Tensors::kCount == 1 + Tensors::RowOutputs::Size() &&
         !RowCalls<Op, Tensors>::HasMaxPass() &&
         sizeof(typename Op::State) <= 32 &&
               requires(const Op& op)
  {
    op.Neutral();
  };
}

template <class Op, class Tensors>
struct AsStreaming {
  using State = Op::State;
  using Input = Tensors::template Value<0>;

  WAVEKIT_DEVICE State Empty() const { return op.Empty(); }
  WAVEKIT_DEVICE void Merge(State& state, State other) const { op.Merge(state, other); }
  WAVEKIT_DEVICE Input Neutral() const { return op.Neutral(); }

  template <int N>
  WAVEKIT_DEVICE State Start() const {
    return op.Empty();
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(State& state, Vector<Input, N> values, int /*offset*/) const {
    Array<typename Tensors::Element, N> elements{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) elements[i](Number<0>{}) = values[i];
    RowCalls<Op, Tensors>::Add(op, state, elements);
  }

  WAVEKIT_DEVICE State Close(State state, long_index_t /*first*/, int /*spacing*/) const {
    return state;
  }

  Op op;
};

template <class Op, class Tensors>
struct ReportRows {
  WAVEKIT_DEVICE void operator()(long_index_t /*row*/, const Offsets<Tensors::kCount>& addresses,
                                 const Op::State& state) const {
    RowCalls<Op, Tensors>::Report(op, state, {}, tensors, addresses);
  }

  Op op;
  Tensors tensors;
};

template <class Shape, class Op, class Tensors>
void stream_row_operation(Context& ctx, const Op& op, const Tensors& tensors,
                          const RowProblem<Tensors::kCount>& problem) {
  stream_shaped_rows<Shape, typename Tensors::Roles, typename Tensors::ByOffset, RowOrder::kAny,
                     ReducePolicy>(ctx, ReduceProblem{problem, RowOrder::kAny},
                                   tensors[Number<0>{}], AsStreaming<Op, Tensors>{op},
                                   ReportRows<Op, Tensors>{op, tensors},
                                   ReduceTuning::Of<ReducePolicy>());
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
