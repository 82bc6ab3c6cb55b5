#include "wavekit/functor/math_functions.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

struct EveryFunction {
  template <class T>
  WAVEKIT_DEVICE void operator()(const T* in, T* out) const {
    const T x = in[wk::get_block_1d_id()];
    out += 5 * wk::get_block_1d_id();
    out[0] = wk::math::exp(x);
    out[1] = wk::math::log(x);
    out[2] = wk::math::sqrt(x);
    out[3] = wk::math::rsqrt(x);
    out[4] = wk::math::abs(x);
  }
};

template <class T>
void check_functions(double last_places) {
  const auto least_normal = widen(wk::NumericLimits<T>::Min());
  const auto epsilon = widen(wk::NumericLimits<T>::Epsilon());
  std::vector<T> xs = random_values<T>(300, 1, -87, 88);
  for (const T x : values_of<T>({0.0, -0.0, 1, 1.001, kInf, -kInf, kNan, 1e4, -1e4,
                                 static_cast<double>(least_normal / 8)}))
    xs.push_back(x);
  const int count = static_cast<int>(xs.size());
  wk::Context ctx;
  const GuardedTensor<T> in{ctx, {{count}}, xs};
  const GuardedTensor<T> out{ctx, {{count, 5}}};
  wk::launch(ctx, EveryFunction{}, {.grid = count, .block = 1}, in.Data(), out.Data());
  const std::vector<T> results = out.Get();
  for (int i = 0; i < 5 * count; ++i) {
    const long double x = widen(xs[i / 5]);
    const long double exact[] = {std::exp(x), std::log(x), std::sqrt(x), 1 / std::sqrt(x),
                                 std::abs(x)};
    const long double rounded = widen(wk::type_convert<T>(exact[i % 5]));
    const long double got = widen(results[i]);
    const long double bound = last_places * epsilon * std::max(std::abs(rounded), least_normal);
    EXPECT_TRUE(got == rounded || (std::isnan(got) && std::isnan(rounded)) ||
                (std::isfinite(rounded) && std::abs(got - exact[i % 5]) <= bound))
        << "function " << i % 5 << " of the " << wk::element_name<T>() << " " << x << " is " << got;
  }
}

TEST(MathFunctions, AreWithinTwoLastPlaces) {
  check_functions<float>(2);
  check_functions<double>(2);
  check_functions<wk::half_t>(0.51);
}

static_assert(wk::math::abs(-3) == 3 && wk::math::abs(INT32_MIN) == INT32_MIN &&
              !wk::math::isnan(1));

// The scalar 1.0004 would be 1 as a half.
static_assert((wk::half2_t{2047, 1} * 1.0004F)[0] == 2048);
static_assert((12 / wk::int32x2_t{3, 4} - 1)[1] == 2);
static_assert((wk::uint8x2_t{200, 1} / 256)[0] == 0 && (1000 / wk::uint8x2_t{200, 1})[0] == 5);
static_assert([] {
  wk::float2_t x{1, 2};
  x *= 3;
  x += x;
  return (1 - x)[1];
}() == -11);

template <class V, class S>
constexpr bool kMultiplies = requires(V v, S s) { v * s; };
static_assert(kMultiplies<wk::float2_t, wk::half_t> && !kMultiplies<wk::int32x2_t, float>);

}  // namespace
}  // namespace wavekit_test
