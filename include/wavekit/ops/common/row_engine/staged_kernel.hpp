// Copies a tile into shared memory as aligned vectors, works on its rows there, and copies the
// results out the same way. So neither lengths nor alignments matter.
#pragma once

#include <type_traits>

#include "wavekit/ops/common/row_engine/staged_rows.hpp"
#include "wavekit/ops/common/row_engine/staged_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors>
class StagedTile {
  static constexpr int kInputs = Op::kInputs;
  static constexpr int kAll = kTensorCount<Op>;
  using Staged = StagedTensors<Op, Tensors>;

 public:
  using Walk = StagedWalk<kInputs + 1, kAll>;

  WAVEKIT_DEVICE StagedTile(const Op& op, const Tensors& tensors, const Walk& walk,
                            long_index_t tile)
      : op_(op), tensors_(tensors), walk_(walk) {
    const long_index_t run = walk.tiles_per_run.Divide(tile);
    const long_index_t first = (tile - run * walk.tiles_per_run.Divisor()) * walk.units;
    units_ = forgotten(static_cast<int>(math::min(walk.run_length - first, walk.units)));
    offsets_ = walk.run_map(run);
    WAVEKIT_UNROLL
    for (int i = 0; i < kAll; ++i) offsets_[i] += first * walk.next_unit[i];
  }

  WAVEKIT_DEVICE void Run() const {
    const Staged staged{tensors_, walk_.places, offsets_};
    staged.Load(
        RangeLength(), [&](const auto& move) { ForEachRange(move); },
        [&](int input) { return MayOverhang(input); });
    staged.WithEncoding([&]<bool Early>(std::bool_constant<Early>) { Transform<Early>(staged); });
  }

 private:
  struct Row {
    int at;
    Offsets<kAll> offsets;
  };

  template <bool Early>
  WAVEKIT_DEVICE void Transform(const Staged& staged) const {
    const StagedRows<Op, Tensors, Early> rows{op_, staged, staged.template ResultsStart<Early>(),
                                              tensors_.writes};
    // Tiny rows have code of their own only for the usual way of encoding.
    if (Early != Staged::kCanEncodeEarly || walk_.row_length > kTinyLength || walk_.log_lanes > 0) {
      TransformRows(rows);
    } else if (walk_.row_length > kTinyLength / 2) {
      TransformTinyRows<kTinyLength>(rows);
    } else if (walk_.row_length > kTinyLength / 4) {
      TransformTinyRows<kTinyLength / 2>(rows);
    } else {
      TransformTinyRows<kTinyLength / 4>(rows);
    }
    if (!tensors_.writes) return;
    block_sync_lds();
    ForEachRange([&](long_index_t offset, int at, Workers workers) {
      staged.template Store<Early>(offset, RangeLength(), rows.Results(at), workers);
    });
  }

  WAVEKIT_DEVICE int RangeLength() const { return units_ * walk_.unit_length; }

  template <class Move>
  WAVEKIT_DEVICE void ForEachRange(const Move& move) const {
    if (walk_.range_count == 1)
      return move(0, 0, Workers{get_thread_local_1d_id(), get_block_size()});
    const auto [first, worker] = walk_.range_workers.DivideWithRemainder(get_thread_local_1d_id());
    const Workers workers{worker, walk_.range_workers.Divisor()};
    if (first >= walk_.ranges_at_once) return;
    WAVEKIT_NO_UNROLL
    for (int range = first; range < walk_.range_count; range += walk_.ranges_at_once) {
      const auto [layer, run] = walk_.layer_ranges.DivideWithRemainder(range);
      move(layer * walk_.range_strides[0] + run * walk_.range_strides[1],
           layer * walk_.pitches[0] + run * walk_.pitches[1], workers);
    }
  }

  // In place, a transform that runs as it is staged could meet a neighbour's results.
  WAVEKIT_DEVICE bool MayOverhang(int input) const {
    const bool inside = walk_.inner_starts[input].Holds(offsets_[input], 1);
    return forgotten(inside && (Tensors::kIsDirect || !walk_.in_place) ? 1 : 0) != 0;
  }

  WAVEKIT_DEVICE int RowCount() const { return units_ * walk_.unit_rows.Divisor(); }

  WAVEKIT_DEVICE Row RowAt(int index) const {
    const int unit = walk_.unit_rows.Divide(index);
    const int column = index - unit * walk_.unit_rows.Divisor();
    Row row{forgotten(unit * walk_.unit_length + column), offsets_};
    WAVEKIT_UNROLL
    for (int i = 0; i < kAll; ++i)
      row.offsets[i] += unit * walk_.next_unit[i] + column * walk_.next_row[i];
    return row;
  }

  template <class Rows>
  WAVEKIT_DEVICE void TransformRows(const Rows& rows) const {
    const int thread = get_thread_local_1d_id();
    const int log_lanes = walk_.log_lanes;
    const int lane = thread & ((1 << log_lanes) - 1);
    // Each sweep of the banks takes every so-manyth row, and the next sweeps those in between.
    const int sweep = thread & -kBankCount;
    const int turn = thread / kBankCount & ((1 << walk_.log_spacing) - 1);
    const int own = ((sweep - turn * kBankCount) >> log_lanes) +
                    ((thread - sweep) >> log_lanes << walk_.log_spacing) + turn;
    constexpr int kFirstBytes = sizeof(staging_t<typename Tensors::First>);
    const int rotation = walk_.unit_rows.Divide(
        ((thread - sweep) * walk_.rotation_bytes / kBankCount & -4) / kFirstBytes);
    const int count = ((walk_.length - lane - 1) >> log_lanes) + 1;
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < RowCount(); first += get_block_size() >> log_lanes) {
      const Row row = RowAt(math::min(first + own, RowCount() - 1));
      rows.Transform(row.offsets, {row.at + lane * walk_.step, walk_.step << log_lanes,
                                   first + own < RowCount() ? count : 0, lane, log_lanes, rotation,
                                   walk_.lines, walk_.line_step});
    }
  }

  template <int Most, class Rows>
  WAVEKIT_DEVICE void TransformTinyRows(const Rows& rows) const {
    WAVEKIT_NO_UNROLL
    for (int index = get_thread_local_1d_id(); index < RowCount(); index += get_block_size()) {
      const Row row = RowAt(index);
      rows.template TransformTiny<Most>(
          row.offsets, {row.at, walk_.step, walk_.row_length, 0, 0, 0, 1, 0}, walk_.tiny_places);
    }
  }

  const Op& op_;
  const Tensors& tensors_;
  const Walk& walk_;
  int units_;
  Offsets<kAll> offsets_;
};

template <Operation Op, class Tensors>
struct StagedKernel {
  using Tile = StagedTile<Op, Tensors>;

  static constexpr int kMaxThreads = kMaxStagedBlock;

  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op, const Tensors& tensors,
                                 const Tile::Walk& walk) const {
    const Tile tile{op, tensors, walk, first_block + get_block_1d_id()};
    wait_for_previous_kernel();
    allow_next_kernel();
    tile.Run();
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
