// The canonical form of an element-wise operation, and its division into items of work.
#pragma once

#include <cstdint>

#include "wavekit/core/math.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Tensor 0 is the sink, and the sources follow it.
template <int K>
struct MapProblem {
  // Walks a dimension from its other end if the sink's addresses fall along it.
  constexpr void Append(Dimension<K> dimension) {
    const bool falls = dimension.strides[0] < 0;
    for (int tensor = 0; falls && tensor < K; ++tensor) {
      origins[tensor] += (dimension.length - 1) * dimension.strides[tensor];
      dimension.strides[tensor] = -dimension.strides[tensor];
    }
    dimensions.Append(dimension);
  }

  // Puts the dimensions in the order of the sink's memory, and merges them.
  constexpr void Simplify() {
    dimensions.SortBy(0);
    dimensions.Merge();
  }

  // With `row` removed from the dimensions: whether a tensor's rows are contiguous and each starts
  // a vector. `base` is its Origin().
  constexpr bool StartsVectors(const Dimension<K>& row, int tensor, long_index_t base,
                               int width) const {
    return row.strides[tensor] == 1 && (base + origins[tensor]) % width == 0 &&
           dimensions.StridesDivideBy(tensor, width);
  }

  Dimensions<K> dimensions;
  Offsets<K> origins = {};  // the addresses at index 0
};

// The layouts have the same rank. A source is repeated along its axes of length 1.
template <int K>
constexpr MapProblem<K> make_map_problem(const Layout* const (&layouts)[K]) {
  MapProblem<K> problem;
  if (layouts[0]->ElementCount() == 0) {
    problem.Append({0});
    return problem;
  }
  for (int axis = 0; axis < layouts[0]->rank; ++axis) {
    Dimension<K> dimension{layouts[0]->lengths[axis]};
    for (int tensor = 0; tensor < K; ++tensor) {
      const Layout& layout = *layouts[tensor];
      dimension.strides[tensor] = layout.lengths[axis] == 1 ? 0 : layout.strides[axis];
    }
    problem.Append(dimension);
  }
  problem.Simplify();
  return problem;
}

// What all the rows of a launch have in common.
template <int K>
struct RowSteps {
  Offsets<K> steps;  // from one element of a row to the next
  // The sink's step is 1, the others are 1 or 0, and each row with a step of 1 starts a vector.
  bool aligned;
};

// A row has a slot for each of the sink's whole vectors, then one for each element left over.
constexpr long_index_t count_slots(long_index_t length, int width, bool sink_is_contiguous,
                                   bool sink_is_aligned) {
  if (!sink_is_contiguous) return length;
  return math::min(length, length / width + length % width + (sink_is_aligned ? 0 : width - 1));
}

template <int K>
struct RowSlot {
  Offsets<K> starts;
  long_index_t length;
  long_index_t slot;
};

// Numbers the slots of all the rows of a MapProblem, which must not be empty.
// Starts maps a row to its addresses.
template <int K, class Starts = IndexMap<K>>
class MapRows {
 public:
  // `bases` holds each tensor's Origin(), and a vector has `width` elements.
  MapRows(MapProblem<K> problem, const Offsets<K>& bases, int width) : origins_(problem.origins) {
    const Dimension<K> row = problem.dimensions.RemoveInnermost();
    const auto is_aligned = [&](int tensor) {
      return problem.StartsVectors(row, tensor, bases[tensor], width);
    };
    steps_ = {row.strides, is_aligned(0)};
    for (int tensor = 1; tensor < K; ++tensor) {
      steps_.aligned = steps_.aligned && (row.strides[tensor] == 0 || is_aligned(tensor));
    }
    length_ = row.length;
    slots_ = FastDivisor{count_slots(length_, width, row.strides[0] == 1, is_aligned(0))};
    item_count_ = problem.dimensions.Count() * slots_.Divisor();
    if constexpr (!std::is_empty_v<Starts>) starts_ = Starts{problem.dimensions};
  }

  WAVEKIT_HOST_DEVICE const RowSteps<K>& Steps() const { return steps_; }
  WAVEKIT_HOST_DEVICE long_index_t ItemCount() const { return item_count_; }

  WAVEKIT_DEVICE RowSlot<K> Locate(long_index_t item) const {
    const long_index_t row = slots_.Divide(item);
    RowSlot<K> place{starts_(row), length_, item - row * slots_.Divisor()};
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < K; ++tensor) place.starts[tensor] += origins_[tensor];
    return place;
  }

 private:
  Offsets<K> origins_;
  RowSteps<K> steps_{};
  long_index_t length_ = 0;
  long_index_t item_count_ = 0;
  FastDivisor slots_;
  Starts starts_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
