// Every element type that the quick tests leave out, in every regime.
#include <gtest/gtest.h>

#include <cstdint>

#include "ops/topk/check.hpp"

namespace wavekit_test {
namespace {

template <class T>
class TopkOfType : public ::testing::Test {};

using Types = ::testing::Types<wk::half_t, wk::f8_t, wk::bf8_t, wk::f8_fnuz_t, wk::bf8_fnuz_t,
                               std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                               std::uint32_t, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(TopkOfType, Types, );

TYPED_TEST(TopkOfType, EqualsAStableSort) {
  wk::Context ctx;
  for (int regime = 1; regime <= static_cast<int>(wk::TopkRegime::kRadix); ++regime) {
    for (const int length : {31, 1000, 9001}) {
      check_topk<TypeParam>(ctx, {.x = {{10, length}, {}, regime},
                                  .k = 7,
                                  .largest = (regime + length) % 2 == 0,
                                  .tuning = {static_cast<wk::TopkRegime>(regime)}});
    }
  }
}

}  // namespace
}  // namespace wavekit_test
