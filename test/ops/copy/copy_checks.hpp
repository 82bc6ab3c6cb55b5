// Runs copies of plain words under each kind of tuning, and compares them with index arithmetic.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"

namespace wavekit_test {

inline constexpr int kWordSizes[] = {1, 2, 4, 8};

// These return false if the test has failed.
bool check_transpose(wk::Context& ctx, int element_bytes, const Placement& x,
                     const std::vector<int>& perm, const Extents& y_strides = {},
                     int y_misalignment = 0);
// Both a split and a concat.
bool check_pieces(wk::Context& ctx, int element_bytes, const Placement& whole,
                  const std::vector<Placement>& pieces, int axis);

inline Extents permuted(const Extents& values, const std::vector<int>& perm) {
  Extents result;
  for (const int axis : perm) result.push_back(values[axis]);
  return result;
}

template <class T>
std::vector<T> gathered(const std::vector<T>& values, const Extents& positions,
                        std::int64_t shift) {
  std::vector<T> result;
  result.reserve(positions.size());
  for (const std::int64_t position : positions) result.push_back(values[position + shift]);
  return result;
}

template <class T>
std::vector<T> transposed(const std::vector<T>& values, const Extents& lengths,
                          const std::vector<int>& perm) {
  return gathered(values,
                  offsets_of(permuted(lengths, perm), permuted(packed_strides(lengths), perm)), 0);
}

// The elements of the piece that starts at `begin` on the axis.
template <class T>
std::vector<T> piece_of(const std::vector<T>& values, const Extents& lengths,
                        const Extents& piece_lengths, int axis, std::int64_t begin) {
  const Extents strides = packed_strides(lengths);
  return gathered(values, offsets_of(piece_lengths, strides), begin * strides[axis]);
}

// Packed pieces with these lengths on the axis.
inline std::vector<Placement> cut(const Extents& lengths, int axis, const Extents& sizes,
                                  int misalignment = 0) {
  std::vector<Placement> pieces;
  for (const std::int64_t size : sizes) {
    pieces.push_back({lengths, {}, misalignment});
    pieces.back().lengths[axis] = size;
  }
  return pieces;
}

}  // namespace wavekit_test
