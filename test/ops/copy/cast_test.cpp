#include "ops/copy/cast_checks.hpp"
#include "support/guarded_tensor.hpp"

namespace wavekit_test {
namespace {

TEST(Cast, EveryEightBitInput) {
  check_casts_from<wk::f8_t, wk::half_t, wk::bf8_fnuz_t>();
  check_casts_from<wk::bf8_t, float, wk::f8_t>();
  check_casts_from<wk::f8_fnuz_t, wk::bhalf_t>();
  check_casts_from<wk::bf8_fnuz_t, double>();
  check_casts_from<std::uint8_t, wk::half_t>();
  check_casts_from<std::int8_t, std::uint64_t>();
  check_casts_from<bool, wk::bhalf_t>();
}

TEST(Cast, EverySixteenBitInput) {
  check_casts_from<wk::half_t, float, wk::bf8_t, std::int8_t, bool>();
  check_casts_from<wk::bhalf_t, wk::half_t, wk::f8_t>();
  check_casts_from<std::int16_t, wk::bhalf_t>();
  check_casts_from<std::uint16_t, wk::half_t>();
}

TEST(Cast, EveryRoundingBoundary) {
  check_casts_from<float, wk::half_t, wk::bhalf_t, wk::f8_t, wk::bf8_t, wk::f8_fnuz_t,
                   wk::bf8_fnuz_t, std::uint32_t>();
  check_casts_from<double, float, wk::half_t, wk::f8_t, std::int64_t>();
  check_casts_from<std::int64_t, float, std::int16_t>();
}

TEST(Cast, ChangesLayoutAndTypeTogether) {
  wk::Context ctx;
  const Extents lengths{3, 70, 37};
  const auto values = random_values<float>(product(lengths), 1, -500, 500);
  std::vector<wk::f8_t> expected;
  expected.reserve(values.size());
  for (const float value : values) expected.push_back(wk::type_convert<wk::f8_t>(value, false));
  for (const Extents& strides : {Extents{}, Extents{1, 3, 211}, Extents{-5200, 74, 2}}) {
    const GuardedTensor<float> x(ctx, {lengths, {}, 1}, values);
    GuardedTensor<wk::f8_t> y(ctx, {lengths, strides, 5});
    wk::cast(ctx, x, y, {.saturate = false});
    EXPECT_TRUE(same_bits(y.Get(), expected));
  }
}

TEST(Cast, WorksInPlace) {
  wk::Context ctx;
  const auto values = random_values<float>(900, 1, 0, 1e6);
  const GuardedTensor<float> x(ctx, {{300, 3}, {5, 1}, 1}, values);
  wk::cast(ctx, x,
           wk::make_tensor_view(reinterpret_cast<int*>(x.Data()), x.Lengths(), x.Strides()));
  std::vector<float> expected;
  expected.reserve(values.size());
  for (const float value : values) expected.push_back(wk::bit_cast<float>(static_cast<int>(value)));
  EXPECT_TRUE(same_bits(x.Get(), expected));
}

TEST(Cast, RefusesBadArguments) {
  wk::Context ctx;
  const GuardedTensor<float> x(ctx, {{8}});
  const auto cast_to = [&](auto* data, int length) {
    return error_of([&] {
      wk::cast(ctx, wk::make_tensor_view(x.Data(), {8}), wk::make_tensor_view(data, {length}));
    });
  };
  auto* const halves = reinterpret_cast<wk::half_t*>(x.Data());
  EXPECT_EQ(cast_to(halves, 7), "cast: y has lengths {7}, but x has {8}");
  EXPECT_TRUE(cast_to(halves, 8).starts_with("cast: y may overlap x"));
  EXPECT_TRUE(x.IsUntouched());
}

}  // namespace
}  // namespace wavekit_test
