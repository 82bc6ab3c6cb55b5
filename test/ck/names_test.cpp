// The small names of <wavekit/ck.hpp>, and the ways in which ports open its namespace.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/ck.hpp"

// A port adds to these namespaces, and still finds what was in them.
namespace ck {
namespace detail {
using Spreads = AccumulateWithNanCheck<true, reduce::Max, float>;
}
namespace math {
using Sum = plus<int>;
constexpr int abs(bool /*x*/) { return 0; }
}  // namespace math
namespace tensor_operation::device {
using Copy = element_wise::PassThrough;
}
}  // namespace ck

namespace wavekit_test {
namespace {

using namespace ck;

static_assert(
    is_same_v<ck::detail::Spreads, ck::detail::AccumulateWithNanCheck<true, reduce::Max, float>>);
static_assert(
    is_same<tensor_operation::device::Copy, tensor_operation::element_wise::PassThrough>{});
static_assert(is_same_v<tuple_element_t<1, const Tuple<int, half_t>>, fp16_t>);
static_assert(is_same_v<vector_type_maker_t<half2_t, 4>::type, half8_t>);
static_assert(is_same_v<vector_type_maker_t<float, 1>::type, float>);
static_assert(is_same_v<StaticallyIndexedArray<int, 2>, Tuple<int, int>>);
static_assert(math::abs(-2) == 2 && math::abs(true) == 0);
static_assert(is_floating_point<half_t>{} && !is_floating_point_v<int>);
static_assert(float_equal_one{}(1.0) && !float_equal_one{}(0.5F) && float_equal_zero{}(-0.0F));
static_assert(f8_convert_rne<fp8_t>(17.0F) == 16 && f8_convert_rne<fp8_t>(19.0F) == 20);
static_assert(ThisThreadBlock<256>::GetNumOfThread() == 256 && ThisThreadBlock<256>::IsBelong());

struct Square {
  constexpr index_t operator()(index_t i) const { return i * i; }
};

using Lengths = Sequence<2, 3, 5>;
constexpr Number<1> I1;
static_assert(sequence_gen<4, Square>::type{} == Sequence<0, 1, 4, 9>{});
static_assert(generate_sequence_v2([](auto i) { return i + i; }, Number<3>{}) ==
              Sequence<0, 2, 4>{});
static_assert(sequence_split<Lengths, 1>::left_type{} == Sequence<2>{});
static_assert(sequence_split<Lengths, 1>::right_type{} == Sequence<3, 5>{});
static_assert(sequence_split<Lengths, 3>::right_type{} == Sequence<>{});
static_assert(pick_sequence_elements_by_ids(Lengths{}, Sequence<2, 0>{}) == Sequence<5, 2>{});
static_assert(transform_sequences(Square{}, Lengths{}) == Sequence<4, 9, 25>{});
static_assert(transform_sequences(math::Sum{}, Lengths{}, Sequence<1, 0, -1>{}) ==
              Sequence<3, 3, 4>{});
static_assert(inclusive_scan_sequence(Lengths{}, math::multiplies{}, I1) == Sequence<2, 6, 30>{});
static_assert(exclusive_scan_sequence(Lengths{}, math::multiplies{}, I1) == Sequence<1, 2, 6>{});
static_assert(reverse_inclusive_scan_sequence(Lengths{}, math::multiplies{}, I1) ==
              Sequence<30, 15, 5>{});
static_assert(reverse_exclusive_scan_sequence(Lengths{}, math::multiplies{}, I1) ==
              Sequence<15, 5, 1>{});
static_assert(reverse_exclusive_scan_sequence(Sequence<>{}, math::Sum{}, I1) == Sequence<>{});

using Unique =
    sequence_unique_sort<Sequence<7, 2, 7, 4, 2>, math::less<index_t>, math::equal<index_t>>;
static_assert(Unique::type{} == Sequence<2, 4, 7>{} &&
              Unique::sorted2unsorted_map{} == Sequence<1, 3, 0>{});

static_assert(is_same_v<decltype(container_reduce(Lengths{}, math::multiplies{}, I1)), Number<30>>);
static_assert(container_reduce(make_tuple(2, 3, 5, 7), math::multiplies{}, 1, I1, Number<4>{},
                               Number<2>{}) == 21);
static_assert(container_concat(make_multi_index(1), make_multi_index(2, 3), make_multi_index(4)) ==
              MultiIndex<4>{1, 2, 3, 4});
static_assert(is_same_v<decltype(container_concat(make_tuple(I1), make_tuple(2.0, 3))),
                        Tuple<Number<1>, double, int>>);

using Square3 = decltype(make_static_tensor<AddressSpaceEnum::Vgpr, float>(
    make_naive_tensor_descriptor_packed(Sequence<3, 3>{})));
static_assert(Square3::element_space_size_ == 9 && Square3::desc_.GetLength(I1) == 3);

constexpr int kNameResults = 8;

struct UseNames {
  static constexpr auto kStep = make_multi_index(2);

