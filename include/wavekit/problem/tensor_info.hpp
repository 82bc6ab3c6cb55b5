// What host code knows of an argument once its types are set aside, and the checks on it alone.
#pragma once

#include <cstdint>

#include "wavekit/core/error.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TensorInfo {
  const char* name;
  std::uintptr_t address;  // of the element at offset 0
  int element_bytes;
  Layout layout;  // the lengths, and the strides by which kernels address its source or sink
  Layout memory;  // covers the elements in memory
  // False for a descriptor that isn't plain strides: `memory` is then what lies underneath it.
  bool strided = true;
  bool maps_one_to_one = true;
  std::uint64_t map_digest = 0;  // of such a descriptor
};

// Leaves room for the sums and differences of two tensors' sizes.
inline constexpr long_index_t kMaxTensorBytes = long_index_t{1} << 60;

inline void check_sizes(const char* operation, const char* name, const Layout& layout,
                        int element_bytes) {
  const long_index_t limit = kMaxTensorBytes / element_bytes;
  __int128_t count = 1;
  __int128_t span = 0;
  for (int axis = 0; axis < layout.rank; ++axis) {
    const __int128_t length = layout.lengths[axis];
    if (length < 0) fail(operation, name, " has a negative length: ", shape_text(layout));
    if (length == 0) continue;
    const __int128_t stride = layout.strides[axis];
    count *= length;
    span += (length - 1) * (stride < 0 ? -stride : stride);
    if (count > limit || span > limit) {
      fail(operation, "the size of ", name, " overflows: lengths ", shape_text(layout),
           ", strides ", list_text(layout.strides, layout.rank));
    }
  }
}

inline void check_tensor(const char* operation, const TensorInfo& tensor, int alignment) {
  check_sizes(operation, tensor.name, tensor.memory, tensor.element_bytes);
  if (!tensor.strided) check_sizes(operation, tensor.name, tensor.layout, tensor.element_bytes);
  if (tensor.layout.ElementCount() == 0 || tensor.memory.ElementCount() == 0) return;
  if (tensor.address == 0) {
    fail(operation, tensor.name, " is a null pointer, but has lengths ", shape_text(tensor.layout));
  }
  if (tensor.address % alignment != 0) {
    fail(operation, tensor.name, " is not aligned to its ", alignment,
         "-byte elements: its address is ", tensor.address % alignment, " past a multiple of ",
         alignment);
  }
}

constexpr bool same_shape(const Layout& a, const Layout& b) {
  bool same = a.rank == b.rank;
  for (int axis = 0; same && axis < a.rank; ++axis) same = a.lengths[axis] == b.lengths[axis];
  return same;
}

inline void require_same_shape(const char* operation, const TensorInfo& tensor,
                               const TensorInfo& model) {
  if (same_shape(tensor.layout, model.layout)) return;
  fail(operation, tensor.name, " has lengths ", shape_text(tensor.layout), ", but ", model.name,
       " has ", shape_text(model.layout));
}

// For an output of positions from 0 to `length` - 1.
inline bool holds_positions(const TensorInfo& indices, long_index_t length) {
  return indices.element_bytes >= 8 || length - 1 <= INT32_MAX;
}

inline void require_index_range(const char* operation, const TensorInfo& indices,
                                long_index_t length) {
  if (holds_positions(indices, length)) return;
  fail(operation, indices.name, " is int32_t, too narrow for positions up to ", length - 1,
       ": use int64_t");
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
