// Splits and joins narrow pieces. Shared memory holds the whole's rows as they lie in its memory.
#pragma once

#include "wavekit/collective/row_split.hpp"
#include "wavekit/ops/copy/narrow_plan.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Steps through the offsets in shared memory of a piece's consecutive elements.
struct PieceCursor {
  // Takes 0, 1, 2 and so on, within one vector.
  WAVEKIT_DEVICE int OffsetOf(int i) {
    if (i > 0) offset += (row_starts & 1U << i) != 0 ? row_step : step;
    return offset;
  }

  int offset;
  std::uint32_t row_starts;  // a bit for each element
  int row_step;
  int step;
};

// A block's rows. Whole and Pieces are a source and a sink, one way round or the other.
template <class T, class Whole, class Pieces>
class NarrowRows {
 public:
  static constexpr int kBytes = sizeof(T);
  static constexpr int kWidth = kVectorBytes / kBytes;

  struct Place {
    int piece;
    int position;  // in the piece's run, or -1 if there is nothing to move
  };

  WAVEKIT_DEVICE NarrowRows(const NarrowPlan& plan, const Whole& whole, const Pieces& pieces)
      : plan_(plan),
        pieces_(pieces),
        first_row_(long_index_t{get_block_1d_id()} * plan.tile_rows),
        rows_(static_cast<int>(math::min(plan.row_count - first_row_, plan.tile_rows))),
        start_(first_row_ * plan.row_length),
        split_(whole, start_, rows_ * plan.row_length),
        origin_(SharedTile<T>::Start() + misalignment<kWidth>(whole, start_) * kBytes) {}

  WAVEKIT_DEVICE const RowSplit<kWidth, int>& WholeSplit() const { return split_; }
  WAVEKIT_DEVICE long_index_t WholeAddress(int position) const { return start_ + position; }
  WAVEKIT_DEVICE int WholeOffset(int position) const { return origin_ + position * kBytes; }

  WAVEKIT_DEVICE Place PieceVector(int item) const {
    if (item >= plan_.vectors.Total()) return {0, -1};
    const int piece = plan_.vectors.Find(item);
    if (!HasEdges()) return {piece, item * kWidth};
    const RowSplit<kWidth, int> split = SplitOf(piece);
    return {piece, item < split.vector_count ? split.VectorPosition(item) : -1};
  }

  // Calls `visit(address, offset)` for this thread's share of the pieces' other elements.
  template <class Visit>
  WAVEKIT_DEVICE void ForEachPieceEdge(Visit&& visit) const {
    constexpr int kEdges = 2 * kWidth - 2;
    const int item_count = HasEdges() ? plan_.vectors.Count() * kEdges : 0;
    WAVEKIT_NO_UNROLL
    for (int item = get_thread_local_1d_id(); item < item_count; item += get_block_size()) {
      const RowSplit<kWidth, int> split = SplitOf(item / kEdges);
      if (item % kEdges >= split.edge_count) continue;
      const Place place{item / kEdges, split.EdgePosition(item % kEdges)};
      visit(PieceAddress(place), CursorAt(place).offset);
    }
  }

  WAVEKIT_DEVICE long_index_t PieceAddress(const Place& place) const {
    const NarrowPiece& piece = plan_.pieces[place.piece];
    return piece.origin + first_row_ * piece.width.Divisor() + place.position;
  }

  WAVEKIT_DEVICE PieceCursor CursorAt(const Place& place) const {
    const NarrowPiece& piece = plan_.pieces[place.piece];
    const int width = piece.width.Divisor();
    const int row = piece.width.Divide(place.position);
    const int jump = plan_.row_length - width;
    const int left_in_row = (row + 1) * width - place.position;
    return {WholeOffset(piece.begin + place.position + row * jump),
            piece.row_starts << math::min(left_in_row, kWidth), (jump + 1) * kBytes, kBytes};
  }

 private:
  WAVEKIT_DEVICE bool HasEdges() const { return plan_.has_edges || rows_ < plan_.tile_rows; }

  WAVEKIT_DEVICE RowSplit<kWidth, int> SplitOf(int piece) const {
    return {pieces_, PieceAddress({piece, 0}), rows_ * plan_.pieces[piece].width.Divisor()};
  }

