// Moves a grid of equal pieces of a tensor into shared memory as aligned vectors, at any alignment.
//
// Since a side's pitch and stride are equal modulo the vector width, a vector that is aligned in
// the tensor is aligned in shared memory too. Copies are faster if that holds for 128 bytes.
#pragma once

#include "wavekit/collective/shuffle.hpp"
#include "wavekit/collective/staging.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The addresses of a source from `begin` up to, but not including, `end`.
struct AddressRange {
  // Whether it holds the vectors of S that cover `length` elements, wherever those start.
  template <Source S>
  WAVEKIT_DEVICE bool HoldsVectors(long_index_t address, long_index_t length) const {
    return address >= begin + kVectorWidth<S> && address + length <= end - kVectorWidth<S>;
  }

  long_index_t begin;
  long_index_t end;
};

// The least pitch of at least `room` that equals a stride modulo `alignment`, a power of two.
constexpr long_index_t pitch_for(long_index_t room, long_index_t stride, int alignment) {
  return room + ((stride - room) & (alignment - 1));
}

// One side of the grid, along which a power of two of teams take turns.
struct PieceSide {
  constexpr PieceSide() = default;
  constexpr PieceSide(long_index_t piece_stride, int piece_pitch, int team_count)
      : stride(piece_stride),
        turn_stride(team_count * stride),
        pitch(piece_pitch),
        turn_pitch(team_count * pitch),
        teams(team_count) {}

  long_index_t stride = 0;  // in the tensor
  long_index_t turn_stride = 0;
  int pitch = 0;  // in shared memory
  int turn_pitch = 0;
  int teams = 1;
};

// A team of `workers` threads stages a piece. The block is inner.teams by outer.teams of them.
struct PieceLayout {
  PieceSide inner;
  PieceSide outer;
  int workers = 1;
};

struct PieceCounts {
  int length;  // of a piece
  int inner;
  int outer;
};

// Keeps a value in the lane's own registers. Otherwise compilers work it out again on each round of
// a loop, or run out of scalar registers for it. The whole wave calls it together.
template <class T>
WAVEKIT_DEVICE T pinned(T value) {
  return wave_shuffle(value, get_lane_id());
}

// One thread's share of the work.
class PieceStager {
 public:
  // The whole block calls it together.
  WAVEKIT_DEVICE explicit PieceStager(const PieceLayout& layout) : layout_(pinned(layout)) {
    const int team = get_thread_local_1d_id() >> platform::lowest_bit(layout.workers);
    worker_ = pinned(get_thread_local_1d_id() & (layout.workers - 1));
    inner_ = pinned(team & (layout.inner.teams - 1));
    outer_ = pinned(team >> platform::lowest_bit(layout.inner.teams));
    address_ = pinned(inner_ * layout.inner.stride + outer_ * layout.outer.stride);
    place_ = pinned(inner_ * layout.inner.pitch + outer_ * layout.outer.pitch);
  }

  // Piece (i, o) goes to staged + i * inner.pitch + o * outer.pitch. The rest is as for
  // stage_range.
  template <StagingStep Step, Source S>
  WAVEKIT_DEVICE void Stage(const S& source, long_index_t address, const PieceCounts& counts,
                            staging_t<S>* staged, bool overhang) const {
    const PieceSide& inner = layout_.inner;
    const PieceSide& outer = layout_.outer;
    const Workers workers{worker_, layout_.workers};
    address += address_;
    staged += place_;
    WAVEKIT_NO_UNROLL
    for (int i = inner_; i < counts.inner; i += inner.teams) {
      long_index_t from = address;
      staging_t<S>* to = staged;
      WAVEKIT_NO_UNROLL
      for (int o = outer_; o < counts.outer; o += outer.teams) {
        if (overhang) [[likely]] {
          stage_range<Step>(source, from, counts.length, to, workers, true);
        } else {
          stage_range<Step>(source, from, counts.length, to, workers);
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
  int worker_;
  int inner_;
  int outer_;
  long_index_t address_;
  int place_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
