// Copies a tile into shared memory as aligned vectors, works on its rows there element by element,
// and copies the results out the same way. So neither lengths nor alignments matter.
#pragma once

#include <type_traits>

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/staging.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/ops/common/row_engine/staged_walk.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors>
class StagedTile {
  static constexpr int kInputs = Op::kInputs;
  static constexpr int kAll = kTensorCount<Op>;
  // Elements that a lane reads before it uses them.
  static constexpr int kBatch = 4;
  using Real = Op::Real;
  using Statistic = Op::Statistic;
  using Inputs = Array<Real, kInputs>;

  template <class S>
  using Staged = S::value_type*;

 public:
  using Path = StagedWalk<kInputs + 1, kAll>;

  WAVEKIT_DEVICE StagedTile(const Op& op, const Tensors& tensors, const Path& walk,
                            long_index_t tile)
      : op_(op), tensors_(tensors), walk_(walk) {
    const long_index_t run = walk.tiles_per_run.Divide(tile);
    const long_index_t first = (tile - run * walk.tiles_per_run.Divisor()) * walk.units;
    units_ = static_cast<int>(math::min(walk.run_length - first, walk.units));
    offsets_ = walk.run_map(run);
    WAVEKIT_UNROLL
    for (int i = 0; i < kAll; ++i) offsets_[i] += first * walk.next_unit[i];
  }

  WAVEKIT_DEVICE void Load() {
    static_for<0, kInputs>{}([&](auto i) {
      const auto& source = tensors_.sources[i];
      using Value = std::remove_cvref_t<decltype(source)>::value_type;
      inputs_(i) =
          shared_memory<Value>(walk_.shared_offsets[i]) + staging_offset(source, offsets_[i]);
      ForEachRange([&](long_index_t address, int at, int length, Workers workers) {
        stage_in(source, offsets_[i] + address, length, inputs_[i] + at, workers);
      });
    });
    finish_staging();
  }

  // Results wait in shared memory as Result.
  template <class Result, Sink S>
  WAVEKIT_DEVICE void Transform(const S& sink) const {
    Result* results = shared_memory<Result>(walk_.shared_offsets[kInputs]) +
                      staging_offset(sink, offsets_[kInputs]);
    const int rows = units_ * walk_.unit_rows.Divisor();
    WAVEKIT_NO_UNROLL
    for (int first = 0; first < rows; first += get_block_size() >> walk_.log_lanes) {
      const int row = first + RowOfThread();
      TransformRow(math::min(row, rows - 1), row < rows, results);
    }
    if (!tensors_.writes) return;
    block_sync_lds();
    ForEachRange([&](long_index_t address, int at, int length, Workers workers) {
      stage_out(sink, offsets_[kInputs] + address, length, results + at, workers);
    });
  }

 private:
  // One lane's elements of a row.
  struct Elements {
    int at;
    int step;
    int position;
    int count;
  };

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

  WAVEKIT_DEVICE int RowOfThread() const {
    const int sweep = get_thread_local_1d_id() / kBanks;
    const int team = get_thread_local_1d_id() % kBanks >> walk_.log_lanes;
    const int turn = sweep & ((1 << walk_.log_spacing) - 1);
    return ((sweep - turn) * kBanks >> walk_.log_lanes) + (team << walk_.log_spacing) + turn;
  }

  WAVEKIT_DEVICE Inputs Read(int at) const {
    Inputs inputs{};
    static_for<0, kInputs>{}([&](auto i) { inputs[i] = type_convert<Real>(inputs_[i][at]); });
    return inputs;
  }

  // Calls `visit(Number<count>, at, position)` for batches of elements, and then for single ones.
  template <class Visit>
  WAVEKIT_DEVICE void ForEachBatch(Elements rest, const Visit& visit) const {
    const auto visit_all = [&](auto count) {
      WAVEKIT_NO_UNROLL
      for (; rest.count >= count; rest.count -= count) {
        visit(count, rest.at, rest.position);
        rest.at += count * rest.step;
        rest.position += count << walk_.log_lanes;
      }
    };
    visit_all(Number<kBatch>{});
    visit_all(Number<1>{});
  }

  template <class Result>
  WAVEKIT_DEVICE void TransformRow(int index, bool exists, Result* results) const {
    const int lanes = 1 << walk_.log_lanes;
    const int lane = get_thread_local_1d_id() & (lanes - 1);
    const int unit = walk_.unit_rows.Divide(index);
    const int column = index - unit * walk_.unit_rows.Divisor();
    Offsets<kAll> offsets = offsets_;
    WAVEKIT_UNROLL
    for (int i = 0; i < kAll; ++i)
      offsets[i] += unit * walk_.next_unit[i] + column * walk_.next_row[i];
    const typename Op::Row row = op_.Begin(offsets);
    const int step = walk_.step << walk_.log_lanes;
    const Elements elements{unit * walk_.unit_length + column + lane * walk_.step, step, lane,
                            exists ? (walk_.length - lane + lanes - 1) >> walk_.log_lanes : 0};

    Statistic base = Op::Empty();
    ForEachBatch(elements, [&]<index_t Count>(Number<Count>, int at, int /*position*/) {
      Vector<Real, Count> values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) values(i) = Read(at + i * step)[0];
      op_.Raise(base, values);
    });
    Statistic total = base;
    ForEachBatch(elements, [&]<index_t Count>(Number<Count>, int at, int position) {
      const auto term = [&](int i) {
        return op_.Term(row, base, position + i * lanes, Read(at + i * step));
      };
      op_.Add(total, pairwise_sum<Count>(term, adder(op_)));
    });
    WAVEKIT_NO_UNROLL
    for (int mask = 1; mask < lanes; mask *= 2) op_.Merge(total, wave_shuffle_xor(total, mask));
    if (exists && lane == 0) op_.Report(row, total);
    if (!tensors_.writes) return;

    const typename Op::Factors factors = op_.Finish(row, total);
    ForEachBatch(elements, [&]<index_t Count>(Number<Count>, int at, int position) {
      Array<Inputs, Count> inputs{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) inputs[i] = Read(at + i * step);
      Vector<Real, Count> mapped{};
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) mapped(i) = op_.Map(factors, position + i * lanes, inputs[i]);
      const Vector<Result, Count> rounded = type_convert<Result>(mapped);
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) results[at + i * step] = rounded[i];
    });
  }

  const Op& op_;
  const Tensors& tensors_;
  const Path& walk_;
  int units_;
  Offsets<kAll> offsets_;
  Tensors::template PerSource<Staged> inputs_;
};

template <Operation Op, class Tensors>
struct StagedKernel {
  using Tile = StagedTile<Op, Tensors>;
  using Output = Tensors::Output;

  static constexpr int kMaxThreads = kMaxStagedBlock;

  // Whether results are rounded before they leave shared memory, which then holds less.
  WAVEKIT_HOST_DEVICE static constexpr bool RoundsEarly(const Tensors& tensors) {
    return !Output::kIsTransformed &&
           sizeof(typename Output::stored_type) < sizeof(typename Op::Real) &&
           tensors.sink.beta == 0;
  }

  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op, const Tensors& tensors,
                                 const Tile::Path& walk) const {
    Tile tile{op, tensors, walk, first_block + get_block_1d_id()};
    wait_for_previous_kernel();
    tile.Load();
    if (RoundsEarly(tensors)) {
      tile.template Transform<typename Output::stored_type>(tensors.Unblended());
    } else {
      tile.template Transform<typename Op::Real>(tensors.sink);
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
