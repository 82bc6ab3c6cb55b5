// Calls an operation's members with the values of its tensors, in the order in which those were
// given.
#pragma once

#include <type_traits>

#include "wavekit/engine/row_operation.hpp"
#include "wavekit/engine/row_tensors.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// What Map gets to know of its row: the result of Finish, or without that the state itself.
template <class Op>
struct RowConstantsOf {
  using type = Op::State;
};

template <class Op>
  requires requires { typename Op::RowConstants; }
struct RowConstantsOf<Op> {
  using type = Op::RowConstants;
};

// An argument that is a reference is passed as a variable, and any other as a temporary.
template <class Op, class... Arguments>
WAVEKIT_HOST_DEVICE constexpr bool map_takes() {
  return requires(const Op& op, Arguments... arguments) {
    op.Map(static_cast<Arguments&&>(arguments)...);
  };
}

template <class Op, class... Arguments>
WAVEKIT_HOST_DEVICE constexpr bool report_takes() {
  return requires(const Op& op, Arguments... arguments) {
    op.Report(static_cast<Arguments&&>(arguments)...);
  };
}

// As type_convert, but also for the structs that a tensor of states has.
template <class To, class From>
WAVEKIT_DEVICE To as_value(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else {
    return type_convert<To>(value);
  }
}

template <class Op, class Tensors,
          class AllInputs = typename Tensors::template With<Role::kInput, Role::kColumnInput,
                                                            Role::kPosition, Role::kRowInput>,
          class Outputs = typename Tensors::Outputs, class RowInputs = typename Tensors::RowInputs,
          class RowOutputs = typename Tensors::RowOutputs>
class RowCalls;

template <class Op, class Tensors, index_t... Ins, index_t... Outs, index_t... RowIns,
          index_t... RowOuts>
class RowCalls<Op, Tensors, Sequence<Ins...>, Sequence<Outs...>, Sequence<RowIns...>,
               Sequence<RowOuts...>> {
  template <index_t I>
  using Value = Tensors::template Value<I>;
  // An output that can be given as a temporary isn't taken by reference, and would never be set.
  template <index_t I, index_t Temporary>
  using Result = std::conditional_t<I == Temporary, Value<I>, Value<I>&>;

 public:
  using State = Op::State;
  using Constants = RowConstantsOf<Op>::type;
  using Element = Tensors::Element;
  using RowOffsets = Offsets<Tensors::kCount>;
  static constexpr bool kHasFinish = requires { typename Op::RowConstants; };

  // A thread then passes it the first input of all its elements, before it adds any of them.
  WAVEKIT_HOST_DEVICE static constexpr bool HasMaxPass() {
    return requires(const Op& op, State& state) {
      op.MaxPass(state, Vector<Value<Tensors::kFirstInput>, 1>{});
    };
  }

  WAVEKIT_HOST_DEVICE static constexpr bool CanAddVectors() {
    return requires(const Op& op, State& state) {
      op.AddVector(state, Vector<Value<Ins>, 1>{}...);
    };
  }

  WAVEKIT_HOST_DEVICE static constexpr bool CanAdd() {
    return CanAddVectors() ||
           (requires(const Op& op, State& state) { op.Add(state, Value<Ins>{}...); } &&
            !requires(const Op& op, const State& state) { op.Add(state, Value<Ins>{}...); });
  }

  WAVEKIT_HOST_DEVICE static constexpr bool CanFinish() {
    return !kHasFinish ||
           requires(const Op& op, const State& state) { op.Finish(state, Value<RowIns>{}...); };
  }

  WAVEKIT_HOST_DEVICE static constexpr bool CanMap() {
    return sizeof...(Outs) == 0 || (MapTakes<-1>() && (!MapTakes<Outs>() && ...));
  }

  WAVEKIT_HOST_DEVICE static constexpr bool CanReport() {
    return sizeof...(RowOuts) == 0 || (ReportTakes<-1>() && (!ReportTakes<RowOuts>() && ...));
  }

  // An Element with just the row's own inputs, from which those of its positions are made.
  WAVEKIT_DEVICE static Element LoadRow([[maybe_unused]] const Tensors& tensors,
                                        [[maybe_unused]] const RowOffsets& offsets) {
    Element row{};
    ((row(Number<RowIns>{}) =
          as_value<Value<RowIns>>(load_one(tensors[Number<RowIns>{}], offsets[RowIns]))),
     ...);
    return row;
  }

  template <index_t N>
  WAVEKIT_DEVICE static void Add(const Op& op, State& state, const Array<Element, N>& elements) {
    if constexpr (CanAddVectors()) {
      op.AddVector(state, VectorOf<Ins>(elements)...);
    } else {
      WAVEKIT_UNROLL
      for (const Element& element : elements) op.Add(state, Value<Ins>{element[Number<Ins>{}]}...);
    }
  }

  WAVEKIT_DEVICE static void Report([[maybe_unused]] const Op& op,
                                    [[maybe_unused]] const State& state,
                                    [[maybe_unused]] Element row,
                                    [[maybe_unused]] const Tensors& tensors,
                                    [[maybe_unused]] const RowOffsets& offsets) {
    if constexpr (sizeof...(RowOuts) > 0) {
      op.Report(state, Value<RowIns>{row[Number<RowIns>{}]}..., row(Number<RowOuts>{})...);
      (store_one(tensors[Number<RowOuts>{}], offsets[RowOuts], row[Number<RowOuts>{}]), ...);
    }
  }

  WAVEKIT_DEVICE static Constants Finish([[maybe_unused]] const Op& op, const State& state,
                                         [[maybe_unused]] const Element& row) {
    if constexpr (kHasFinish) {
      return op.Finish(state, Value<RowIns>{row[Number<RowIns>{}]}...);
    } else {
      return state;
    }
  }

  // Sets the element's outputs.
  WAVEKIT_DEVICE static void Map(const Op& op, const Constants& constants, Element& element) {
    op.Map(constants, Value<Ins>{element[Number<Ins>{}]}..., element(Number<Outs>{})...);
  }

  WAVEKIT_DEVICE static long_index_t Target(const Op& op, const Element& row) {
    return op.Target(row[Number<RowIns>{}]...);
  }

  // One tensor's values.
  template <index_t I, index_t N>
  WAVEKIT_DEVICE static Vector<Value<I>, N> VectorOf(const Array<Element, N>& elements) {
    Vector<Value<I>, N> values{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) values.Set(i, elements[i][Number<I>{}]);
    return values;
  }

 private:
  template <index_t Temporary>
  WAVEKIT_HOST_DEVICE static constexpr bool MapTakes() {
    return map_takes<Op, const Constants&, Value<Ins>..., Result<Outs, Temporary>...>();
  }

  template <index_t Temporary>
  WAVEKIT_HOST_DEVICE static constexpr bool ReportTakes() {
    return report_takes<Op, const State&, Value<RowIns>..., Result<RowOuts, Temporary>...>();
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
