// A tensor's shape in memory, and the index arithmetic that references are written with.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <utility>
#include <vector>

namespace wavekit_test {

using Extents = std::vector<std::int64_t>;

inline std::int64_t product(const Extents& lengths) {
  std::int64_t count = 1;
  for (const std::int64_t length : lengths) count *= length;
  return count;
}

inline Extents packed_strides(const Extents& lengths) {
  Extents strides(lengths.size(), 1);
  for (std::size_t axis = lengths.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * std::max<std::int64_t>(lengths[axis - 1], 1);
  }
  return strides;
}

// The index of the element at a row-major position.
inline Extents index_at(std::int64_t position, const Extents& lengths) {
  Extents index(lengths.size());
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    index[axis] = position % lengths[axis];
    position /= lengths[axis];
  }
  return index;
}

// The offsets of all elements, in row-major order.
inline Extents offsets_of(const Extents& lengths, const Extents& strides) {
  Extents offsets{0};
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    Extents longer;
    longer.reserve(offsets.size() * lengths[axis]);
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < lengths[axis]; ++i) longer.push_back(offset + i * strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

// Element j of row i of an operation along some axes is at row-major position starts[i] + steps[j].
struct Rows {
  Rows(const Extents& lengths, const std::vector<int>& axes) {
    Extents across = lengths;
    Extents along(lengths.size(), 1);
    for (const int axis : axes) {
      const std::size_t index = axis < 0 ? axis + lengths.size() : axis;
      std::swap(across[index], along[index]);
    }
    starts = offsets_of(across, packed_strides(lengths));
    steps = offsets_of(along, packed_strides(lengths));
  }

  Extents starts;
  Extents steps;
};

struct Placement {
  Extents lengths;
  Extents strides = {};  // packed if empty
  int misalignment = 0;  // elements between a 256-byte boundary and the lowest address
};

inline std::ostream& operator<<(std::ostream& out, const Placement& placement) {
  out << "lengths";
  for (const std::int64_t length : placement.lengths) out << ' ' << length;
  out << ", strides";
  for (const std::int64_t stride : placement.strides) out << ' ' << stride;
  return out << ", misalignment " << placement.misalignment;
}

}  // namespace wavekit_test
