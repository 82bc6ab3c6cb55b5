// A contiguous row at any alignment, as aligned vectors between two short edges.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The edges have at most 2 * (N - 1) elements, which are numbered together.
template <int N, class Index>
struct RowSplit {
  // For the row of `length` elements at `address` of a source or sink.
  template <class Access>
  WAVEKIT_HOST_DEVICE RowSplit(const Access& access, long_index_t address, Index length)
      : head(static_cast<int>(
            math::min(static_cast<Index>((N - misalignment<N>(access, address)) % N), length))),
        edge_count(head + static_cast<int>(static_cast<unsigned>(length - head) % N)),
        vector_count(
            static_cast<Index>(static_cast<std::make_unsigned_t<Index>>(length - head) / N)) {}

  WAVEKIT_HOST_DEVICE Index VectorPosition(Index vector) const { return head + vector * N; }

  WAVEKIT_HOST_DEVICE Index EdgePosition(int edge) const {
    return edge < head ? edge : edge + vector_count * N;
  }

  int head;
  int edge_count;
  Index vector_count;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
