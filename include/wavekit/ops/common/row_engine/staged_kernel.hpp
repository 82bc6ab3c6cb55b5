// Copies a tile into shared memory as aligned vectors, works on its rows there, and copies the
// results out the same way. So neither lengths nor alignments matter.
#pragma once

#include <type_traits>

#include "wavekit/collective/staging.hpp"
#include "wavekit/ops/common/row_engine/staged_rows.hpp"
#include "wavekit/ops/common/row_engine/staged_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors>
class StagedTile {
  static constexpr int kInputs = Op::kInputs;
  static constexpr int kAll = kTensorCount<Op>;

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

  WAVEKIT_DEVICE void Load() {
    static_for<0, kInputs>{}([&](auto i) {
      const auto& source = tensors_.sources[i];
      using Value = std::remove_cvref_t<decltype(source)>::value_type;
      inputs_(i) = Staged<Value>(source, i);
      ForEachRange([&](long_index_t address, int at, int length, Workers workers) {
        stage_in(source, offsets_[i] + address, length, inputs_[i] + at, workers);
      });
    });
    finish_staging();
  }

  // Results wait in shared memory as Result. Tiny rows have code of their own only if Quick.
  template <class Result, bool Quick, Sink S>
  WAVEKIT_DEVICE void Transform(const S& sink) const {
    const StagedRows<Op, Tensors, Result> rows{op_, inputs_, Staged<Result>(sink, kInputs),
                                               tensors_.writes};
    if (!Quick || walk_.length > kTinyLength || walk_.log_lanes > 0) {
      TransformRows(rows);
    } else if (walk_.length > kTinyLength / 2) {
      TransformTinyRows<kTinyLength>(rows);
    } else if (walk_.length > kTinyLength / 4) {
      TransformTinyRows<kTinyLength / 2>(rows);
    } else {
      TransformTinyRows<kTinyLength / 4>(rows);
    }
    if (!tensors_.writes) return;
    block_sync_lds();
    ForEachRange([&](long_index_t address, int at, int length, Workers workers) {
      stage_out(sink, offsets_[kInputs] + address, length, rows.results + at, workers);
    });
  }

 private:
  struct Row {
    int at;
    Offsets<kAll> offsets;
  };

  template <class T, class Access>
  WAVEKIT_DEVICE T* Staged(const Access& access, int tensor) const {
    const int skipped = staging_offset(access, offsets_[tensor]) * static_cast<int>(sizeof(T));
    return shared_memory<T>(forgotten(walk_.shared_offsets[tensor] + skipped));
  }

  template <class Move>
  WAVEKIT_DEVICE void ForEachRange(const Move& move) const {
    const int first = walk_.range_workers.Divide(get_thread_local_1d_id());
    const int count = walk_.range_workers.Divisor();
    if (first >= walk_.ranges_at_once) return;
    WAVEKIT_NO_UNROLL
    for (int range = first; range < walk_.ranges; range += walk_.ranges_at_once) {
      move(range * walk_.range_stride, range * walk_.step, units_ * walk_.unit_length,
           Workers{get_thread_local_1d_id() - first * count, count});
    }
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
    const int sweep = thread & -kBanks;
    const int turn = thread / kBanks & ((1 << walk_.log_spacing) - 1);
    const int own = ((sweep - turn * kBanks) >> log_lanes) +
                    ((thread - sweep) >> log_lanes << walk_.log_spacing) + turn;
    constexpr int kFirstBytes = sizeof(typename Tensors::First::value_type);
    const int rotation = (thread - sweep) * walk_.rotations / kBanks * 4 / kFirstBytes;
    const int count = ((walk_.length - lane - 1) >> log_lanes) + 1;
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < RowCount(); first += get_block_size() >> log_lanes) {
      const Row row = RowAt(math::min(first + own, RowCount() - 1));
      rows.Transform(row.offsets,
                     {row.at + lane * walk_.step, walk_.step << log_lanes,
                      first + own < RowCount() ? count : 0, lane, log_lanes, rotation});
    }
  }

  template <int Most, class Rows>
  WAVEKIT_DEVICE void TransformTinyRows(const Rows& rows) const {
    WAVEKIT_NO_UNROLL
    for (int index = get_thread_local_1d_id(); index < RowCount(); index += get_block_size()) {
      const Row row = RowAt(index);
      rows.template TransformTiny<Most>(row.offsets, {row.at, walk_.step, walk_.length, 0, 0, 0});
    }
  }

  const Op& op_;
  const Tensors& tensors_;
  const Walk& walk_;
  int units_;
  Offsets<kAll> offsets_;
  Tensors::template PerSource<StagedInput> inputs_;
};

template <Operation Op, class Tensors>
struct StagedKernel {
  using Tile = StagedTile<Op, Tensors>;
  using Output = Tensors::Output;

  static constexpr int kMaxThreads = kMaxStagedBlock;
  // Unless they are to be blended, results are then rounded at once, and take less shared memory.
  static constexpr bool kRoundsEarly =
      !Output::kIsTransformed && sizeof(typename Output::stored_type) < sizeof(typename Op::Real);

  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op, const Tensors& tensors,
                                 const Tile::Walk& walk) const {
    Tile tile{op, tensors, walk, first_block + get_block_1d_id()};
    wait_for_previous_kernel();
    tile.Load();
    if constexpr (kRoundsEarly) {
      if (Op::kHasMark || tensors.sink.beta == 0) {
        return tile.template Transform<typename Output::stored_type, true>(tensors.Unblended());
      }
    }
    tile.template Transform<typename Op::Real, !kRoundsEarly>(tensors.sink);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
