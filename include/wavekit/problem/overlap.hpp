// Refuses outputs that may share memory. The tests are exact for plain strides, except that
// they refuse a layout that is too tangled to settle quickly.
#pragma once

#include <cstdint>

#include "wavekit/descriptor/lengths.hpp"
#include "wavekit/problem/offset_search.hpp"
#include "wavekit/problem/tensor_info.hpp"
#include "wavekit/tensor/dimensions.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct ByteRange {
  long_index_t begin;
  long_index_t size;
};

// The bytes that a tensor spans. A period other than 0 leaves out the axes that step by multiples
// of it, so that the range covers the tensor's addresses modulo the period.
inline ByteRange byte_range(const TensorInfo& tensor, long_index_t period = 0) {
  ByteRange range{static_cast<long_index_t>(tensor.address), tensor.element_bytes};
  for (int axis = 0; axis < tensor.memory.rank; ++axis) {
    if (tensor.memory.lengths[axis] == 1) continue;
    const long_index_t stride = tensor.memory.strides[axis] * tensor.element_bytes;
    if (period != 0 && stride % period == 0) continue;
    const long_index_t reach = (tensor.memory.lengths[axis] - 1) * stride;
    if (reach < 0) range.begin += reach;
    range.size += magnitude(reach);
  }
  return range;
}

inline bool are_disjoint(const TensorInfo& a, const TensorInfo& b) {
  if (a.memory.ElementCount() == 0 || b.memory.ElementCount() == 0) return true;
  const ByteRange first = byte_range(a);
  const ByteRange second = byte_range(b);
  if (first.begin + first.size <= second.begin || second.begin + second.size <= first.begin)
    return true;
  // For an offset in `a` less one in `b`, in bytes.
  OffsetSearch search;
  for (int axis = 0; axis < a.memory.rank; ++axis) {
    if (a.memory.lengths[axis] == 1) continue;
    search.AddTerm(a.memory.strides[axis] * a.element_bytes, 0, a.memory.lengths[axis] - 1);
  }
  for (int axis = 0; axis < b.memory.rank; ++axis) {
    if (b.memory.lengths[axis] == 1) continue;
    search.AddTerm(b.memory.strides[axis] * b.element_bytes, 1 - b.memory.lengths[axis], 0);
  }
  const auto distance = static_cast<long_index_t>(b.address - a.address);
  return !search.MayReach(distance - a.element_bytes + 1, distance + b.element_bytes - 1);
}

// Two indices with one offset differ first on some axis, and by anything on the later ones.
inline bool may_repeat_an_offset(const Layout& layout) {
  if (strides_nest(layout.rank, layout.lengths, layout.strides)) return false;
  for (int first = 0; first < layout.rank; ++first) {
    if (layout.lengths[first] <= 1) continue;
    OffsetSearch search;
    for (int axis = first; axis < layout.rank; ++axis) {
      const long_index_t last = layout.lengths[axis] - 1;
      if (last > 0) search.AddTerm(layout.strides[axis], axis == first ? 1 : -last, last);
    }
    if (search.MayReach(0, 0)) return true;
  }
  return false;
}

// True if each index is the same bytes in both.
inline bool are_same_elements(const TensorInfo& a, const TensorInfo& b) {
  bool same = a.strided == b.strided && a.map_digest == b.map_digest && a.address == b.address &&
              a.element_bytes == b.element_bytes && same_shape(a.memory, b.memory);
  for (int axis = 0; same && axis < a.memory.rank; ++axis) {
    same = a.memory.lengths[axis] == 1 || a.memory.strides[axis] == b.memory.strides[axis];
  }
  return same;
}

inline void require_no_self_overlap(const char* operation, const TensorInfo& output) {
  if (output.layout.ElementCount() == 0) return;
  if (!output.maps_one_to_one) {
    fail(operation, output.name, " may overlap itself: its descriptor can repeat an element");
  }
  if (may_repeat_an_offset(output.memory)) {
    fail(operation, output.name, " may overlap itself: lengths ", shape_text(output.memory),
         ", strides ", list_text(output.memory.strides, output.memory.rank));
  }
}

inline void require_disjoint(const char* operation, const TensorInfo& output,
                             const TensorInfo& other) {
  if (are_disjoint(output, other)) return;
  fail(operation, output.name, " may overlap ", other.name, ": their first elements are ",
       magnitude(static_cast<long_index_t>(output.address - other.address)),
       " bytes apart, and they span ", byte_range(output).size, " and ", byte_range(other).size);
}

inline void require_disjoint_or_in_place(const char* operation, const TensorInfo& output,
                                         const TensorInfo& input) {
  if (!are_same_elements(output, input)) require_disjoint(operation, output, input);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
