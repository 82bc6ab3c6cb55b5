// The row engine gathers a statistic over each row, and then maps the row's elements with it.
// This is what it asks of an operation, and the tensors that it works on.
#pragma once

#include <type_traits>
#include <utility>

#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/staging.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The kernels' tensors are numbered: kInputs sources, the sink, and then kRowTensors of the
// operation's own that have one element a row. The device functions of an operation, in order:
//
// clang-format off
//   Row Begin(offsets)              what it knows of a row before reading it
//   Statistic Empty()
//   Raise(base, vector)             sees the first input of a thread's elements, or its extremes,
//                                   so that terms can be relative to a maximum
//   Statistic Term(base, inputs)
//   Add(total, part)                for statistics with the same base
//   Merge(total, part)              for any two; swapping them gives the same bits
//   Report(row, total, offsets)     by one thread of the row
//   Factors Finish(row, total)
//   Real Map(factors, inputs)
// clang-format on
//
// With kHasMark, the element at position `row.marked` is special, if there is one: Mark(total, x)
// gets its first input, and MarkedResult(factors) is its result. There is then one axis and no
// beta.
//
// An operation whose extreme options cost instructions has two host functions too. Usual() is a
// form that leaves those out, and IsExtreme() says that this call needs them. Only the kernel of
// Regime::kScalars, which takes any layout, has the full form.
template <class Op>
concept Operation = requires {
  typename Op::Real;
  typename Op::Row;
  typename Op::Statistic;
  typename Op::Factors;
  Op::kInputs + Op::kRowTensors;
  Op::kHasMark;
};

template <class Op>
inline constexpr int kTensorCount = Op::kInputs + 1 + Op::kRowTensors;

template <class Op>
auto usual_form(const Op& op) {
  if constexpr (requires { op.Usual(); }) {
    return op.Usual();
  } else {
    return op;
  }
}

// For an operation that needs nothing of a row but its elements.
struct PlainRows {
  static constexpr int kRowTensors = 0;
  static constexpr bool kHasMark = false;
  struct Row {};

  template <int K>
  WAVEKIT_DEVICE Row Begin(const Offsets<K>& /*offsets*/) const {
    return {};
  }

  template <class Statistic, int K>
  WAVEKIT_DEVICE void Report(Row /*row*/, const Statistic& /*statistic*/,
                             const Offsets<K>& /*offsets*/) const {}
};

// An operation's Merge and Add as operators for the collectives.
template <class Op>
WAVEKIT_DEVICE auto merger(const Op& op) {
  return Commutative{[&op](Op::Statistic& total, Op::Statistic part) { op.Merge(total, part); }};
}

template <class Op>
WAVEKIT_DEVICE auto adder(const Op& op) {
  return [&op](Op::Statistic& total, Op::Statistic part) { op.Add(total, part); };
}

template <class Op, int Rows>
WAVEKIT_DEVICE Array<typename Op::Statistic, Rows> empty_statistics() {
  Array<typename Op::Statistic, Rows> statistics{};
  WAVEKIT_UNROLL
  for (auto& statistic : statistics) statistic = Op::Empty();
  return statistics;
}

template <class... Ts>
using real_of_t = std::conditional_t<(std::is_same_v<Ts, double> || ...), double, float>;

// Adds `beta` times what the output holds, which it reads only if beta isn't 0.
template <Sink Inner, class Real>
struct BlendingSink : Inner {
  WAVEKIT_HOST_DEVICE bool Blends() const { return ieee::Bits{beta}.Magnitude() != 0; }

  template <class Result, int N>
  WAVEKIT_DEVICE Vector<typename Inner::stored_type, N> Encode(const Vector<Result, N>& given,
                                                               long_index_t address) const {
    Vector<Real, N> results = type_convert<Real>(given);
    if (Blends()) results += Vector<Real, N>::Filled(beta) * load_prior<Real, N>(*this, address);
    return Inner::Encode(results, address);
  }

  Real beta;
};

template <class Real, Sink Out, Source... Ins>
struct Operands {
  using Output = Out;
  using First = std::remove_cvref_t<decltype(std::declval<Tuple<Ins...>>()[Number<0>{}])>;
  template <template <class> class Each>
  using PerSource = Tuple<Each<Ins>...>;

  static constexpr int kInputs = sizeof...(Ins);
  static constexpr bool kIsDirect = (Out::kIsDirect && ... && Ins::kIsDirect);
  static constexpr bool kIsPlain =
      kIsDirect && !(Out::kIsTransformed || ... || Ins::kIsTransformed);
  // Elements that every tensor can move at once.
  static constexpr int kWidth = math::min(kVectorWidth<Out>, kVectorWidth<Ins>...);
  static constexpr int kWidest = math::max(kVectorWidth<Out>, kVectorWidth<Ins>...);
  static constexpr int kStagedBytes = (0 + ... + static_cast<int>(sizeof(staging_t<Ins>)));
  static constexpr int kStoredBytes =
      (0 + ... + static_cast<int>(sizeof(typename Ins::stored_type)));
  static constexpr int kHeldBytes = (0 + ... + static_cast<int>(sizeof(typename Ins::value_type)));

  WAVEKIT_DEVICE const Out& Unblended() const { return sink; }

  // Whether the output may be one of the inputs, which then starts where it does.
  bool MayBeInPlace() const {
    bool same = false;
    static_for<0, kInputs>{}(
        [&](auto i) { same |= sources[i].Data() == static_cast<const void*>(sink.Data()); });
    return same;
  }

  Tuple<Ins...> sources;
  BlendingSink<Out, Real> sink;
  bool writes = true;  // if not, the sink is never used and only Report has an effect
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
