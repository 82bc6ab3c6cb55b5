// Refuses outputs that may share memory. The tests are cheap, and err on the side of refusing.
#pragma once

#include <cstdint>

#include "wavekit/descriptor/lengths.hpp"
#include "wavekit/ops/common/tensor_info.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

constexpr long_index_t magnitude(long_index_t stride) { return stride < 0 ? -stride : stride; }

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

// Slices of one buffer take turns within the stride of one of their axes.
inline bool interleave_by_a_stride_of(const TensorInfo& a, const TensorInfo& b) {
  for (int axis = 0; axis < a.memory.rank; ++axis) {
    if (a.memory.lengths[axis] == 1 || a.memory.strides[axis] == 0) continue;
    const long_index_t period = magnitude(a.memory.strides[axis]) * a.element_bytes;
    const ByteRange first = byte_range(a, period);
    const ByteRange second = byte_range(b, period);
    const long_index_t gap = ((second.begin - first.begin) % period + period) % period;
    if (first.size <= gap && gap + second.size <= period) return true;
  }
  return false;
}

inline bool are_disjoint(const TensorInfo& a, const TensorInfo& b) {
  if (a.memory.ElementCount() == 0 || b.memory.ElementCount() == 0) return true;
  const ByteRange first = byte_range(a);
  const ByteRange second = byte_range(b);
  return first.begin + first.size <= second.begin || second.begin + second.size <= first.begin ||
         interleave_by_a_stride_of(a, b) || interleave_by_a_stride_of(b, a);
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
  if (!strides_nest(output.memory.rank, output.memory.lengths, output.memory.strides)) {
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
