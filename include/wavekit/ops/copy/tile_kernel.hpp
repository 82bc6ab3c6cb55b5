// Moves one tile a block. Each run's place is worked out once, and listed in shared memory.
#pragma once

#include "wavekit/engine/extent.hpp"
#include "wavekit/ops/copy/tile_reader.hpp"
#include "wavekit/ops/copy/tile_writer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TileKernel {
  static constexpr int kMaxThreads = kMaxTileThreads;
  static constexpr int kMinBlocks = 4;

  // The plan is Dynamic or Static. `extent.rows` is the outermost length, if the plan has chunks.
  template <Source S, Sink Y, class PlanArgument>
  WAVEKIT_DEVICE void operator()(const S& source, const Y& sink, const RowExtent<1>& extent,
                                 const PlanArgument& plan_argument) const {
    const TilePlan& plan = *plan_argument;
    const bool has_chunks = PlanArgument::kIsStatic && plan.chunk > 0;
    const int chunk = has_chunks ? get_block_1d_id() / plan.tiles.Count() : 0;
    WalkPlace tile = plan.tiles(get_block_1d_id() - chunk * plan.tiles.Count());
    if (has_chunks) {
      const long_index_t first =
          math::min(long_index_t{chunk} * plan.chunk, extent.rows - plan.chunk);
      tile.offsets[kSink] += first * plan.chunk_strides[kSink];
      tile.offsets[kSource] += first * plan.chunk_strides[kSource];
    }
    const long_index_t address = plan.origins[kSource] + tile.offsets[kSource];
    const int offset =
        SharedTile<staging_t<S>>::Start() + plan.tile_origin +
        misalignment<kStagedWidth<S>>(source, address) * static_cast<int>(sizeof(staging_t<S>));
    const TileReader<S> reader(plan, source, extent.valid[0]);
    const TileWriter<S, Y> writer(plan, source, sink);
    reader.ListRuns(address, offset, tile.marks);
    writer.ListLaps(plan.origins[kSink] + tile.offsets[kSink], offset, tile.marks);
    wait_for_previous_kernel();
    allow_next_kernel();
    block_sync_lds();
    reader.Read();
    writer.FillTable();
    block_sync_lds();
    writer.WriteVectors();
    writer.WriteEdges(tile.marks);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
