// Chooses how much of each axis a tile takes, so that its runs are long in both tensors.
#pragma once

#include <cstdint>

#include "wavekit/engine/memory_units.hpp"
#include "wavekit/ops/copy/problem.hpp"
#include "wavekit/ops/copy/shared_tile.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The fewest steps of this size that make whole sectors.
constexpr int steps_per_sector(long_index_t step_bytes) {
  const auto bits = static_cast<int>(step_bytes % kSectorBytes) | kSectorBytes;
  return kSectorBytes / (bits & -bits);
}

// Cuts a length into nearly equal parts of at most `most`: multiples of `unit`, if that fits.
constexpr int even_part(long_index_t length, int most, int unit) {
  if (most < unit) unit = 1;
  // The usual case needs no division.
  if (math::is_power_of_two(most) && math::is_power_of_two(unit) && (length & (most - 1)) == 0) {
    return most;
  }
  const long_index_t parts = math::integer_divide_ceil(length, most / unit * unit);
  const long_index_t part = math::integer_divide_ceil(length, parts);
  return static_cast<int>(math::min(math::integer_least_multiple(part, unit), length));
}

class TileShape {
 public:
  // Doubles the shorter of the two runs until the tile has about `most_elements`.
  constexpr TileShape(const Dimensions<2>& dimensions, const CopyEnds& ends, int most_elements,
                      int sink_run_percent)
      : dimensions_(dimensions),
        orders_{{OrderIn(dimensions, kSink), OrderIn(dimensions, kSource)}},
        element_bytes_{{ends.sink_bytes, ends.staged_bytes}} {
    for (int& extent : extents_) extent = 1;
    Array<bool, 2> grows{{true, true}};
    while (grows[kSink] || grows[kSource]) {
      const Array<RunEnd, 2> run_ends{{EndOfRun(kSink), EndOfRun(kSource)}};
      const bool sink_is_shorter =
          run_ends[kSink].bytes * 100 <= run_ends[kSource].bytes * sink_run_percent;
      const int side = grows[kSink] && (sink_is_shorter || !grows[kSource]) ? kSink : kSource;
      const RunEnd& other = run_ends[1 - side];
      const int axis = run_ends[side].axis;
      const int unit = math::max(run_ends[side].unit, other.axis == axis ? other.unit : 1);
      grows[side] = axis >= 0 && Grow(axis, unit, most_elements);
    }
  }

  constexpr int Rank() const { return dimensions_.Rank(); }
  constexpr int Volume() const { return volume_; }
  constexpr int Extent(int axis) const { return extents_[axis]; }
  constexpr long_index_t Length(int axis) const { return dimensions_[axis].length; }
  constexpr long_index_t Stride(int axis, int side) const {
    return dimensions_[axis].strides[side];
  }

  constexpr long_index_t TileCount(int axis) const {
    return math::integer_divide_ceil(Length(axis), extents_[axis]);
  }

  constexpr int LastExtent(int axis) const {
    return static_cast<int>(Length(axis) - (TileCount(axis) - 1) * extents_[axis]);
  }

  constexpr long_index_t TileStep(int axis, int side) const {
    return TileCount(axis) > 1 ? Stride(axis, side) * extents_[axis] : 0;
  }

  // The bitwise or of the steps from tile to tile, which shows the alignment that they all keep.
  constexpr long_index_t TileSteps(int side) const {
    long_index_t bits = 0;
    for (int axis = 0; axis < Rank(); ++axis) bits |= TileStep(axis, side);
    return bits;
  }

  // Has the tile read some steps of the next one as well, on one axis.
  constexpr void ReadMore(int axis, int steps) {
    overrun_axis_ = axis;
    overrun_ = steps;
  }

  constexpr int ReadExtent(int axis) const {
    return extents_[axis] + (axis == overrun_axis_ ? overrun_ : 0);
  }

  // A bit for each axis whose last tile is short. Only the two that end the runs can be.
  constexpr std::uint32_t Mark(int axis) const {
    if (LastExtent(axis) == ReadExtent(axis)) return 0;
    return axis == FirstCut(kSink) ? 1 : 2;
  }

  // The innermost axis that the tile doesn't hold whole, or -1.
  constexpr int FirstCut(int side) const { return EndOfRun(side).axis; }

  constexpr const AxisOrder& Order(int side) const { return orders_[side]; }

 private:
  struct RunEnd {
    int axis;  // the first that the tile doesn't hold whole, or -1
    int unit;  // extents of that axis that are multiples of this keep the run in whole sectors
    long_index_t bytes;
  };

  static constexpr AxisOrder OrderIn(const Dimensions<2>& dimensions, int side) {
    return {dimensions.Rank(), [&](int axis) { return dimensions[axis].strides[side]; }};
  }

  constexpr RunEnd EndOfRun(int side) const {
    long_index_t bytes = element_bytes_[side];
    for (const int axis : orders_[side]) {
      if (extents_[axis] < Length(axis)) {
        return {axis, steps_per_sector(bytes), bytes * extents_[axis]};
      }
      bytes *= extents_[axis];
    }
    return {-1, 1, bytes};
  }

  constexpr bool Grow(int axis, int unit, int most_elements) {
    const int others = volume_ / extents_[axis];
    const int most = most_elements / others;
    long_index_t extent = Length(axis);
    if (extent > math::min(3 * extents_[axis], most)) {
      extent = even_part(extent, math::min(2 * extents_[axis], most), unit);
    }
    if (extent <= extents_[axis]) return false;
    extents_[axis] = static_cast<int>(extent);
    volume_ = others * extents_[axis];
    return true;
  }

  const Dimensions<2>& dimensions_;
  Array<AxisOrder, 2> orders_;
  Array<int, 2> element_bytes_;
  Array<int, kMaxDimensions> extents_ = {};
  int volume_ = 1;
  int overrun_axis_ = -1;
  int overrun_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
