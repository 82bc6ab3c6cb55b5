#include "ops/copy/cast_checks.hpp"

namespace wavekit_test {
namespace {

template <class... Ts>
void check_every_pair() {
  (check_casts_from<Ts, Ts...>(), ...);
}

TEST(CastFull, EveryTypeToEveryType) {
  check_every_pair<double, float, wk::half_t, wk::bhalf_t, wk::f8_t, wk::bf8_t, wk::f8_fnuz_t,
                   wk::bf8_fnuz_t, bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                   std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>();
}

}  // namespace
}  // namespace wavekit_test