  const NarrowPlan& plan_;
  const Pieces& pieces_;
  long_index_t first_row_;
  int rows_;
  long_index_t start_;
  RowSplit<kWidth, int> split_;
  int origin_;
};

struct NarrowSplitKernel {
  static constexpr int kMaxThreads = kMaxTileThreads;
  static constexpr int kMinBlocks = 4;

  template <Source S, Sink Y>
  WAVEKIT_DEVICE void operator()(const NarrowPlan& plan, const S& whole, const Y& pieces) const {
    using T = staging_t<S>;
    constexpr int kWidth = kStagedWidth<S>;
    const NarrowRows<T, S, Y> rows(plan, whole, pieces);
    const SharedTile<T> tile(plan.tile);
    const auto& split = rows.WholeSplit();
    const int thread = get_thread_local_1d_id();
    wait_for_previous_kernel();
    if (thread < split.edge_count) {
      const int position = split.EdgePosition(thread);
      tile.Set(rows.WholeOffset(position), load_staged<1>(whole, rows.WholeAddress(position))[0]);
    }
    tile.Fill(whole, split.vector_count, [&](int vector) {
      const int position = split.VectorPosition(vector);
      return TileVector{vector < split.vector_count, rows.WholeAddress(position),
                        rows.WholeOffset(position)};
    });
    block_sync_lds();
    WAVEKIT_NO_UNROLL
    for (int item = thread; item < plan.vectors.Total(); item += get_block_size()) {
      const auto place = rows.PieceVector(item);
      if (place.position < 0) continue;
      PieceCursor cursor = rows.CursorAt(place);
      store_staged(pieces, rows.PieceAddress(place), whole,
                   tile.template Gather<kWidth>([&](int i) { return cursor.OffsetOf(i); }));
    }
    rows.ForEachPieceEdge([&](long_index_t address, int offset) {
      store_staged(pieces, address, whole, Vector<T, 1>{tile.Get(offset)});
    });
  }
};

struct NarrowConcatKernel {
  static constexpr int kMaxThreads = kMaxTileThreads;
  static constexpr int kMinBlocks = 4;
  static constexpr int kInFlight = 4;

  template <Source S, Sink Y>
  WAVEKIT_DEVICE void operator()(const NarrowPlan& plan, const S& pieces, const Y& whole) const {
    using T = staging_t<S>;
    using Rows = NarrowRows<T, Y, S>;
    constexpr int kWidth = kStagedWidth<S>;
    const Rows rows(plan, whole, pieces);
    const SharedTile<T> tile(plan.tile);
    const int thread = get_thread_local_1d_id();
    const int threads = get_block_size();
    wait_for_previous_kernel();
    WAVEKIT_NO_UNROLL
    for (int first = thread; first < plan.vectors.Total(); first += kInFlight * threads) {
      Registers<Vector<T, kWidth>, kInFlight> vectors;
      Registers<typename Rows::Place, kInFlight> places;
      WAVEKIT_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const auto place = places(i) = rows.PieceVector(first + i * threads);
        if (place.position >= 0) vectors(i) = load_staged<kWidth>(pieces, rows.PieceAddress(place));
      }
      WAVEKIT_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (places[i].position < 0) continue;
        PieceCursor cursor = rows.CursorAt(places[i]);
        const Vector<T, kWidth> values = vectors[i];
        WAVEKIT_UNROLL
        for (int j = 0; j < kWidth; ++j) tile.Set(cursor.OffsetOf(j), values[j]);
      }
    }
    rows.ForEachPieceEdge([&](long_index_t address, int offset) {
      tile.Set(offset, load_staged<1>(pieces, address)[0]);
    });
    block_sync_lds();
    const auto& split = rows.WholeSplit();
    WAVEKIT_NO_UNROLL
    for (int vector = thread; vector < split.vector_count; vector += threads) {
      const int position = split.VectorPosition(vector);
      store_staged(whole, rows.WholeAddress(position), pieces,
                   tile.GetVector(rows.WholeOffset(position)));
    }
    if (thread < split.edge_count) {
      const int position = split.EdgePosition(thread);
      store_staged(whole, rows.WholeAddress(position), pieces,
                   Vector<T, 1>{tile.Get(rows.WholeOffset(position))});
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
