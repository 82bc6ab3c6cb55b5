// Names parts of a packed tensor, so that a check fetches only what it looks at.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "harness/case.hpp"

namespace bench {

inline std::int64_t volume(const Shape& lengths) {
  std::int64_t product = 1;
  for (const std::int64_t length : lengths) {
    if (length < 0 || __builtin_mul_overflow(product, length, &product)) {
      throw std::invalid_argument("a length is negative, or the shape is too large");
    }
  }
  return product;
}

inline Shape packed_strides(const Shape& lengths) {
  Shape strides(lengths.size(), 1);
  for (std::size_t i = lengths.size(); i > 1; --i) strides[i - 2] = strides[i - 1] * lengths[i - 1];
  return strides;
}

// `lengths` with another length on each of `axes`.
inline Shape with_length(Shape lengths, const std::vector<int>& axes, std::int64_t length) {
  for (const int axis : axes) lengths.at(axis) = length;
  return lengths;
}

// The elements at offset + dot(index, strides), in row-major order of the index.
struct Slice {
  std::int64_t offset = 0;
  Shape lengths;
  Shape strides;
};

// A row runs over `axes`; rows are numbered in row-major order of the other axes.
inline Slice row_of(const Shape& lengths, const std::vector<int>& axes, std::int64_t row) {
  Slice slice{.offset = 0, .lengths = lengths, .strides = packed_strides(lengths)};
  for (int axis = static_cast<int>(lengths.size()) - 1; axis >= 0; --axis) {
    if (std::ranges::find(axes, axis) != axes.end()) continue;
    slice.offset += row % lengths[axis] * slice.strides[axis];
    row /= lengths[axis];
    slice.lengths[axis] = 1;
  }
  return slice;
}

}  // namespace bench
