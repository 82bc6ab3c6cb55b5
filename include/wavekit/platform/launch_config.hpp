// What a device offers and what a launch asks of it, in the same terms on every back end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr int kMaxBlockSize = 1024;
inline constexpr int kMaxClusterSize = 16;
inline constexpr int kMinWaveSize = 32;
inline constexpr int kMaxWaveSize = 64;
inline constexpr int kMaxWavesPerBlock = kMaxBlockSize / kMinWaveSize;
// The widest load or store of one lane.
inline constexpr int kVectorBytes = 16;
// The most that every back end passes to a kernel as parameters.
inline constexpr std::size_t kMaxParameterBytes = 4096;

struct DeviceProperties {
  char name[256] = {};
  int wave_size = 32;
  int multiprocessors = 1;
  int threads_per_multiprocessor = 2048;
  int shared_bytes_per_block = 64 * 1024;
  int shared_bytes_per_multiprocessor = 64 * 1024;
  int max_cluster_size = 1;  // 1 where the device, or the code compiled for it, has no clusters
  std::int64_t cache_bytes = 0;
  std::int64_t max_grid_threads = (std::int64_t{1} << 32) - 1;
  bool overlaps_launches = false;
  // Whether memory can be allocated and freed in stream order. Otherwise freeing waits for the
  // device.
  bool has_memory_pools = false;
  bool reads_host_memory = false;  // even what is neither pinned nor managed

  // The most blocks of this size in one launch.
  constexpr std::int64_t MaxGrid(int block) const {
    const std::int64_t by_threads = max_grid_threads / block;
    return by_threads < INT32_MAX ? by_threads : INT32_MAX;
  }
};

namespace platform {

enum class MemoryKind { kDevice, kMappedHost, kUnreachable };

// A launch that has been checked against the device.
struct Launch {
  unsigned grid;
  unsigned block;
  unsigned shared_bytes;
  unsigned cluster;
  bool early_start;
};

// A kernel may promise `kMaxThreads` a block and ask for registers to fit `kMinBlocks` such blocks.
template <class Kernel>
inline constexpr int kMaxThreadsOf = [] {
  if constexpr (requires { Kernel::kMaxThreads; }) {
    return Kernel::kMaxThreads;
  } else {
    return kMaxBlockSize;
  }
}();

template <class Kernel>
inline constexpr int kMinBlocksOf = [] {
  if constexpr (requires { Kernel::kMinBlocks; }) {
    return Kernel::kMinBlocks;
  } else {
    return 1;
  }
}();

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
