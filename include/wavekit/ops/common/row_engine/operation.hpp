// The row engine gathers a statistic over each row, and then maps the row's elements with it.
// This is what it asks of an operation, and the tensors that it works on.
#pragma once

#include <type_traits>

#include "wavekit/core/array.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// The kernels' tensors are numbered: kInputs sources, the sink, and then kRowTensors of the
// operation's own that have one element a row.
template <class Op>
concept Operation =
    requires(const Op& op, typename Op::Statistic statistic, typename Op::Row row,
             typename Op::Factors factors, Array<typename Op::Real, Op::kInputs> inputs,
             Offsets<Op::kInputs + 1 + Op::kRowTensors> offsets) {
      // What it knows of a row before reading it.
      row = op.Begin(offsets);
      // A thread starts from Empty, shows Raise the first input of all its elements, and only then
      // Adds their Terms. So terms can be relative to a maximum.
      statistic = Op::Empty();
      op.Raise(statistic, Vector<typename Op::Real, 1>{});
      op.Add(statistic, op.Term(statistic, inputs));
      op.Merge(statistic, statistic);
      // With the whole row's statistic. One thread Reports.
      op.Report(row, statistic, offsets);
      factors = op.Finish(row, statistic);
      inputs[0] = op.Map(factors, inputs);
      // With kHasMark, the element at position `row.marked` is special, if there is one. Mark gets
      // its first input, and MarkedResult replaces its result. Such an operation has one axis and
      // no beta.
      Op::kHasMark;
    };

template <class Op>
inline constexpr int kTensorCount = Op::kInputs + 1 + Op::kRowTensors;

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
  return [&op](Op::Statistic& total, Op::Statistic part) { op.Merge(total, part); };
}

template <class Op>
WAVEKIT_DEVICE auto adder(const Op& op) {
  return [&op](Op::Statistic& total, Op::Statistic part) { op.Add(total, part); };
}

template <class... Ts>
using real_of_t = std::conditional_t<(std::is_same_v<Ts, double> || ...), double, float>;

// Adds `beta` times what the output holds, which it reads only if beta isn't 0.
template <Sink Inner, class Real>
struct BlendingSink : Inner {
  template <class Result, int N>
  WAVEKIT_DEVICE Vector<typename Inner::stored_type, N> Encode(const Vector<Result, N>& given,
                                                               long_index_t address) const {
    Vector<Real, N> results = type_convert<Real>(given);
    if (beta != 0) results += Vector<Real, N>::Filled(beta) * load_prior<Real, N>(*this, address);
    return Inner::Encode(results, address);
  }

  Real beta;
};

template <class Real, Sink Out, Source... Ins>
struct Operands {
  using Output = Out;
  template <template <class> class Each>
  using PerSource = Tuple<Each<Ins>...>;

  static constexpr int kInputs = sizeof...(Ins);
  static constexpr bool kIsPlain =
      Out::kIsDirect && ((Ins::kIsDirect && !Ins::kIsTransformed) && ...);
  // Elements that every tensor can move at once.
  static constexpr int kWidth = math::min(kVectorWidth<Out>, kVectorWidth<Ins>...);
  static constexpr int kHeldBytes = (0 + ... + static_cast<int>(sizeof(typename Ins::value_type)));

  WAVEKIT_DEVICE const Out& Unblended() const { return sink; }

  Tuple<Ins...> sources;
  BlendingSink<Out, Real> sink;
  bool writes = true;  // if not, the sink is never used and only Report has an effect
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
