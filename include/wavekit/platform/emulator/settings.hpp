// The device that the emulator imitates, and the order in which it runs threads.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::emulator {

inline std::uint64_t environment_number(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : fallback;
}

struct Settings {
  // Other than 0, threads and blocks run in an order shuffled by this seed, to expose races.
  std::uint64_t shuffle_seed = environment_number("WAVEKIT_EMULATOR_SEED", 0);
  // With 32 lanes only. A Context reads this when it is made.
  bool clusters = environment_number("WAVEKIT_EMULATOR_CLUSTERS", 1) != 0;
  // They are all alike and share their memory, but each has its own streams and events.
  int devices = 1;
};

// Each host thread has its own.
inline Settings& settings() {
  thread_local Settings current;
  return current;
}

// 64 lanes have AMD's limits; 32 have Hopper's, or Ampere's without clusters. Few multiprocessors
// let small tensors reach the plans that fill a device.
inline DeviceProperties device_properties() {
  DeviceProperties device;
  std::string("emulated " + std::to_string(WAVEKIT_EMULATE) + "-lane GPU")
      .copy(device.name, sizeof(device.name) - 1);
  device.wave_size = WAVEKIT_EMULATE;
  device.multiprocessors = 8;
  device.cache_bytes = std::int64_t{4} << 20;
  device.reads_host_memory = true;
  if (device.wave_size == 32) {
    const bool clusters = settings().clusters;
    device.shared_bytes_per_block = (clusters ? 227 : 163) * 1024;
    device.shared_bytes_per_multiprocessor = device.shared_bytes_per_block + 1024;
    device.max_cluster_size = clusters ? kMaxClusterSize : 1;
    device.max_grid_threads = INT64_MAX;
    device.has_memory_pools = true;
  }
  return device;
}

}  // namespace wavekit::inline WAVEKIT_ABI::emulator
