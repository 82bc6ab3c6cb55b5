// How a row is split into parts, each of which gives a partial result, and how a part is walked.
#pragma once

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/ops/common/offset_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct RowParts {
  // A position within a part fits an int, with room for a batch of vectors past its end.
  static constexpr int kMaxLength = 1 << 30;

  constexpr RowParts() = default;

  // Makes no more than `wanted` parts, unless they would be too long. They start at multiples of
  // `granule`. A segment is the positions that the caller can step through by itself.
  constexpr RowParts(long_index_t length, long_index_t segment_length, long_index_t wanted,
                     int granule)
      : row_length(length),
        segment(math::max(segment_length, 1)),
        part_length(static_cast<int>(math::min(
            math::integer_least_multiple(math::integer_divide_ceil(length, wanted), granule),
            kMaxLength / granule * granule, length))),
        count(length > 0 ? math::integer_divide_ceil(length, part_length) : 1) {}

  long_index_t row_length = 0;
  FastDivisor segment;
  int part_length = 0;
  long_index_t count = 1;
};

// Gives out one part of a row in pieces, none of which crosses from one segment to the next.
class PartCursor {
 public:
  struct Piece {
    long_index_t address;
    int length;
  };

  // A part past the last is empty.
  WAVEKIT_DEVICE PartCursor(const RowParts& parts, const OffsetMap<1>& along, long_index_t row,
                            long_index_t part)
      : parts_(parts), along_(along), row_(row), length_(parts.part_length) {
    long_index_t left = parts.segment.Divisor();
    piece_.address = row;
    if (part > 0) {
      first_ = part * parts.part_length;
      length_ = static_cast<int>(math::max(math::min(parts.row_length - first_, length_), 0));
      left -= first_ - parts.segment.Divide(first_) * parts.segment.Divisor();
      piece_.address += along(first_)[0];
    }
    piece_.length = static_cast<int>(math::min(left, length_));
  }

  WAVEKIT_DEVICE long_index_t First() const { return first_; }
  // The positions that have been given out.
  WAVEKIT_DEVICE int Offset() const { return offset_; }
  WAVEKIT_DEVICE bool IsDone() const { return offset_ == length_; }

  // Up to `most` positions. Within a segment, that many are `stride` elements long.
  WAVEKIT_DEVICE Piece Take(int most, long_index_t stride) {
    if (piece_.length == 0) {
      piece_ = {row_ + along_(first_ + offset_)[0],
                static_cast<int>(math::min(parts_.segment.Divisor(), length_ - offset_))};
    }
    const Piece taken{piece_.address, math::min(piece_.length, most)};
    piece_ = {taken.address + stride, piece_.length - taken.length};
    offset_ += taken.length;
    return taken;
  }

  WAVEKIT_DEVICE Piece TakeSegment() { return Take(RowParts::kMaxLength, 0); }

 private:
  const RowParts& parts_;
  const OffsetMap<1>& along_;
  long_index_t row_;
  long_index_t first_ = 0;
  int length_;
  int offset_ = 0;
  Piece piece_{};  // what is left of the current segment
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
