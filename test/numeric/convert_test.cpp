#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "support/float_reference.hpp"
#include "support/guarded_tensor.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/runtime/launch.hpp"

namespace {

using namespace wavekit;
using namespace wavekit_test;

constexpr int kLanes = 4;
constexpr int kThreads = 64;

// Fills the first half of y one value at a time, and the second a vector at a time.
struct Convert {
  template <class X, class Y>
  WAVEKIT_DEVICE void operator()(const X* x, Y* y, int count, bool saturate) const {
    WAVEKIT_NO_UNROLL
    for (int i = get_thread_local_1d_id() * kLanes; i < count; i += kThreads * kLanes) {
      WAVEKIT_NO_UNROLL
      for (int lane = i; lane < i + kLanes; ++lane) y[lane] = type_convert<Y>(x[lane], saturate);
      *reinterpret_cast<Vector<Y, kLanes>*>(y + count + i) =
          type_convert<Y>(*reinterpret_cast<const Vector<X, kLanes>*>(x + i), saturate);
    }
  }
};

// ONNX's non-saturating table keeps the sign of everything, NaN too, in these two formats.
template <class Y, class X>
bool has_sign_of([[maybe_unused]] Y result, [[maybe_unused]] X input) {
  if constexpr ((std::is_same_v<Y, f8_t> || std::is_same_v<Y, bf8_t>) && FloatingElement<X>) {
    return result.bits >> 7 ==
           bit_cast<unsigned_of_size_t<sizeof(X)>>(input) >> (8 * sizeof(X) - 1);
  } else {
    return true;
  }
}

template <class Y, class X>
void check_conversion(std::vector<X> inputs) {
  inputs.resize(math::integer_least_multiple(inputs.size(), kLanes));
  const int count = static_cast<int>(inputs.size());
  Context ctx;
  const GuardedTensor<X> x(ctx, {{count}}, inputs);
  for (const bool saturate : {true, false}) {
    const GuardedTensor<Y> y(ctx, {{2 * count}});
    launch(ctx, Convert{}, {.block = kThreads}, x.Data(), y.Data(), count, saturate);
    const std::vector<Y> on_device = y.Get();
    for (int i = 0; i < count; ++i) {
      const long double right = converted<Y>(exact(inputs[i]), saturate);
      for (const Y result :
           {type_convert<Y>(inputs[i], saturate), on_device[i], on_device[count + i]}) {
        if (same_number(exact(result), right) && (saturate || has_sign_of(result, inputs[i]))) {
          continue;
        }
        FAIL() << element_name<X>() << ' ' << exact(inputs[i]) << " (input " << i << ") to "
               << element_name<Y>() << " gave " << exact(result) << ", not " << right
               << "; saturate " << saturate;
      }
    }
  }
}

template <class T>
void check_format() {
  const FloatReference reference = reference_of(T{});
  check_conversion<float>(every_value<T>());
  check_conversion<T>(around<float>(reference.Boundaries()));
  check_conversion<T>(around<double>(reference.Boundaries()));
  for (const T x : every_value<T>()) ASSERT_EQ(is_nan(x), std::isnan(exact(x)));

  using Limits = NumericLimits<T>;
  EXPECT_TRUE(exact(Limits::Max()) == reference.max && exact(Limits::Lowest()) == -reference.max);
  EXPECT_TRUE(exact(Limits::Min()) == std::ldexp(1.0, 1 - reference.bias));
  EXPECT_TRUE(exact(Limits::Epsilon()) == std::ldexp(1.0, -reference.mantissa_bits));
  EXPECT_TRUE(exact(Limits::Infinity()) == (reference.has_infinity ? kInf : reference.max));
  EXPECT_TRUE(std::isnan(exact(Limits::QuietNaN())));
  static_assert(std::is_trivial_v<T> && Element<T> && std::is_same_v<compute_type_t<T>, float>);
}

TEST(Convert, Half) { check_format<half_t>(); }
TEST(Convert, Bfloat16) { check_format<bhalf_t>(); }
TEST(Convert, E4M3) { check_format<f8_t>(); }
TEST(Convert, E5M2) { check_format<bf8_t>(); }
TEST(Convert, E4M3Fnuz) { check_format<f8_fnuz_t>(); }
TEST(Convert, E5M2Fnuz) { check_format<bf8_fnuz_t>(); }

TEST(Convert, BetweenSmallFloats) {
  check_conversion<bhalf_t>(every_value<half_t>());
  check_conversion<f8_t>(every_value<bhalf_t>());
  check_conversion<bf8_t>(every_value<half_t>());
}

TEST(Convert, IntegersRoundOnce) {
  const std::vector<double> points = reference_of(bhalf_t{}).Boundaries();
  check_conversion<bhalf_t>(around<std::int32_t>(points));
  check_conversion<bhalf_t>(around<std::int64_t>(points));
  check_conversion<bhalf_t>(around<std::uint64_t>(points));
  check_conversion<half_t>(around<std::int64_t>(reference_of(half_t{}).Boundaries()));
}

TEST(Convert, ToIntegersTruncatesAndSaturates) {
  std::vector<double> points{0, 0.5, 2.5, 3, 127, 255, 0x1p31 - 1, 0x1p32 - 1};
  for (int log = 0; log <= 65; ++log) points.push_back(std::ldexp(1.0, log));
  check_conversion<std::int8_t>(around<float>(points));
  check_conversion<std::int32_t>(around<float>(points));
  check_conversion<std::uint32_t>(around<float>(points));
  check_conversion<std::int64_t>(around<float>(points));
  check_conversion<std::int32_t>(around<double>(points));
  check_conversion<std::uint64_t>(around<double>(points));
  check_conversion<std::uint8_t>(every_value<half_t>());
}

static_assert(type_convert<bhalf_t>(3) == 3.0F);
static_assert(type_convert<bhalf_t>(0.2691408770292272) == 0.26953125F);
static_assert(is_nan(type_convert<bhalf_t>(bit_cast<float>(0x7F800001))));
static_assert(type_convert<half_t>(63343.99805) == 63328);
static_assert(type_convert<f8_t>(1000) == 448 && type_convert<f8_t>(464, false) == 448);
static_assert(is_nan(type_convert<f8_t>(465, false)) && is_nan(f8_fnuz_t::FromBits(0x80)));
static_assert(type_convert<std::int64_t>(0x1p63) == INT64_MAX && type_convert<unsigned>(-3.0) == 0);
static_assert(type_convert<std::int8_t>(300) == 44 && type_convert<half_t>(true) == 1);
static_assert(type_convert<bool>(0.25F) && !type_convert<bool>(half_t{-0.0F}));
static_assert(NumericLimits<std::int8_t>::Lowest() == -128 && NumericLimits<bool>::Max());
static_assert(NumericLimits<std::uint64_t>::Max() == UINT64_MAX);
static_assert(NumericLimits<double>::Epsilon() == 0x1p-52 &&
              NumericLimits<float>::Min() == 0x1p-126);
static_assert(std::is_same_v<element_type_t<const __half>, half_t>);
static_assert(std::is_same_v<element_type_t<__hip_fp8_e5m2_fnuz>, bf8_fnuz_t>);

TEST(Convert, LongDoublesRoundOnce) {
  const long double past_tie = std::nextafter(2049.0L, 3000.0L);
  EXPECT_EQ(float{type_convert<half_t>(past_tie)}, 2050);
  EXPECT_EQ(float{half_t{-past_tie}}, -2050);
  EXPECT_EQ(type_convert<int>(std::nextafter(3.0L, 0.0L)), 2);
  EXPECT_EQ(type_convert<std::int64_t>(-0x1p64L), INT64_MIN);
  EXPECT_EQ(type_convert<std::uint64_t>(0x1p64L), UINT64_MAX);
}

TEST(SmallFloat, TakesPartInArithmetic) {
  half_t x = 1.5;
  x += bhalf_t{2} * x;
  x /= 2;
  EXPECT_EQ(-x + 1, -1.25F);
  EXPECT_STREQ(element_name<bf8_fnuz_t>(), "bf8_fnuz_t");
  EXPECT_STREQ(element_name<long long>(), "int64_t");
  EXPECT_STREQ(element_name<unsigned short>(), "uint16_t");
}

static_assert(std::is_trivial_v<half8_t> && sizeof(half8_t) == 16 && alignof(half8_t) == 16);
static_assert(alignof(float8_t) == 16 && alignof(f8x2_t) == 2 && sizeof(Vector<half_t, 1>) == 2);
static_assert(sizeof(Vector<Array<char, 3>, 2>) == 6);
static_assert(std::is_same_v<vector_type<float, 4>::type, float4_t>);
static_assert(std::is_same_v<vector_type<float, 1>::type, float>);
static_assert(scalar_type<half8_t>::vector_size == 8 &&
              has_same_scalar_type<half2_t, half_t>::value);
static_assert(type_convert<float2_t>(f8x2_t{1, 1000})[1] == 448);
static_assert(!has_same_scalar_type<half2_t, bhalf2_t>::value);
static_assert((half2_t{1, 2} * half2_t::Filled(3))[Number<1>{}] == 6);

TEST(Vector, HoldsLanesInMemoryOrder) {
  auto bytes = int8x8_t::Filled(-1);
  bytes(1) = 2;
  bytes(Number<6>{}) = bytes(1);
  bytes(6) += 3;
  EXPECT_TRUE(
      (bit_cast<Array<std::int8_t, 8>>(bytes) == Array<int, 8>{-1, 2, -1, -1, -1, -1, 5, -1}));
}

TEST(Vector, IsSeenAtEveryWidth) {
  vector_type<half_t, 8> vector{half8_t{0, 1, 2, 3, 4, 5, 6, 7}};
  half_t& fifth = vector.AsType<half_t>()(Number<5>{});
  half2_t& pair = vector.AsType<half2_t>()(Number<2>{});
  pair = half2_t{40, 50};
  EXPECT_EQ(float{fifth}, 50);
  fifth = 9;
  const half4_t upper = vector.AsType<half4_t>()[Number<1>{}];
  EXPECT_TRUE(upper[0] == 40 && upper[1] == 9 && upper[3] == 7);
}

}  // namespace
