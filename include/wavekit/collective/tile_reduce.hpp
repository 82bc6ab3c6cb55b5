// A reduction along one axis of a tile.
#pragma once

#include "wavekit/collective/group_reduce.hpp"
#include "wavekit/collective/tile.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// The threads that hold parts of the same lines along an axis.
template <index_t Axis, class Threads>
WAVEKIT_DEVICE constexpr ThreadGroups groups_along() {
  static_assert(0 <= Axis && Axis < Threads::kSize, "The axis is not one of the tile's.");
  return {Threads::At(Axis), packed_strides(Threads{})[Number<Axis>{}]};
}

}  // namespace detail

// Replaces each element with the result of its line along the axis. Threads hold interleaved parts
// of a line, so `op` must be commutative. The whole block calls it together. `scratch` is shared
// memory with a T for each thread, and is free again on return.
template <index_t Axis, class T, class Lengths, class Threads, index_t VectorSize, class Op>
WAVEKIT_DEVICE auto tile_reduce(Tile<T, TileLayout<Lengths, Threads, VectorSize>> tile,
                                const Op& op, T* scratch) {
  using Layout = TileLayout<Lengths, Threads, VectorSize>;
  using Own = Layout::ThreadLengths;
  constexpr ThreadGroups kLines = detail::groups_along<Axis, Threads>();
  constexpr index_t kStep = detail::packed_strides(Own{})[Number<Axis>{}];
  constexpr index_t kCount = Own::At(Axis);
  Layout::RequireThreads("tile_reduce", get_block_size() % Layout::kThreads == 0);
  auto& elements = tile.GetBuffer();
  static_for<0, Layout::kPerThread / kCount>{}([&](index_t line) {
    const index_t first = line / kStep * kStep * kCount + line % kStep;
    const T own = detail::pairwise_sum<kCount>(
        [&](int i) { return detail::as_accumulator(elements[first + i * kStep], op); }, op);
    const T total = group_reduce(own, op, kLines, scratch);
    WAVEKIT_UNROLL
    for (int i = 0; i < kCount; ++i) elements(first + i * kStep) = total;
  });
  return tile;
}

// For a layout in which each line is within one wave, so that shuffles do it all.
template <index_t Axis, class T, class Lengths, class Threads, index_t VectorSize, class Op>
WAVEKIT_DEVICE auto tile_reduce(const Tile<T, TileLayout<Lengths, Threads, VectorSize>>& tile,
                                const Op& op) {
  constexpr ThreadGroups kLines = detail::groups_along<Axis, Threads>();
  static_assert(
      detail::members_by_shuffle(kLines) == kLines.size,
      "Shuffles can't reduce this axis of the tile: pass tile_reduce its scratch memory.");
  return tile_reduce<Axis>(tile, op, static_cast<T*>(nullptr));
}

}  // namespace wavekit::inline WAVEKIT_ABI
