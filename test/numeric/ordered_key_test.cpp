#include "wavekit/numeric/ordered_key.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

template <class T>
struct KeysAndBack {
  WAVEKIT_DEVICE void operator()(wk::KeyOrder<T> order, const T* in, std::uint64_t* keys,
                                 T* back) const {
    const int i = wk::get_thread_local_1d_id();
    keys[i] = order.KeyOf(in[i]);
    back[i] = wk::type_convert<T>(order.ValueOf(order.KeyOf(in[i])));
  }
};

// Every pattern of the top byte, with random or no bits under it.
template <class T>
void check_order() {
  using Bits = wk::unsigned_of_size_t<sizeof(T)>;
  constexpr int kCount = 512;
  Random random{sizeof(T)};
  std::vector<T> values(kCount);
  for (int i = 0; i < kCount; ++i) {
    const std::uint64_t bits = std::uint64_t{i % 256U} << 56 | (i < 256 ? 0 : random.Bits() >> 8);
    values[i] = wk::bit_cast<T>(static_cast<Bits>(bits >> (64 - 8 * sizeof(T))));
  }
  wk::Context ctx;
  const GuardedTensor<T> in{ctx, {{kCount}}, values};
  const GuardedTensor<T> back{ctx, {{kCount}}};
  const GuardedTensor<std::uint64_t> out{ctx, {{kCount}}};
  for (const bool largest : {true, false}) {
    wk::launch(ctx, KeysAndBack<T>{}, {.block = kCount}, wk::KeyOrder<T>{largest}, in.Data(),
               out.Data(), back.Data());
    const std::vector<std::uint64_t> keys = out.Get();
    const std::vector<T> decoded = back.Get();
    for (int i = 0; i < kCount; ++i) {
      const long double a = widen(values[i]);
      ASSERT_TRUE(std::isnan(a) ? std::isnan(widen(decoded[i])) : widen(decoded[i]) == a) << a;
      ASSERT_EQ(keys[i] >> (wk::KeyOrder<T>::kKeyBits - 1) >> 1, 0U);
      for (int j = i % 7; j < kCount; j += 7) {
        const long double b = widen(values[j]);
        const bool less = std::isnan(b) ? !std::isnan(a) : a < b;
        ASSERT_EQ(largest ? keys[i] < keys[j] : keys[j] < keys[i], less) << a << ", " << b;
      }
    }
  }
}

TEST(KeyOrder, FollowsTheValuesOfEachKindOfType) {
  check_order<float>();
  check_order<double>();
  check_order<wk::half_t>();
  check_order<wk::f8_t>();
  check_order<wk::bf8_fnuz_t>();
  check_order<std::int16_t>();
  check_order<std::uint32_t>();
  check_order<std::int64_t>();
}

}  // namespace
}  // namespace wavekit_test
