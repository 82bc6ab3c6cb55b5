// Lets the element-wise kernel move the rows of many pieces in one launch.
#pragma once

#include <cstddef>

#include "wavekit/ops/copy/piece_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Their table is a kernel argument, so a captured graph keeps its own copy.
inline constexpr int kPiecesPerLaunch = 64;

// Finds the piece that an item of work belongs to.
template <class Key>
class PieceSearch {
 public:
  // Adds a piece that has this many items.
  constexpr void Append(Key items) {
    ends_[count_] = Total() + items;
    first_step_ = math::next_power_of_two(++count_) / 2;
    for (int i = count_; i < kPiecesPerLaunch; ++i) ends_[i] = Total();
  }

  WAVEKIT_HOST_DEVICE constexpr int Count() const { return count_; }
  WAVEKIT_HOST_DEVICE constexpr Key Total() const { return count_ > 0 ? ends_[count_ - 1] : 0; }

  // Leaves `item`, which is less than the total, as a number within the piece.
  WAVEKIT_DEVICE int Find(Key& item) const {
    int piece = 0;
    Key begin = 0;
    WAVEKIT_NO_UNROLL
    for (int step = first_step_; step > 0; step >>= 1) {
      const Key end = ends_[piece + step - 1];
      if (end <= item) {
        piece += step;
        begin = end;
      }
    }
    item -= begin;
    return piece;
  }

 private:
  int count_ = 0;
  int first_step_ = 0;
  Array<Key, kPiecesPerLaunch> ends_ = {};
};

// Items go in the order of the whole's memory, so pieces that share its sectors run together.
template <int WholeSide>
class PieceRows {
 public:
  // For the pieces from `first` on. `bases` holds the sink's and the source's Origin().
  PieceRows(const PieceProblem& problem, std::size_t first, const Offsets<2>& bases, int width)
      : cut_(problem.cut), strides_(problem.strides), row_length_(problem.lengths[kAlongRow]) {
    const std::size_t end = math::min(first + kPiecesPerLaunch, problem.pieces.size());
    const auto starts_vectors = [width](long_index_t start, const PieceExtents& strides) {
      return (start | strides[kAcrossRows] | strides[kAcrossBatches]) % width == 0;
    };
    bool sink_is_aligned = true;
    for (std::size_t i = first; i < end; ++i) {
      const Piece& piece = problem.pieces[i];
      Array<bool, 2> aligned{};
      aligned[WholeSide] =
          starts_vectors(bases[WholeSide] + piece.begin * strides_[cut_], strides_);
      aligned[1 - WholeSide] = starts_vectors(bases[1 - WholeSide] + piece.origin, piece.strides);
      steps_.aligned = steps_.aligned && aligned[kSink] && aligned[kSource];
      sink_is_aligned = sink_is_aligned && aligned[kSink];
      search_.Append(cut_ == kAlongRow ? count_slots(piece.length, width, true, aligned[kSink])
                                       : piece.length);
      entries_[i - first] = {piece.origin, piece.strides[kAcrossRows],
                             piece.strides[kAcrossBatches]};
      begins_[i - first] = piece.begin;
      begins_[i - first + 1] = piece.begin + piece.length;
    }
    PieceExtents counts = problem.lengths;
    counts[kAlongRow] = count_slots(row_length_, width, true, sink_is_aligned);
    counts[cut_] = search_.Total();
    slots_ = FastDivisor{counts[kAlongRow]};
    rows_ = FastDivisor{counts[kAcrossRows]};
    item_count_ = counts[kAlongRow] * counts[kAcrossRows] * counts[kAcrossBatches];
  }

  WAVEKIT_HOST_DEVICE const RowSteps<2>& Steps() const { return steps_; }
  WAVEKIT_HOST_DEVICE long_index_t ItemCount() const { return item_count_; }

  WAVEKIT_DEVICE RowSlot<2> Locate(long_index_t item) const {
    auto [row, slot] = slots_.DivideWithRemainder(item);
    long_index_t batch = 0;
    if (row >= rows_.Divisor()) {
      batch = rows_.Divide(row);
      row -= batch * rows_.Divisor();
    }
    long_index_t length = row_length_;
    long_index_t shift = 0;  // of the piece within the whole
    int piece = 0;
    if (cut_ == kAlongRow) {
      piece = search_.Find(slot);
      shift = begins_[piece];
      length = begins_[piece + 1] - shift;
    } else {
      long_index_t index = cut_ == kAcrossRows ? row : batch;
      piece = search_.Find(index);
      shift = begins_[piece] * strides_[cut_];
      row = cut_ == kAcrossRows ? index : row;
      batch = cut_ == kAcrossRows ? batch : index;
    }
    const Entry& entry = entries_[piece];
    RowSlot<2> place{{}, length, slot};
    place.starts[WholeSide] = shift + row * strides_[kAcrossRows];
    place.starts[1 - WholeSide] = entry.origin + row * entry.row_stride;
    if (batch > 0) {
      place.starts[WholeSide] += batch * strides_[kAcrossBatches];
      place.starts[1 - WholeSide] += batch * entry.batch_stride;
    }
    return place;
  }

 private:
  struct Entry {
    long_index_t origin;
    long_index_t row_stride;
    long_index_t batch_stride;
  };

  int cut_;
  PieceExtents strides_;  // the whole's
  long_index_t row_length_;
  RowSteps<2> steps_{{{1, 1}}, true};
  long_index_t item_count_ = 0;
  FastDivisor slots_;
  FastDivisor rows_;
  PieceSearch<long_index_t> search_;
  Array<long_index_t, kPiecesPerLaunch + 1> begins_ = {};
  Array<Entry, kPiecesPerLaunch> entries_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
