// What a streaming kernel knows of its rows, and where it puts their states.
#pragma once

#include "wavekit/engine/extent.hpp"
#include "wavekit/engine/streaming/operation.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A Reporter is called as `reporter(row, addresses, state)`, with the row's addresses in the
// problem's K tensors. One with options may offer a shorter way for when none of them is in use.
template <class Reporter>
WAVEKIT_DEVICE bool is_plain(const Reporter& reporter) {
  if constexpr (requires { Reporter::kHasPlainWay; }) return reporter.IsPlain();
  return true;
}

template <class Plan, int K>
struct StreamingLayout {
  Plan plan;
  IndexMap<K> rows;
  IndexMap<1> along;
  void* partials;  // null unless the plan splits rows
};

// LayoutArgument is a Dynamic or a Static StreamingLayout.
template <class State, class Reporter, class LayoutArgument>
struct Results {
  // Into scratch memory for MergeKernel, or else to the reporter.
  WAVEKIT_DEVICE void Put(long_index_t split, long_index_t row, const State& state) const {
    if (layout->partials != nullptr) {
      static_cast<State*>(layout->partials)[split * extent.rows + row] = state;
    } else {
      reporter(row, layout->rows(row), state);
    }
  }

  // For a reporter that is_plain, and a row whose number is its address in the outputs.
  WAVEKIT_DEVICE void PutPlainly(long_index_t row, const State& state) const {
    decltype(layout->rows(row)) addresses{};
    WAVEKIT_UNROLL
    for (long_index_t& address : addresses) address = row;
    if constexpr (requires { Reporter::kHasPlainWay; }) {
      reporter.template Store<true>(addresses, state);
    } else {
      reporter(row, addresses, state);
    }
  }

  WAVEKIT_DEVICE long_index_t AddressOf(long_index_t row) const { return layout->rows(row)[0]; }

  // Blocks, or groups of lanes, take all the `tiles` of one split and then those of the next.
  WAVEKIT_DEVICE FastDivisor::Division SplitAndTile(long_index_t number,
                                                    const FastDivisor& tiles) const {
    if (layout->partials == nullptr) return {0, number};
    return tiles.DivideWithRemainder(number);
  }

  Reporter reporter;
  RowExtent<1> extent;
  LayoutArgument layout;
};

// A Reporter as MergeKernel takes it.
template <class Reporter, int K>
struct LocatingReporter : Reporter {
  WAVEKIT_DEVICE Offsets<K> Locate(long_index_t row) const { return rows(row); }

  IndexMap<K> rows;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
