// How a row is split into splits, each of which gives a partial result, and how a split is walked.
#pragma once

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct RowSplits {
  // A position within a split fits an int, with room for a batch of vectors past its end.
  static constexpr int kMaxLength = 1 << 30;

  constexpr RowSplits() = default;

  // Makes no more than `wanted` splits, unless they would be too long. They start at multiples of
  // `granule`. A segment is the positions that the caller can step through by itself.
  constexpr RowSplits(long_index_t length, long_index_t segment_length, long_index_t wanted,
                      int granule)
      : row_length(length),
        segment(math::max(segment_length, 1)),
        split_length(static_cast<int>(math::min(
            math::integer_least_multiple(math::integer_divide_ceil(length, wanted), granule),
            kMaxLength / granule * granule, length))),
        count(length > 0 ? math::integer_divide_ceil(length, split_length) : 1) {}

  long_index_t row_length = 0;
  FastDivisor segment;
  int split_length = 0;
  long_index_t count = 1;
};

// Gives out one split of a row in pieces, none of which crosses from one segment to the next.
class SplitCursor {
 public:
  struct Piece {
    long_index_t address;
    int length;
  };

  // A split past the last is empty.
  WAVEKIT_DEVICE SplitCursor(const RowSplits& splits, const IndexMap<1>& along, long_index_t row,
                             long_index_t split)
      : parts_(splits), along_(along), row_(row), length_(splits.split_length) {
    long_index_t left = splits.segment.Divisor();
    piece_.address = row;
    if (split > 0) {
      first_ = split * splits.split_length;
      length_ = static_cast<int>(math::max(math::min(splits.row_length - first_, length_), 0));
      left -= first_ - splits.segment.Divide(first_) * splits.segment.Divisor();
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

  WAVEKIT_DEVICE Piece TakeSegment() { return Take(RowSplits::kMaxLength, 0); }

 private:
  const RowSplits& parts_;
  const IndexMap<1>& along_;
  long_index_t row_;
  long_index_t first_ = 0;
  int length_;
  int offset_ = 0;
  Piece piece_{};  // what is left of the current segment
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
