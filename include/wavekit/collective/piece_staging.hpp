// Moves evenly spaced pieces of a tensor into shared memory as aligned vectors, at any alignment.
//
// The pieces lie `pitch` elements apart there. Since the pitch and the stride are equal modulo the
// vector width, a vector that is aligned in the tensor is aligned in shared memory too.
#pragma once

#include "wavekit/collective/staging.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The addresses of a source from `begin` up to, but not including, `end`.
struct AddressRange {
  // Whether it holds the vectors of S that cover `length` elements, wherever those start.
  template <Source S>
  WAVEKIT_DEVICE bool HoldsVectors(long_index_t address, int length) const {
    return address >= begin + kVectorWidth<S> && address + length <= end - kVectorWidth<S>;
  }

  long_index_t begin;
  long_index_t end;
};

struct PieceLayout {
  constexpr PieceLayout() = default;

  // For pieces of up to `length` elements, and vectors of `width`.
  constexpr PieceLayout(int length, long_index_t piece_stride, int width, int workers)
      : stride(piece_stride), pitch(length + width - 1), worker_bits(math::log2_floor(workers)) {
    pitch += static_cast<int>(((stride - pitch) % width + width) % width);
  }

  long_index_t stride = 0;
  int pitch = 0;
  int worker_bits = 0;  // 2^worker_bits threads share a piece, and divide the block
};

// Element i of piece p goes to staged[p * pitch + i], and the rest is as for stage_in. Vectors may
// cover neighbours within `span`. The whole block calls it together.
template <Source S>
WAVEKIT_DEVICE void stage_pieces(const S& source, const AddressRange& span,
                                 const PieceLayout& layout, long_index_t address, int pieces,
                                 int length, typename S::value_type* staged) {
  const int count = 1 << layout.worker_bits;
  const Workers workers{get_thread_local_1d_id() & (count - 1), count};
  WAVEKIT_NO_UNROLL
  for (int piece = get_thread_local_1d_id() >> layout.worker_bits; piece < pieces;
       piece += get_block_size() >> layout.worker_bits) {
    const long_index_t start = address + piece * layout.stride;
    auto* const to = staged + piece * layout.pitch;
    // Whole vectors spare the wait for single elements at the ends.
    const bool whole = span.HoldsVectors<S>(start, length);
    const RowSplit<kVectorWidth<S>, int> split{source, start, length};
    stage_vectors(source, start, whole ? -staging_offset(source, start) : split.head,
                  whole ? length : split.VectorPosition(split.vector_count), to, workers);
    if (!whole) stage_edges(source, start, length, to, workers);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
