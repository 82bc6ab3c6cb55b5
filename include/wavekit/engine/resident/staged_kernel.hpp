// Copies a tile into shared memory as aligned vectors, works on its rows there, and copies the
// results out the same way. So neither lengths nor alignments matter.
#pragma once

#include "wavekit/engine/extent.hpp"
#include "wavekit/engine/resident/staged_layout.hpp"
#include "wavekit/engine/resident/staged_rows.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

template <class Op, class Tensors>
class StagedTile {
  static constexpr int kCount = Tensors::kCount;
  static constexpr bool kIsDirect = kTraitsOf<Op, Tensors>.is_direct;
  static constexpr int kFirstBytes = kTraitsOf<Op, Tensors>.first_bytes;
  using Staged = StagedTensors<Op, Tensors>;

 public:
  using Inputs = RowExtent<Tensors::Inputs::Size()>;

  WAVEKIT_DEVICE StagedTile(const Op& op, const Tensors& tensors,
                            const StagedLayout<kCount>& layout, const Inputs& extent,
                            long_index_t tile)
      : op_(op), tensors_(tensors), layout_(layout), extent_(extent) {
    const TileRange range = layout.tiles.At(tile, extent.rows);
    units_ = optimization_barrier(range.count);
    offsets_ = layout.run_map(range.run);
    WAVEKIT_UNROLL
    for (int i = 0; i < kCount; ++i) offsets_[i] += range.first_in_run * layout.next_unit[i];
  }

  WAVEKIT_DEVICE void Run() const {
    Staged staged{tensors_, layout_.places, offsets_};
    staged.Load(
        RangeLength(), [&](const auto& move) { ForEachRange(move); },
        [&](int input, int tensor) { return MayOverRead(input, tensor); });
    if constexpr (Staged::kUsuallyEarly && Tensors::kMayBlend) {
      if (tensors_.Blends()) return Transform<false>(staged);
    }
    Transform<Staged::kUsuallyEarly>(staged);
  }

 private:
  struct Row {
    int at;
    Offsets<kCount> offsets;
  };

  template <bool Early>
  WAVEKIT_DEVICE void Transform(Staged& staged) const {
    staged.template PlaceResults<Early>();
    const StagedRows<Op, Tensors, Early> rows{op_, tensors_, staged, layout_.steps};
    // Tiny rows have code of their own only for the usual way of encoding.
    if (Early != Staged::kUsuallyEarly || layout_.row_length > kTinyLength ||
        layout_.log_lanes > 0) {
      TransformRows(rows);
    } else if (layout_.row_length > kTinyLength / 2) {
      TransformTinyRows<kTinyLength>(rows);
    } else if (layout_.row_length > kTinyLength / 4) {
      TransformTinyRows<kTinyLength / 2>(rows);
    } else {
      TransformTinyRows<kTinyLength / 4>(rows);
    }
    if constexpr (Tensors::Outputs::Size() > 0) {
      block_sync_lds();
      ForEachRange([&](long_index_t offset, int at, CopyLanes lanes) {
        staged.template Store<Early>(offset, at, RangeLength(), lanes);
      });
    }
  }

  WAVEKIT_DEVICE int RangeLength() const { return units_ * layout_.unit_length; }

  template <class Move>
  WAVEKIT_DEVICE void ForEachRange(const Move& move) const {
    if (layout_.range_count == 1)
      return move(0, 0, CopyLanes{get_thread_local_1d_id(), get_block_size()});
    const ThreadMap& threads = layout_.copy_threads;
    const auto [group, lane] = threads.AdjacentCoordinateOf(get_thread_local_1d_id());
    const CopyLanes lanes{lane, threads.Lanes()};
    if (group >= threads.Groups()) return;
    WAVEKIT_NO_UNROLL
    for (int range = group; range < layout_.range_count; range += threads.Groups()) {
      const auto [layer, run] = layout_.layer_ranges.DivideWithRemainder(range);
      move(layer * layout_.range_strides[0] + run * layout_.range_strides[1],
           layer * layout_.pitches[0] + run * layout_.pitches[1], lanes);
    }
  }

  // In place, a transform that runs as it is staged could meet a neighbour's results.
  WAVEKIT_DEVICE bool MayOverRead(int input, int tensor) const {
    const bool inside =
        extent_.valid[input].Holds(offsets_[tensor] + layout_.read_from, layout_.read_length);
    return optimization_barrier(inside && (kIsDirect || !layout_.in_place) ? 1 : 0) != 0;
  }

  WAVEKIT_DEVICE int RowCount() const { return units_ * layout_.unit_rows.Divisor(); }

  WAVEKIT_DEVICE Row RowAt(int index) const {
    const auto [unit, column] = layout_.unit_rows.DivideWithRemainder(index);
    Row row{optimization_barrier(unit * layout_.unit_length + column), offsets_};
    WAVEKIT_UNROLL
    for (int i = 0; i < kCount; ++i)
      row.offsets[i] += unit * layout_.next_unit[i] + column * layout_.next_row[i];
    return row;
  }

  template <class Rows>
  WAVEKIT_DEVICE void TransformRows(const Rows& rows) const {
    const int thread = get_thread_local_1d_id();
    const int log_lanes = layout_.log_lanes;
    const int lane = thread & ((1 << log_lanes) - 1);
    // Shared memory serves 32 threads at a time. To avoid bank conflicts those take rows that are
    // `spacing` apart, and the next sets of 32 take the rows in between.
    const int set = thread & -kBankCount;
    const int turn = thread / kBankCount & ((1 << layout_.log_spacing) - 1);
    const int own = ((set - turn * kBankCount) >> log_lanes) +
                    ((thread - set) >> log_lanes << layout_.log_spacing) + turn;
    const int rotation = layout_.unit_rows.Divide(
        ((thread - set) * layout_.rotation_bytes / kBankCount & -4) / kFirstBytes);
    const int count = ((layout_.length - lane - 1) >> log_lanes) + 1;
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < RowCount(); first += get_block_size() >> log_lanes) {
      const Row row = RowAt(math::min(first + own, RowCount() - 1));
      rows.Transform(row.offsets, {row.at + lane * layout_.step, layout_.step << log_lanes,
                                   first + own < RowCount() ? count : 0, lane, log_lanes, rotation,
                                   layout_.lines, layout_.line_step});
    }
  }

  template <int Most, class Rows>
  WAVEKIT_DEVICE void TransformTinyRows(const Rows& rows) const {
    WAVEKIT_NO_UNROLL
    for (int index = get_thread_local_1d_id(); index < RowCount(); index += get_block_size()) {
      const Row row = RowAt(index);
      rows.template TransformTiny<Most>(row.offsets,
                                        {row.at, layout_.step, layout_.row_length, 0, 0, 0, 1, 0},
                                        layout_.tiny_places);
    }
  }

  const Op& op_;
  const Tensors& tensors_;
  const StagedLayout<kCount>& layout_;
  const Inputs& extent_;
  int units_;
  Offsets<kCount> offsets_;
};

template <class Op, class Tensors>
struct StagedRowsKernel {
  static constexpr int kMaxThreads = kMaxStagedBlock;
  using Tile = StagedTile<Op, Tensors>;

  // The layout is Dynamic or Static.
  template <class LayoutArgument>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op, const Tensors& tensors,
                                 const Tile::Inputs& extent, const LayoutArgument& layout) const {
    const Tile tile{op, tensors, *layout, extent, first_block + get_block_1d_id()};
    wait_for_previous_kernel();
    allow_next_kernel();
    tile.Run();
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
