// Moves a grid of equal pieces of a tensor into shared memory as aligned vectors, at any alignment.
//
// Since a side's pitch and stride are equal modulo the vector width, a vector that is aligned in
// the tensor is aligned in shared memory too. Copies are faster if that holds for 128 bytes.
#pragma once

#include "wavekit/collective/optimization_barrier.hpp"
#include "wavekit/collective/shuffle.hpp"
#include "wavekit/collective/staging.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The least pitch of at least `room` that equals a stride modulo `alignment`, a power of two.
constexpr long_index_t pitch_for(long_index_t room, long_index_t stride, int alignment) {
  return room + ((stride - room) & (alignment - 1));
}

// One side of the grid, along which a power of two of groups take turns.
struct PieceSide {
  constexpr PieceSide() = default;
  constexpr PieceSide(long_index_t piece_stride, int piece_pitch, int group_count)
      : stride(piece_stride),
        turn_stride(group_count * stride),
        pitch(piece_pitch),
        turn_pitch(group_count * pitch),
        groups(group_count) {}

  long_index_t stride = 0;  // in the tensor
  long_index_t turn_stride = 0;
  int pitch = 0;  // in shared memory
  int turn_pitch = 0;
  int groups = 1;
};

// A group of `lanes` threads stages a piece. The block is inner.groups by outer.groups of them.
struct PieceLayout {
  PieceSide inner;
  PieceSide outer;
  int lanes = 1;
};

struct PieceCounts {
  int length;  // of a piece
  int inner;
  int outer;
};

// One thread's share of the work.
class PieceStager {
 public:
  // The whole block calls it together.
  WAVEKIT_DEVICE explicit PieceStager(const PieceLayout& layout)
      : layout_(in_lane_registers(layout)) {
    const int group = get_thread_local_1d_id() >> platform::lowest_bit(layout.lanes);
    lane_ = in_lane_registers(get_thread_local_1d_id() & (layout.lanes - 1));
    inner_ = in_lane_registers(group & (layout.inner.groups - 1));
    outer_ = in_lane_registers(group >> platform::lowest_bit(layout.inner.groups));
    address_ = in_lane_registers(inner_ * layout.inner.stride + outer_ * layout.outer.stride);
    place_ = in_lane_registers(inner_ * layout.inner.pitch + outer_ * layout.outer.pitch);
  }

  // Piece (i, o) goes to staged + i * inner.pitch + o * outer.pitch. The rest is as for
  // stage_range.
  template <StagingStep Step, Source S>
  WAVEKIT_DEVICE void Stage(const S& source, long_index_t address, const PieceCounts& counts,
                            staging_t<S>* staged, bool over_read) const {
    const PieceSide& inner = layout_.inner;
    const PieceSide& outer = layout_.outer;
    const CopyLanes lanes{lane_, layout_.lanes};
    address += address_;
    staged += place_;
    WAVEKIT_NO_UNROLL
    for (int i = inner_; i < counts.inner; i += inner.groups) {
      long_index_t from = address;
      staging_t<S>* to = staged;
      WAVEKIT_NO_UNROLL
      for (int o = outer_; o < counts.outer; o += outer.groups) {
        if (over_read) [[likely]] {
          stage_range<Step>(source, from, counts.length, to, lanes, true);
        } else {
          stage_range<Step>(source, from, counts.length, to, lanes);
        }
        from += outer.turn_stride;
        to += outer.turn_pitch;
      }
      address += inner.turn_stride;
      staged += inner.turn_pitch;
    }
  }

 private:
  PieceLayout layout_;
  int lane_;
  int inner_;
  int outer_;
  long_index_t address_;
  int place_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
