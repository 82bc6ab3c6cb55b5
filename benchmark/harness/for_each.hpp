// What the harness's own kernels share: a thread for each index, and types chosen at run time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "harness/element.hpp"
#include "wavekit/runtime/launch.hpp"

namespace bench {

template <class F>
struct ForEachKernel {
  static constexpr int kThreads = 256;

  WAVEKIT_DEVICE void operator()(F f, std::int64_t first, std::int64_t end) const {
    const std::int64_t i =
        first + std::int64_t{wk::get_block_1d_id()} * kThreads + wk::get_thread_local_1d_id();
    if (i < end) f(i);
  }
};

template <class F>
void for_each_index(wk::Context& ctx, std::int64_t count, F f) {
  constexpr std::int64_t kPerLaunch = std::int64_t{1} << 30;
  constexpr int kThreads = ForEachKernel<F>::kThreads;
  for (std::int64_t first = 0; first < count; first += kPerLaunch) {
    const auto threads = static_cast<int>(std::min(kPerLaunch, count - first));
    wk::launch(ctx, ForEachKernel<F>{},
               {.grid = (threads + kThreads - 1) / kThreads, .block = kThreads}, f, first, count);
  }
}

template <class... Ts>
WAVEKIT_DEVICE void store(Types<Ts...>, int type_id, void* data, std::int64_t i, double value) {
  ((type_id == kTypeId<Ts> ? void(static_cast<Ts*>(data)[i] = wk::type_convert<Ts>(value))
                           : void()),
   ...);
}

template <class... Ts>
WAVEKIT_DEVICE double load(Types<Ts...>, int type_id, const void* data, std::int64_t i) {
  double value = 0;
  ((type_id == kTypeId<Ts> ? void(value = wk::type_convert<double>(static_cast<const Ts*>(data)[i]))
                           : void()),
   ...);
  return value;
}

}  // namespace bench
