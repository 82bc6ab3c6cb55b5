#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <type_traits>
#include <vector>

#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/multi_index.hpp"

namespace {

using namespace wavekit;

template <class Expected, class Actual>
constexpr bool is(Actual) {
  return std::is_same_v<Expected, Actual>;
}

constexpr Number<0> I0;
constexpr Number<1> I1;
constexpr Number<2> I2;
constexpr Number<3> I3;

static_assert(is<Number<7>>(I2* I3 + I1) && is<Number<-1>>(I2 - I3) && is<Number<-2>>(-I2));
static_assert(is<Number<1>>(I3 / I2) && is<Number<1>>(I3 % I2) && is<int>(I3 + 1));
static_assert(is<LongNumber<5>>(LongNumber<2>{} + I3));
static_assert(is<LongNumber<4295098369>>(Number<65537>{} * Number<65537>{}));
static_assert(is_known_at_compile_time<const Tuple<Number<1>, Sequence<2>>>::value);
static_assert(!is_known_at_compile_time<Tuple<Number<1>, int>>::value);
static_assert(bit_cast<std::uint32_t>(1.0F) == 0x3F800000);

static_assert(math::clamp(-4, 0, 9) == 0 && math::clamp(5, 0, 9) == 5 &&
              is<Number<2>>(math::clamp(I3, I0, I2)));

using Digits = Sequence<5, 7, 9>;
static_assert(is<Number<3>>(Digits::Size()) && is<Number<7>>(Digits{}[I1]) && Digits::At(2) == 9);
static_assert(Digits::Front() == 5 && Digits::Back() == 9);
static_assert(Digits::PushFront(I1, I2) == Sequence<1, 2, 5, 7, 9>{});
static_assert(Digits::PushBack(Sequence<1, 2>{}) == Sequence<5, 7, 9, 1, 2>{});
static_assert(Digits::PopFront() == Sequence<7, 9>{} && Digits::PopBack() == Sequence<5, 7>{});
static_assert(Digits::Extract(I2, I0) == Sequence<9, 5>{});
static_assert(Digits::Modify(I1, I3) == Sequence<5, 3, 9>{});
static_assert(Digits::Reverse() == Sequence<9, 7, 5>{} && Sequence<>::Reverse() == Sequence<>{});
static_assert(Digits::ReorderGivenNew2Old(Sequence<1, 2, 0>{}) == Sequence<7, 9, 5>{});
static_assert(Digits::ReorderGivenOld2New(Sequence<1, 2, 0>{}) == Sequence<9, 5, 7>{});
static_assert(Digits{} * I2 - Sequence<1, 2, 3>{} == Sequence<9, 12, 15>{});
static_assert(I1 + Digits{} / I2 % I3 == Sequence<3, 1, 2>{});
static_assert(arithmetic_sequence_gen<1, 8, 3>::type{} == Sequence<1, 4, 7>{});
static_assert(arithmetic_sequence_gen<3, -1, -2>::type{} == Sequence<3, 1>{});
static_assert(arithmetic_sequence_gen<3, 1, 1>::type{} == Sequence<>{});
static_assert(uniform_sequence_gen<2, 6>::type{} == Sequence<6, 6>{});
static_assert(merge_sequences(Digits{}, Sequence<>{}, Sequence<1>{}) == Sequence<5, 7, 9, 1>{});
using Sorted = sequence_sort<Sequence<4, 1, 3, 1>, math::less<index_t>>;
static_assert(Sorted::type{} == Sequence<1, 1, 3, 4>{});
static_assert(Sorted::sorted2unsorted_map{} == Sequence<1, 3, 2, 0>{});
static_assert(sequence_map_inverse<Sequence<1, 2, 0>>::type{} == Sequence<2, 0, 1>{});
static_assert(!is_valid_sequence_map<Sequence<0, 0>>::value);
static_assert(!is_valid_sequence_map<Digits>::value);
static_assert(reduce_on_sequence(Digits{}, math::multiplies{}, I2) == 630);
static_assert(reduce_on_sequence(Digits{}, math::plus<index_t>{}, I0) == 21);

static_assert(std::is_empty_v<Tuple<Number<1>, Number<1>, Tuple<Number<1>>>>);
static_assert(sizeof(Tuple<Number<1>, int, Number<1>>) == sizeof(int));
static_assert(std::is_trivially_copyable_v<Tuple<int, Number<2>, double>>);
static_assert(is<Tuple<Number<3>, int>>(make_tuple(I1, 2) + make_tuple(I2, I2)));
static_assert(make_tuple(4, I3) * Sequence<2, 5>{} - make_multi_index(1, 2) == make_tuple(7, 13));
static_assert(std::is_aggregate_v<Array<int, 0>> && Array<int, 0>::Size() == 0);
static_assert(is<MultiIndex<2>>(make_multi_index(I1, 2)));
static_assert(make_multi_index(1, 1LL << 40)[1] == 1LL << 40);
static_assert(to_multi_index(make_tuple(I3, 4)) == make_multi_index(3, 4));
static_assert(2 * (make_zero_multi_index<3>() + Digits{}) == make_multi_index(10, 14, 18));

static_assert(is<Number<1>>(math::min(I3, I1, I2)) && math::max(I1, 7, 3L) == 7);
static_assert(is<Number<2>>(math::integer_divide_ceil(I3, I2)));
static_assert(is<Number<4>>(math::integer_least_multiple(I3, I2)));
static_assert(is<Number<6>>(math::lcm(I2, I3)) && math::gcd(12, 18, Number<8>{}) == 2);
static_assert(math::integer_divide_ceil(INT32_MAX, 2) == 1 << 30);
static_assert(is<Number<4>>(math::next_power_of_two(I3)) && math::next_power_of_two(0) == 1);

TEST(Math, AgreesWithTheStandardLibrary) {
  for (int x = -20; x <= 20; ++x) {
    for (int y = -20; y <= 20; ++y) {
      ASSERT_EQ(math::gcd(x, y), std::gcd(x, y));
      ASSERT_EQ(math::lcm(x, y), std::lcm(x, y));
    }
  }
}

TEST(Math, FindsEveryPowerOfTwo) {
  for (int log = 2; log < 62; ++log) {
    const std::int64_t power = std::int64_t{1} << log;
    ASSERT_TRUE(math::is_power_of_two(power) && !math::is_power_of_two(power + 1));
    ASSERT_EQ(math::log2_floor(power), log);
    ASSERT_EQ(math::log2_floor(power - 1), log - 1);
    ASSERT_EQ(math::next_power_of_two(power), power);
    ASSERT_EQ(math::next_power_of_two(power + 1), 2 * power);
  }
}

TEST(Sequence, TakesLambdas) {
  EXPECT_TRUE(Digits::Transform([](index_t x) { return x - 5; }) == (Sequence<0, 2, 4>{}));
  EXPECT_TRUE(generate_sequence([](auto i) { return i * i; }, I3) == (Sequence<0, 1, 4>{}));
  EXPECT_TRUE(generate_sequence([](auto i) { return i + 2; }, I2) == (Sequence<2, 3>{}));
}

TEST(Tuple, IsWrittenThroughCallsTiesAndBindings) {
  auto tuple = make_tuple(1, I2, 2.5);
  tuple(I0) = 4;
  auto& [first, second, third] = tuple;
  third += first * second;
  EXPECT_EQ(tuple[I2], 10.5);

  int x = 0;
  int y = 0;
  tie(x, y) = generate_tuple([&](auto i) { return i + tuple[I0]; }, I2);
  int u = 0;
  int v = 0;
  tie(u, v) = tie(y, x);
  EXPECT_EQ(u, 5);
  EXPECT_EQ(v, 4);
}

TEST(Loops, VisitInOrderAndCallHostCode) {
  std::vector<int> seen;
  static_for<7, 0, -3>{}([&](auto i) { seen.push_back(decltype(i)::value); });
  static_for<2, 2, 1>{}([&](auto) { seen.clear(); });
  EXPECT_EQ(seen, (std::vector{7, 4, 1}));

  seen.clear();
  static_ford<Sequence<2, 3, 2>, Sequence<1, 2, 0>>{}(
      [&](auto i) { seen.push_back((100 * i.At(0)) + (10 * i.At(1)) + i.At(2)); });
  EXPECT_EQ(seen, (std::vector{0, 100, 1, 101, 10, 110, 11, 111, 20, 120, 21, 121}));
}

}  // namespace
