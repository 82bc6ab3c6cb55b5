// Collectives that a launch can't serve. The emulator reports each.
#include <gtest/gtest.h>

#include <string>

#include "support/values.hpp"
#include "wavekit/collective.hpp"

namespace wavekit_test {
namespace {

template <class Kernel>
std::string error_in_block(int threads, const Kernel& kernel) {
  wk::Context ctx;
  return error_of([&] { wk::launch(ctx, kernel, {.block = threads, .shared_bytes = 1024}); });
}

TEST(CollectiveMisuse, GroupsThatTheWaveOrTheBlockLacks) {
  const std::string wave = std::to_string(wk::kWaveSize);
  for (const int lanes : {2 * wk::kWaveSize, 3, 0}) {
    EXPECT_EQ(error_in_block(128, [lanes] { wk::lanes_reduce(1, wk::reduce::Add{}, lanes); }),
              "emulator: lanes_reduce: lanes = " + std::to_string(lanes) +
                  " is not a power of two up to the wave's " + wave + " (block 0)");
  }
  EXPECT_EQ(error_in_block(80,
                           [] {
                             wk::block_reduce(1, wk::reduce::Add{},
                                              *wk::shared_memory<wk::BlockScratch<int>>());
                           }),
            "emulator: wave_reduce: a block of 80 threads is not whole groups of " + wave +
                " lanes (block 0)");
}

TEST(CollectiveMisuse, GroupsOfNoThreadsOrTooMany) {
  for (const int size : {0, 513}) {
    EXPECT_EQ(error_in_block(64,
                             [size] {
                               wk::group_reduce(1, wk::reduce::Add{}, {size, 2},
                                                wk::shared_memory<int>());
                             }),
              "emulator: group_reduce: no block has " + std::to_string(size) +
                  " threads that are 2 apart (block 0)");
  }
}

TEST(CollectiveMisuse, ATileForAnotherSizeOfBlock) {
  using Row = wk::TileLayout<wk::Sequence<256>, wk::Sequence<256>>;
  float row[256] = {};
  const auto view = wk::make_tensor_view(row, {256});
  const auto normalize = [view] {
    auto tile = wk::load_tile<Row>(view, wk::make_multi_index(0));
    wk::block_softmax(tile, *wk::shared_memory<wk::BlockScratch<wk::SoftmaxState<float>>>());
  };
  const std::string reason = ": the tile is laid out for 256 threads, but the block has ";
  EXPECT_EQ(error_in_block(256, normalize), "no error");
  EXPECT_EQ(error_in_block(128, normalize), "emulator: load_tile" + reason + "128 (block 0)");
  EXPECT_EQ(error_in_block(512, normalize), "emulator: block_softmax" + reason + "512 (block 0)");
}

}  // namespace
}  // namespace wavekit_test
