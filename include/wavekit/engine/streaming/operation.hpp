// What the kernels that stream through a row ask of an operation, beyond its state and Merge.
#pragma once

#include <type_traits>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/engine/row_operation.hpp"
#include "wavekit/numeric/vector.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Those kernels never write an element, so they needn't keep any. A thread folds vectors of one row
// into an accumulator, in the order of their positions, and closes that into a State. The
// accumulator may be of another type, which is cheaper to update.
template <class Op>
concept StreamingOperation = RowOperation<Op> && requires {
  // What the source's elements are converted to. `Input Neutral()` pads a vector, and changes no
  // result.
  typename Op::Input;
  // `Start<N>()` is the accumulator of no elements, for vectors of N.
  // `Fold(accumulator, values, offset)` adds a vector, whose element i is at position
  // `first + offset + i * spacing`.
  // `State Close(accumulator, first, spacing)` gives the state.
};

// An operation may ask for rows under some length to be folded an element at a time.
template <class Op>
inline constexpr int kFoldsSinglyUnder = 0;

template <class Op>
  requires(Op::kFoldsSinglyUnder > 0)
inline constexpr int kFoldsSinglyUnder<Op> = Op::kFoldsSinglyUnder;

}  // namespace wavekit::inline WAVEKIT_ABI::detail
