// A contiguous row at any alignment, as aligned vectors between a short head and tail.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A thread takes at most this many elements of a row's head and tail, if the row has N lanes or
// more.
inline constexpr int kEdgeItems = 2;

// `count` positions in a row that are `step` apart.
struct LanePositions {
  int first;
  int step;
  int count;
};

// The head is the elements before the first aligned vector of N, and the tail those after the last.
// Together they are the edges: at most 2 * (N - 1) elements, which are numbered from 0.
template <int N, class Index>
struct RowSplit {
  // For the row of `length` elements at `address` of a source or sink.
  template <class Access>
  WAVEKIT_HOST_DEVICE RowSplit(const Access& access, long_index_t address, Index length)
      : head(static_cast<int>(math::min(
            static_cast<Index>((N - detail::misalignment<N>(access, address)) % N), length))),
        edge_count(head + static_cast<int>(static_cast<unsigned>(length - head) % N)),
        vector_count(
            static_cast<Index>(static_cast<std::make_unsigned_t<Index>>(length - head) / N)) {}

  WAVEKIT_HOST_DEVICE Index VectorPosition(Index vector) const { return head + vector * N; }

  WAVEKIT_HOST_DEVICE Index EdgePosition(int edge) const {
    return edge < head ? edge : edge + vector_count * N;
  }

  // A lane's edges, if `lanes` take turns.
  WAVEKIT_HOST_DEVICE LanePositions EdgesOf(int lane, int lanes) const {
    const int first = EdgePosition(lane);
    return {first, EdgePosition(lane + lanes) - first,
            (lane < edge_count ? 1 : 0) + (lane + lanes < edge_count ? 1 : 0)};
  }

  int head;
  int edge_count;
  Index vector_count;
};

}  // namespace wavekit::inline WAVEKIT_ABI
