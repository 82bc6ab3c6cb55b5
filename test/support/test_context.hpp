// Contexts for the kinds of device that plans tell apart.
#pragma once

#include "wavekit/runtime/context.hpp"

namespace wavekit_test {

namespace wk = wavekit;

// The device as it is, then with AMD's limits if it has more. On the emulator, the second also
// shuffles threads and blocks.
template <class Check>
void on_each_kind_of_device(Check&& check) {
  wk::Context whole;
  check(whole);
  wk::Context limited{
      nullptr,
      {.limits = {.multiprocessors = 5, .shared_bytes_per_block = 65536, .max_cluster_size = 1}}};
#if defined(WAVEKIT_EMULATE)
  const wk::emulator::Settings before = wk::emulator::settings();
  wk::emulator::settings().shuffle_seed = before.shuffle_seed + 1;
#endif
  check(limited);
#if defined(WAVEKIT_EMULATE)
  wk::emulator::settings() = before;
#endif
}

}  // namespace wavekit_test