  __device__ void operator()(int* out, std::uint32_t divisor, int unused) const {
    ignore = unused;
    out += kNameResults * get_thread_global_1d_id();

    StaticallyIndexedArray<int, 2> results;
    const auto inputs = make_tuple(ThisThreadBlock<64>::GetThreadId(), 10);
    unpack2([](int& sum, int& product, int a, int b) { sum = a + b, product = a * b; },
            generate_tie([&](auto i) -> int& { return results(i); }, Number<2>{}), inputs);
    out[0] = results[Number<0>{}];
    out[1] = results[Number<1>{}];

    int digits = 0;
    ford<Sequence<2, 3>, Sequence<1, 0>>{}([&](auto i) { digits = 10 * digits + 3 * i[0] + i[1]; });
    out[2] = digits;

    const auto magic = MagicDivision::CalculateMagicNumbers(divisor);
    out[3] = MagicDivision::DoMagicDivision(INT32_MAX - get_block_1d_id(), magic[Number<0>{}],
                                            magic[Number<1>{}]);

    const auto flat = transform_tensor_descriptor(
        make_naive_tensor_descriptor(make_tuple(2, 3), make_tuple(1, 2)),
        make_tuple(make_merge_transform_v3_division_mod(make_tuple(2, 3))),
        make_tuple(Sequence<0, 1>{}), make_tuple(Sequence<0>{}));
    const auto at = make_tensor_coordinate(flat, 3 * kStep - kStep);
    out[4] = static_cast<int>(at.GetOffset());
    out[5] = coordinate_has_valid_offset_assuming_visible_index_is_valid(flat, at) ? 1 : 0;

    Square3 square;
    square.data_(Number<5>{}) = math::sqrt(math::abs(-49.0F));
    out[6] = static_cast<int>(square[Sequence<1, 2>{}]);
    out[7] = math::isnan(math::sqrt(-square[Sequence<1, 2>{}])) ? 1 : 0;
  }
};

TEST(CkNames, WorkInAKernel) {
  wk::Context ctx;
  const GuardedTensor<int> out{ctx, {{128, kNameResults}}};
  wk::launch(ctx, UseNames{}, {.grid = 2, .block = 64}, out.Data(), 7U, 0);
  std::vector<int> expected;
  for (int i = 0; i < 128; ++i) {
    expected.insert(expected.end(),
                    {i % 64 + 10, i % 64 * 10, 31425, (INT32_MAX - i / 64) / 7, 3, 1, 7, 1});
  }
  EXPECT_EQ(out.Get(), expected);
}

TEST(CkNames, MagicDivisionIsExact) {
  Random random{1};
  for (int trial = 0; trial < 2000; ++trial) {
    const auto divisor = static_cast<std::uint32_t>(random.Between(1, INT32_MAX >> trial % 31));
    const auto [multiplier, shift] = MagicDivision::CalculateMagicNumbers(divisor);
    const auto multiple = static_cast<std::uint32_t>(INT32_MAX / divisor * divisor);
    for (const std::uint32_t dividend : {0U, divisor - 1, multiple - 1, multiple, 0x7FFFFFFFU}) {
      ASSERT_EQ(MagicDivision::DoMagicDivision(dividend, multiplier, shift), dividend / divisor);
    }
  }
  EXPECT_EQ(error_of([] { MagicDivision::CalculateMagicNumbers(0); }),
            "MagicDivision: divisor = 0 is outside the range 1 to 2^31 - 1");
}

}  // namespace
}  // namespace wavekit_test
