// Moves one tile a block. Each run's place is worked out once, and listed in shared memory.
#pragma once

#include "wavekit/ops/copy/tile_reader.hpp"
#include "wavekit/ops/copy/tile_writer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TileKernel {
  static constexpr int kMaxThreads = kMaxTileThreads;
  static constexpr int kMinBlocks = 4;

  template <Source S, Sink Y>
  WAVEKIT_DEVICE void operator()(const TilePlan& plan, const S& source, const Y& sink) const {
    const WalkPlace tile = plan.tiles(get_block_1d_id());
    const long_index_t address = plan.origins[kSource] + tile.offsets[kSource];
    const int offset =
        SharedTile<staging_t<S>>::Start() + plan.tile_origin +
        misalignment<kStagedWidth<S>>(source, address) * static_cast<int>(sizeof(staging_t<S>));
    const TileReader<S> reader(plan, source);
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
