// Policies that send small copies to each of the kernels.
#pragma once

#include "wavekit/ops/copy/policy.hpp"

namespace wavekit_test {

namespace wk = wavekit;

struct AlwaysTiles : wk::CopyPolicy {
  static constexpr int kSmallElements = 0;
  static constexpr int kAlignedRowBytes = 1 << 30;
  static constexpr int kUnalignedRowBytes = 1 << 30;
};

struct SmallTiles : AlwaysTiles {
  static constexpr int kTileBytes = 1500;
  static constexpr int kTileThreads = 64;
  static constexpr int kOutputRunPercent = 300;
};

struct AlwaysSmall : AlwaysTiles {
  static constexpr int kSmallElements = 1 << 20;
};

struct NoTiles : wk::CopyPolicy {
  static constexpr int kSmallElements = 0;
  static constexpr int kTileBytes = 0;
};

}  // namespace wavekit_test
