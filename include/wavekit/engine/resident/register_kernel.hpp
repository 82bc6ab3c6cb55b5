// Loads rows into registers, reduces each to a state, and maps its elements with that state. So a
// row that fits in a block or a cluster is read once and written once.
#pragma once

#include <type_traits>

#include "wavekit/engine/extent.hpp"
#include "wavekit/engine/resident/lane_merge.hpp"
#include "wavekit/engine/resident/ragged_layout.hpp"
#include "wavekit/engine/resident/thread_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// A plan with several splits launches the kernel twice, with partial states in between.
enum class Stage { kWhole, kReduce, kMap };

template <class State>
struct Pass {
  Stage stage = Stage::kWhole;
  // Mapping goes backwards from here, to begin with what the cache still has.
  long_index_t last_block = 0;
  State* partials = nullptr;  // `split_size` for each split: one for each row of each tile
  long_index_t split_size = 0;
  long_index_t splits = 1;
};

template <class Op, class Tensors, Regime Kind>
class RegisterRowsKernel {
  static constexpr int kCount = Tensors::kCount;
  static constexpr bool kMaps = Tensors::Outputs::Size() > 0;
  static constexpr bool kIterates = Kind == Regime::kRows;
  using Calls = RowCalls<Op, Tensors>;
  using State = Op::State;

 public:
  static constexpr Traits kTraits = kTraitsOf<Op, Tensors>;
  static constexpr RegisterTile kTile = kTraits.TileOf(Kind);
  static constexpr int kAlong = kTile.along;
  static constexpr int kAcross = kTile.across;
  static constexpr int kMaxThreads = kTile.max_threads;
  static constexpr bool kHasSplits = Kind != Regime::kShortRows;
  // Short rows have few loads in flight for each thread. These fit the registers of twice as many.
  static constexpr bool kIsLight = Kind == Regime::kShortRows && kTraits.is_plain &&
                                   !kTraits.is_heavy && !kTraits.HasLargeState() &&
                                   kTraits.inputs * kAlong <= 4 && kTraits.real_bytes == 4;
  static constexpr int kMinBlocks = kIsLight ? 2 : 1;

  using Merger = std::conditional_t<is_contiguous(Kind), ShuffleMerge<Op, kHasSplits>,
                                    TableMerge<Op, kAcross>>;
  using Layout = std::conditional_t<
      is_contiguous(Kind), ContiguousLayout<kCount, kAlong>,
      std::conditional_t<Kind == Regime::kRaggedColumns, RaggedLayout<kCount, kAcross>,
                         GeneralLayout<kCount, kAlong, kAcross>>>;

