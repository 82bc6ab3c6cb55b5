// Which thread of a block works on which row, and on which part of it.
#pragma once

#include "wavekit/collective/group_reduce.hpp"
#include "wavekit/core/fast_divisor.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Divides a block into groups, each of `lanes` threads that share a row. Consecutive threads are
// `adjacent` lanes of one group, and then those of the next. With 4 groups of 2 lanes:
//
//   thread                                      0    1    2    3    4    5    6    7
//   group.lane, for contiguous rows            0.0  0.1  1.0  1.1  2.0  2.1  3.0  3.1   adjacent =
//   2 group.lane, for rows that lie side by side 0.0  1.0  2.0  3.0  0.1  1.1  2.1  3.1   adjacent
//   = 1
//
// Either way, neighbouring threads access neighbouring memory.
class ThreadMap {
 public:
  struct Coordinate {
    int group;
    int lane;  // out of range for a thread past Size()
  };

  constexpr ThreadMap() = default;
  // `adjacent` divides `lanes`.
  WAVEKIT_HOST_DEVICE constexpr ThreadMap(int groups, int lanes, int adjacent = 1)
      : groups_(groups), adjacent_(adjacent), lanes_(lanes) {}

  WAVEKIT_HOST_DEVICE constexpr int Groups() const { return groups_.Divisor(); }
  WAVEKIT_HOST_DEVICE constexpr int Lanes() const { return lanes_; }
  WAVEKIT_HOST_DEVICE constexpr int Adjacent() const { return adjacent_.Divisor(); }
  WAVEKIT_HOST_DEVICE constexpr int Size() const { return Groups() * lanes_; }

  WAVEKIT_HOST_DEVICE constexpr Coordinate CoordinateOf(int thread) const {
    const int run = adjacent_.Divide(thread);
    const int repeat = groups_.Divide(run);
    return {run - repeat * Groups(), thread + (repeat - run) * Adjacent()};
  }

  // With one division less, where all of a group's lanes are adjacent. A thread past Size() then
  // has a group that is out of range.
  WAVEKIT_HOST_DEVICE constexpr Coordinate AdjacentCoordinateOf(int thread) const {
    const auto [group, lane] = adjacent_.DivideWithRemainder(thread);
    return {group, lane};
  }

  // How many items a lane has if the lanes take turns, where all of them are adjacent.
  WAVEKIT_HOST_DEVICE constexpr int AdjacentItemCount(int lane, int items) const {
    return adjacent_.Divide(items - lane + lanes_ - 1);
  }

  // As group_reduce, for a map of the whole block in which one lane or all are adjacent.
  template <class T, class Op>
  WAVEKIT_DEVICE T Reduce(T value, const Op& op, int lane, T* scratch) const {
    return detail::reduce_in_groups(
        value, op, {lanes_, Adjacent() == lanes_ ? 1 : Groups()}, lane,
        [scratch](int thread, const T& partial) { scratch[thread] = partial; },
        [scratch](int thread) { return scratch[thread]; });
  }

 private:
  FastDivisor32 groups_;
  FastDivisor32 adjacent_;
  int lanes_ = 1;
};

}  // namespace wavekit::inline WAVEKIT_ABI
