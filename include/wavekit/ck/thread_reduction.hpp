// Composable Kernel's reductions of a thread's own M by K slice, along K. Each adds to what its
// destination holds. The descriptors are static, and the buffers are registers.
#pragma once

#include <type_traits>

#include "wavekit/ck/accumulate.hpp"
#include "wavekit/ck/vocabulary.hpp"

namespace ck::inline WAVEKIT_ABI {

namespace detail {

template <class SourceDesc, class ResultDesc>
class ThreadRows {
  using Source = std::remove_cvref_t<SourceDesc>;
  using Result = std::remove_cvref_t<ResultDesc>;
  static_assert(Source::GetNumOfDimension() == 2 && Result::GetNumOfDimension() == 1,
                "A thread reduces an M by K descriptor into one of length M.");
  static constexpr index_t kRows = Source{}.GetLength(Number<0>{});
  static_assert(Result{}.GetLength(Number<0>{}) == kRows, "The two descriptors differ in M.");

 public:
  static constexpr index_t kColumns = Source{}.GetLength(Number<1>{});

  // Calls `visit(source_offset, result_offset)` with constants, for one column of every row.
  template <index_t Column, class Visit>
  WAVEKIT_DEVICE static void ForEachRow(Number<Column>, const Visit& visit) {
    static_for<0, kRows>{}([&](auto row) {
      constexpr index_t kRow = decltype(row)::value;
      using At = Sequence<kRow, Column>;
      if constexpr (Source::IsValidIndex(At{}))
        visit(Number<Source::CalculateOffset(At{})>{},
              Number<Result::CalculateOffset(Sequence<kRow>{})>{});
    });
  }

  template <class Visit>
  WAVEKIT_DEVICE static void ForEach(const Visit& visit) {
    static_for<0, kColumns>{}([&](auto column) { ForEachRow(column, visit); });
  }
};

}  // namespace detail

template <class Acc, class SrcDesc, class DstDesc, class Op, bool PropagateNan,
          class Accumulation = detail::AccumulateWithNanCheck<PropagateNan, Op, Acc>>
struct ThreadwiseReduction {
  template <class SrcBuffer, class DstBuffer>
  WAVEKIT_DEVICE static void Reduce(const SrcBuffer& src, DstBuffer& dst) {
    detail::ThreadRows<SrcDesc, DstDesc>::ForEach(
        [&](auto from, auto to) { Accumulation::Calculate(dst(to), src[from]); });
  }
};

template <class Acc, class Index, class SrcDesc, class DstDesc, class Op, bool PropagateNan,
          class Accumulation = detail::AccumulateWithIndexAndNanCheck<PropagateNan, Op, Acc, Index>>
struct ThreadwiseReductionWithIndex {
  template <class Values, class Indices, class DstValues, class DstIndices>
  WAVEKIT_DEVICE static void Reduce(const Values& values, const Indices& indices,
                                    DstValues& dst_values, DstIndices& dst_indices) {
    detail::ThreadRows<SrcDesc, DstDesc>::ForEach([&](auto from, auto to) {
      Accumulation::Calculate(dst_values(to), values[from], dst_indices(to), indices[from]);
    });
  }
};

// Run takes columns for as long as `cur_count_` is under `max_count_`, which the caller sets. `var`
// is the sum of squared deviations from the mean.
template <class T, class XDesc, class MeanVarDesc>
struct ThreadwiseWelford {
  template <class XBuffer, class MeanBuffer, class VarBuffer>
  WAVEKIT_DEVICE void Run(const XBuffer& x, MeanBuffer& mean, VarBuffer& var) {
    using Rows = detail::ThreadRows<XDesc, MeanVarDesc>;
    static_for<0, Rows::kColumns>{}([&](auto column) {
      if (cur_count_ >= max_count_) return;
      Rows::ForEachRow(column, [&](auto from, auto to) {
        wavekit::WelfordState<T> state{mean[to], var[to], cur_count_};
        state.Include(type_convert<T>(x[from]));
        mean(to) = state.mean;
        var(to) = state.squared_deviations;
      });
      ++cur_count_;
    });
  }

  int cur_count_ = 0;  // NOLINT(readability-identifier-naming)
  int max_count_ = 0;  // NOLINT(readability-identifier-naming)
};

}  // namespace ck::inline WAVEKIT_ABI