  // The last two arguments are each Dynamic or Static.
  template <class PassArgument, class LayoutArgument>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const Op& op, const Tensors& tensors,
                                 const RowExtent<1>& extent, const PassArgument& pass_argument,
                                 const LayoutArgument& layout_argument) const {
    const Pass<State>& pass = *pass_argument;
    const Layout& layout = *layout_argument;
    const Stage stage = kHasSplits ? pass.stage : Stage::kWhole;
    long_index_t block = first_block + get_block_1d_id();
    if (stage == Stage::kMap) block = pass.last_block - block;
    ThreadCoordinate at =
        layout.template CoordinateOf<Kind>(block, get_thread_local_1d_id(), extent.rows);
    // In a loop, finding the coordinate again is cheaper than keeping it in registers.
    [[maybe_unused]] const auto find_again = [&] {
      return layout.template CoordinateOf<Kind>(
          block, optimization_barrier(get_thread_local_1d_id()), extent.rows);
    };

    // The inputs were ready before the reducing launch let the mapping one start.
    if (stage != Stage::kMap) wait_for_previous_kernel();
    // Behind a kernel with clusters, an early start can cost more than it saves.
    if (stage == Stage::kReduce || (stage == Stage::kWhole && get_cluster_size() == 1))
      allow_next_kernel();

    Array<typename Calls::Element, kAcross> rows{};
    ForEachRow(layout, at, Tensors::RowInputs::Size() > 0,
               [&](int i, const auto& offsets) { rows[i] = Calls::LoadRow(tensors, offsets); });
    ThreadTile tile{op, tensors, rows};
    States states = empty_states<kAcross>(op);
    if constexpr (kIterates) {
      WAVEKIT_NO_UNROLL
      for (int iteration = 0; kMaps || stage != Stage::kMap; ++iteration) {
        tile.Load(SlicesOf(layout, tensors, find_again(), iteration));
        if (stage == Stage::kMap) break;
        op.Merge(states[0], tile.Reduce()[0]);
        if (iteration + 1 == layout.Iterations()) break;
        if (kMaps && layout.IsSpilled(iteration)) tile.Spill(Merger::kExchangeBytes);
      }
      at = find_again();
    } else if (kMaps || stage != Stage::kMap) {
      Load(tile, layout, tensors, at, extent);
      if (stage != Stage::kMap) states = tile.Reduce();
    }

    if (stage == Stage::kMap) ReadPartials(op, pass, layout, at, states);
    if (stage != Stage::kMap || pass.splits > 1) Merger::Merge(op, at, layout.Threads(), states);
    if (stage == Stage::kReduce) return WritePartials(pass, layout, at, states);
    ForEachRow(layout, at, Tensors::RowOutputs::Size() > 0 && at.reports,
               [&](int i, const auto& offsets) {
                 Calls::Report(op, states[i], rows[i], tensors, offsets);
               });

    if constexpr (kMaps) {
      Array<typename Calls::Constants, kAcross> constants{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kAcross; ++i) constants[i] = Calls::Finish(op, states[i], rows[i]);
      if constexpr (kIterates) {
        // Backwards, since the latest iterations are the likeliest to be in the cache.
        WAVEKIT_NO_UNROLL
        for (int iteration = layout.Iterations() - 1;;) {
          tile.Map(constants);
          if (--iteration < 0) break;
          tile.Load(SlicesOf(layout, tensors, find_again(), iteration),
                    layout.IsSpilled(iteration) ? Merger::kExchangeBytes : -1);
        }
      } else {
        tile.Map(constants, at.row_mask);
      }
    }
    Merger::End();
  }

 private:
  using States = Array<State, kAcross>;
  using ThreadTile = std::conditional_t<
      is_contiguous(Kind), ContiguousTile<Op, Tensors, kAlong, kTile.items>,
      SliceTile<Op, Tensors, SliceShape{kAlong * kAcross, kTile.items}, kAcross>>;

  WAVEKIT_DEVICE static auto SlicesOf(const Layout& layout, const Tensors& tensors,
                                      const ThreadCoordinate& at, int iteration) {
    return layout.template SlicesOf<Tensors::kAligned, Kind == Regime::kShortRows>(
        tensors[Number<Tensors::kAligned>{}], at, iteration);
  }

  WAVEKIT_DEVICE static void Load(ThreadTile& tile, const Layout& layout,
                                  [[maybe_unused]] const Tensors& tensors,
                                  const ThreadCoordinate& at,
                                  [[maybe_unused]] const RowExtent<1>& extent) {
    if constexpr (is_contiguous(Kind)) {
      tile.Load(SlicesOf(layout, tensors, at, 0));
    } else {
      const ThreadSlice<kCount> slice = layout.SliceOf(at, layout.RowOffsets(at));
      // A ragged vector at either end of the tensor is read element by element.
      const bool whole_vectors =
          Kind != Regime::kRaggedColumns ||
          extent.valid[0].Holds(slice.address[0], (slice.count - 1) * slice.step[0] + kAcross);
      tile.Load(slice, whole_vectors ? kAllRows : at.row_mask);
    }
  }

  // If `wanted`, calls `visit(i, offsets)` for each of the thread's rows.
  template <class Visit>
  WAVEKIT_DEVICE static void ForEachRow(const Layout& layout, const ThreadCoordinate& at,
                                        bool wanted, const Visit& visit) {
    if (!wanted || !at.has_rows) return;
    const Offsets<kCount> offsets = layout.RowOffsets(at);
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) visit(i, layout.RowAfter(offsets, i));
  }

  // Calls `visit(i, partial)` for each of the thread's rows that a tile has room for.
  template <class Visit>
  WAVEKIT_DEVICE static void ForEachPartial(const Pass<State>& pass, const Layout& layout,
                                            const ThreadCoordinate& at, long_index_t split,
                                            const Visit& visit) {
    const long_index_t first = split * pass.split_size + at.tile * layout.TileRows() + at.first_row;
    WAVEKIT_UNROLL
    for (int i = 0; i < kAcross; ++i) {
      if (Kind != Regime::kRaggedColumns ||
          static_cast<unsigned>(at.first_row + i) < static_cast<unsigned>(layout.TileRows()))
        visit(i, pass.partials[first + i]);
    }
  }

  WAVEKIT_DEVICE static void WritePartials(const Pass<State>& pass, const Layout& layout,
                                           const ThreadCoordinate& at, const States& states) {
    if (!at.in_tile || at.lane != 0) return;
    ForEachPartial(pass, layout, at, at.tile_block,
                   [&](int i, State& partial) { partial = states[i]; });
  }

  WAVEKIT_DEVICE static void ReadPartials(const Op& op, const Pass<State>& pass,
                                          const Layout& layout, const ThreadCoordinate& at,
                                          States& states) {
    wait_for_previous_kernel();
    // A single split is the total, which every lane reads.
    WAVEKIT_NO_UNROLL
    for (int split = pass.splits > 1 ? at.lane : 0; at.in_tile && split < pass.splits;
         split += layout.Threads().Lanes()) {
      ForEachPartial(pass, layout, at, split,
                     [&](int i, State partial) { op.Merge(states[i], partial); });
    }
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
