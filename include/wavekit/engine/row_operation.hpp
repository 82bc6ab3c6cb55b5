// What the engine asks of an operation on rows. docs/row_operations.md is the guide.
#pragma once

#include <type_traits>

#include "wavekit/collective/reduce.hpp"
#include "wavekit/core/array.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

// Functions and not concepts, since HIP evaluates a concept as host code.
template <class Op>
WAVEKIT_HOST_DEVICE constexpr bool has_empty() {
  return requires(const Op& op, Op::State& state) { state = op.Empty(); };
}

template <class Op>
WAVEKIT_HOST_DEVICE constexpr bool has_merge() {
  using State = Op::State;
  // One that takes its first state by value would compile, and have no effect.
  return requires(const Op& op, State& state, const State& other) { op.Merge(state, other); } &&
         !requires(const Op& op, const State& other) { op.Merge(other, other); };
}

}  // namespace detail

// The limit keeps a wave's states within the shared memory of any device.
inline constexpr int kMaxRowStateBytes = 512;

// What is known of a part of a row. Threads exchange it as bytes.
template <class Op>
concept HasRowState = std::is_trivially_copyable_v<typename Op::State> &&
                      std::is_default_constructible_v<typename Op::State> &&
                      sizeof(typename Op::State) <= kMaxRowStateBytes;

// `State Empty() const` is the state of no elements.
template <class Op>
concept HasEmpty = detail::has_empty<Op>();

// `void Merge(State& state, State other) const` adds another part of the row. Parts are
// interleaved, so it must be associative and commutative, up to rounding.
template <class Op>
concept HasMerge = detail::has_merge<Op>();

// The members that take elements depend on the call's tensors: row_calls.hpp checks those.
template <class Op>
concept RowOperation =
    std::is_trivially_copyable_v<Op> && HasRowState<Op> && HasEmpty<Op> && HasMerge<Op>;

namespace detail {

// An operation's Merge as an operator for the collectives. Lanes merge in a fixed order, so that
// they all get the same bits, unless the operation says with kIsCommutative that any order does.
template <class Op>
WAVEKIT_DEVICE auto merge_operator(const Op& op) {
  const auto merge = [&op](Op::State& state, Op::State other) { op.Merge(state, other); };
  if constexpr (requires { requires Op::kIsCommutative; }) {
    return Commutative{merge};
  } else {
    return merge;
  }
}

// Merges the states of some lanes, where `reduce(value, operator)` combines any value across them.
// An operation's MergeLanes can do that field by field, if whole merges are expensive.
template <class Op, class Reduce>
WAVEKIT_DEVICE void merge_lanes(const Op& op, typename Op::State& state, const Reduce& reduce) {
  if constexpr (requires { op.MergeLanes(state, reduce); }) {
    op.MergeLanes(state, reduce);
  } else {
    state = reduce(state, merge_operator(op));
  }
}

template <int Rows, class Op>
WAVEKIT_DEVICE Array<typename Op::State, Rows> empty_states(const Op& op) {
  Array<typename Op::State, Rows> states{};
  WAVEKIT_UNROLL
  for (auto& state : states) state = op.Empty();
  return states;
}

// The library's own operations have two more hooks.
//
// One element of a row may be its target, like the label's logit in cross-entropy. Reading and
// writing that one again is far cheaper than testing every position. `Target(row inputs...)` is its
// position, `AddTarget(state, x)` gets its first input, and `MapTarget(constants)` is its output.
// The operation has one axis, and one output that doesn't blend.
template <class Op>
inline constexpr bool kHasTarget = requires { requires Op::kHasTarget; };

// Extreme options may cost instructions. Then `op.Usual()` is a form without them, and
// `op.IsExtreme()` says that a call needs them. Only the kernels that load single elements, which
// take any layout, have the full form.
template <class Op>
auto usual_form(const Op& op) {
  if constexpr (requires { op.Usual(); }) {
    return op.Usual();
  } else {
    return op;
  }
}

template <class Op>
bool is_extreme([[maybe_unused]] const Op& op) {
  if constexpr (requires { op.IsExtreme(); }) return op.IsExtreme();
  return false;
}

}  // namespace detail

}  // namespace wavekit::inline WAVEKIT_ABI
