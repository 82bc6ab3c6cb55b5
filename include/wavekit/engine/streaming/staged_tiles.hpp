// Brings the tiles of one block into shared memory, one after another.
#pragma once

#include "wavekit/engine/streaming/tiles_plan.hpp"
#include "wavekit/platform/shared_address.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct StagedTile {
  long_index_t address;
  int start;  // its shared address

  int length;  // of each row
};

// The element at a shared address within a tile.
template <class Input, Source S>
WAVEKIT_DEVICE Input read_tile(const S& source, int place) {
  const auto staged =
      Vector<staging_t<S>, 1>::Filled(element_at(&platform::shared_at<staging_t<S>>(place)));
  return type_convert<Input>(decode_staged(source, staged)[0]);
}

// The whole block makes each call together.
template <Source S>
class TileStager {
 public:
  // Nothing outside `valid` is read but the tiles' own elements.
  WAVEKIT_DEVICE TileStager(const S& source, const ReduceTilesPlan& plan, const AddressRange& valid,
                            int rows)
      : source_(source),
        plan_(plan),
        may_over_read_(in_lane_registers(valid.Shrunk(plan.pieces.extent_before + kVectorWidth<S>,
                                                      plan.pieces.extent_after + kVectorWidth<S>))),
        pieces_(plan.pieces.layout),
        rows_(in_lane_registers(rows)) {}

  WAVEKIT_DEVICE StagedTile Start(const SplitCursor::Piece& first_row, int buffer) const {
    const auto [address, length] = first_row;
    constexpr int kLine = kBankLineBytes / sizeof(typename S::stored_type);
    const int skipped = misalignment<kLine>(source_, address) * int{sizeof(staging_t<S>)};
    const StagedTile tile{address, platform::first_shared_address() + buffer + skipped, length};
    Stage<StagingStep::kStart>(tile);
    return tile;
  }

  // For once the thread's own copies have arrived. The tile may then be read.
  WAVEKIT_DEVICE void Finish([[maybe_unused]] const StagedTile& tile) const {
    if constexpr (kFinishesStaging<S>) Stage<StagingStep::kFinish>(tile);
    block_sync_lds();
  }

 private:
  template <StagingStep Step>
  WAVEKIT_DEVICE void Stage(const StagedTile& tile) const {
    pieces_.Stage<Step>(source_, tile.address, plan_.pieces.Counts(rows_, tile.length),
                        &platform::shared_at<staging_t<S>>(tile.start),
                        may_over_read_.Holds(tile.address));
  }

  const S& source_;
  const ReduceTilesPlan& plan_;
  AddressRange
      may_over_read_;  // the addresses of the tiles whose vectors are all within the tensor
  PieceStager pieces_;
  int rows_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
