#include "wavekit/tensor/atomic.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

constexpr int kThreads = 128;

// Neighbouring totals share a word if they are narrow. The counter is in shared memory.
struct EveryAtomic {
  template <class T>
  WAVEKIT_DEVICE void operator()(T* totals, T* tickets) const {
    const int thread = wk::get_thread_local_1d_id();
    T* counter = wk::shared_memory<T>();
    if (thread == 0) *counter = 0;
    wk::block_sync_lds();
    tickets[wk::get_block_1d_id() * kThreads + thread] = wk::atomic_add(counter, 1);
    wk::atomic_add(totals, -1);
    wk::atomic_max(totals + 1, static_cast<T>(thread - 100));
    wk::atomic_min(totals + 2, static_cast<T>(thread - 100));
    if (thread < 3) wk::atomic_reduce(totals + 3, 2, wk::reduce::Mul{});
    if constexpr (wk::FloatingElement<T>)
      wk::atomic_max(totals + 1, wk::NumericLimits<T>::QuietNaN());
  }
};

template <class T>
void check_atomics() {
  wk::Context ctx;
  const GuardedTensor<T> totals{ctx, {{4}}, values_of<T>({6, -3, 0, 3})};
  const GuardedTensor<T> tickets{ctx, {{2 * kThreads}}};
  wk::launch(ctx, EveryAtomic{}, {.grid = 2, .block = kThreads, .shared_bytes = 8}, totals.Data(),
             tickets.Data());
  EXPECT_TRUE(same_bits(totals.Get(), values_of<T>({-250, 27, -100, 192})))
      << wk::element_name<T>();
  std::vector<T> taken = tickets.Get();
  std::sort(taken.begin(), taken.end());
  for (int i = 0; i < 2 * kThreads; ++i) ASSERT_EQ(widen(taken[i]), i / 2) << wk::element_name<T>();
}

TEST(Atomics, OfEveryWidthAndSign) {
  check_atomics<std::int16_t>();
  check_atomics<std::int32_t>();
  check_atomics<std::int64_t>();
  check_atomics<wk::half_t>();
  check_atomics<wk::bhalf_t>();
  check_atomics<float>();
  check_atomics<double>();
}

}  // namespace
}  // namespace wavekit_test
