#include <gtest/gtest.h>

#include <type_traits>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/descriptor/space_filling_curve.hpp"
#include "wavekit/descriptor/tensor_coordinate.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/runtime/launch.hpp"

namespace {

using namespace wavekit;

constexpr Number<0> I0;
constexpr Number<1> I1;
constexpr Number<2> I2;
constexpr Number<3> I3;
constexpr Number<4> I4;
constexpr long_index_t kPad = -99;

// The offsets of all indices, row-major.
template <class Desc>
std::vector<long_index_t> offsets(const Desc& desc) {
  const LongMultiIndex<Desc::GetNumOfDimension()> lengths = to_multi_index(desc.GetLengths());
  std::vector<long_index_t> all;
  for (long_index_t i = 0; i < desc.GetElementSize(); ++i) {
    auto index = lengths;
    long_index_t rest = i;
    for (int axis = Desc::GetNumOfDimension() - 1; axis >= 0; rest /= lengths[axis--])
      index[axis] = rest % lengths[axis];
    all.push_back(desc.IsValidIndex(index) ? desc.CalculateOffset(index) : kPad);
  }
  return all;
}

using Offsets = std::vector<long_index_t>;

// One transform over the whole of a descriptor.
template <index_t NewRank, class Desc, class Transform>
constexpr auto whole(const Desc& desc, const Transform& transform) {
  return transform_tensor_descriptor(
      desc, make_tuple(transform),
      Tuple<typename arithmetic_sequence_gen<0, Desc::GetNumOfDimension(), 1>::type>{},
      Tuple<typename arithmetic_sequence_gen<0, NewRank, 1>::type>{});
}

constexpr auto kLine = make_naive_tensor_descriptor(Sequence<6>{}, Sequence<10>{});
constexpr auto kTile = make_naive_tensor_descriptor_aligned(make_tuple(I2, I3), I4);
constexpr auto kFlat = whole<1>(kTile, make_merge_transform(make_tuple(I2, I3)));
static_assert(Descriptor<decltype(kFlat)> && !Descriptor<int> && kFlat.IsKnownAtCompileTime());
static_assert(std::is_empty_v<decltype(kFlat)> && std::is_trivially_copyable_v<decltype(kFlat)>);
static_assert(kFlat.GetElementSize() == 6 && decltype(kFlat)::GetElementSpaceSize() == 7);
static_assert(std::is_same_v<decltype(kFlat.GetLength(I0)), Number<6>>);
static_assert(std::is_same_v<decltype(kFlat.CalculateOffset(make_multi_index(1))), index_t>);
static_assert(std::is_same_v<decltype(kFlat.CalculateOffset(LongMultiIndex<1>{})), long_index_t>);
static_assert(kTile.IsStrided() && !kFlat.IsStrided() && kFlat.IsOneToOne());
static_assert(whole<1>(kLine, make_slice_transform(6, 1, 3)).IsStrided());
static_assert(!whole<1>(kLine, make_left_pad_transform(6, 1)).IsStrided());
static_assert(!kTile.IsValidIndex(Sequence<0, 3>{}) && !kTile.IsValidIndex(Sequence<-1, 0>{}));

constexpr auto kScalar = make_naive_tensor_descriptor_packed(Tuple<>{});
static_assert(kScalar.GetElementSpaceSize() == 1 && kScalar.CalculateOffset(MultiIndex<0>{}) == 0);
static_assert(
    make_naive_tensor_descriptor(make_tuple(3, 0), make_tuple(9, 1)).GetElementSpaceSize() == 0);
static_assert(
    make_naive_tensor_descriptor(make_tuple(3, 2), make_tuple(-4, 1)).GetElementSpaceSize() == 10);

template <class Length>
constexpr bool works_past_32_bits(Length n) {
  const auto square = make_naive_tensor_descriptor_packed(make_tuple(n, n));
  const auto columns = make_naive_tensor_descriptor(make_tuple(n, n), make_tuple(I1, n));
  const auto flat = whole<1>(columns, make_merge_transform(make_tuple(n, n)));
  return square.GetElementSpaceSize() == 4295098369 &&
         columns.GetElementSpaceSize() == 4295098369 &&
         square.CalculateOffset(make_multi_index(65536, 65536)) == 4295098368 &&
         flat.GetLength(I0) == 4295098369 &&
         flat.CalculateOffset(make_multi_index(4295098367)) == 4295032831;
}
static_assert(works_past_32_bits(65537) && works_past_32_bits(Number<65537>{}));

TEST(Descriptor, TakesRunTimeLengths) {
  const auto desc = make_naive_tensor_descriptor_aligned(make_tuple(2, I2, 3U), 4);
  EXPECT_TRUE(desc.GetLengths() == make_tuple(2, 2, 3));
  EXPECT_EQ(desc.GetElementSpaceSize(), 15);
  EXPECT_EQ(offsets(desc), (Offsets{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14}));
}

template <class Two, class Three>
void check_transforms(Two two, Three three) {
  const auto six = two * three;
  EXPECT_EQ(offsets(whole<1>(kLine, make_pad_transform(six, two, I1))),
            (Offsets{kPad, kPad, 0, 10, 20, 30, 40, 50, kPad}));
  EXPECT_EQ(offsets(whole<1>(kLine, make_slice_transform(six, two, two + three))),
            (Offsets{20, 30, 40}));
  EXPECT_EQ(
      offsets(whole<2>(kLine, make_embed_transform(make_tuple(two, two), make_tuple(I1, three)))),
      (Offsets{0, 30, 10, 40}));
  EXPECT_EQ(offsets(whole<2>(kLine, make_unmerge_transform(make_tuple(two, three)))),
            offsets(kLine));
  EXPECT_EQ(offsets(whole<0>(kLine, make_freeze_transform(three))), Offsets{30});
  EXPECT_EQ(offsets(whole<1>(kLine, make_vectorize_transform(two, three))), (Offsets{0, 20, 40}));
  EXPECT_EQ(offsets(whole<1>(kLine, make_modulo_transform(two, three))), (Offsets{0, 10, 0}));

  const auto flat = whole<1>(kTile, make_merge_transform(make_tuple(two, three)));
  EXPECT_EQ(offsets(whole<1>(flat, make_left_pad_transform(six, I1))),
            (Offsets{kPad, 0, 1, 2, 4, 5, 6}));

  const auto tall = make_naive_tensor_descriptor_packed(make_tuple(three, two));
  EXPECT_EQ(offsets(whole<2>(tall, make_xor_with_modulo_transform(tall.GetLengths()))),
            (Offsets{0, 1, 3, 2, 4, 5}));
  EXPECT_EQ(offsets(whole<2>(tall, make_xor_transform(tall.GetLengths()))),
            (Offsets{0, 1, 3, 2, kPad, kPad}));

  const auto turned = transform_tensor_descriptor(
      kTile,
      make_tuple(make_pass_through_transform(three), make_insert_transform(two),
                 make_pass_through_transform(two)),
      make_tuple(Sequence<1>{}, Sequence<>{}, Sequence<0>{}),
      make_tuple(Sequence<0>{}, Sequence<2>{}, Sequence<1>{}));
  EXPECT_EQ(offsets(turned), (Offsets{0, 0, 4, 4, 1, 1, 5, 5, 2, 2, 6, 6}));
  EXPECT_FALSE(turned.IsOneToOne());
}

TEST(Transforms, OfConstants) { check_transforms(I2, I3); }
TEST(Transforms, OfRunTimeValues) { check_transforms(2, 3); }

TEST(Coordinate, MovesThroughModuloAndPadding) {
  const auto desc =
      whole<1>(whole<1>(kLine, make_modulo_transform(3, 5)), make_right_pad_transform(5, 1));
  auto coordinate = make_tensor_coordinate(desc, make_multi_index(1));
  Offsets seen;
  for (const int step : {1, 2, 1, -2, -4, 2}) {
    move_tensor_coordinate(desc, coordinate,
                           make_tensor_coordinate_step(desc, make_multi_index(step)));
    seen.push_back(coordinate_has_valid_offset(desc, coordinate) ? coordinate.GetOffset() : kPad);
  }
  EXPECT_EQ(seen, (Offsets{20, 10, kPad, 0, kPad, 10}));
  EXPECT_EQ(coordinate.GetIndex()[I0], 1);
}

TEST(Coordinate, MovesThroughASlice) {
  const auto desc = whole<1>(kLine, make_slice_transform(6, 2, 6));
  auto coordinate = make_tensor_coordinate(desc, Sequence<3>{});
  move_tensor_coordinate(desc, coordinate, make_tensor_coordinate_step(desc, Sequence<-2>{}));
  EXPECT_EQ(coordinate.GetOffset(), 30);
}

constexpr auto kCluster = make_cluster_descriptor(Sequence<2, 3, 4>{}, Sequence<1, 2, 0>{});
static_assert(kCluster.CalculateBottomIndex(make_multi_index(21)) == make_multi_index(1, 2, 2));
static_assert(kCluster.GetElementSize() == 24);
static_assert(make_cluster_descriptor(make_tuple(2, 3)).CalculateBottomIndex(Sequence<5>{}) ==
              make_multi_index(1, 2));
constexpr auto kWaves =
    make_single_stage_tensor_adaptor(make_tuple(make_unmerge_transform(Sequence<3, 8>{})),
                                     Tuple<Sequence<0>>{}, Tuple<Sequence<0, 1>>{});
static_assert(chain_tensor_adaptors(kCluster, kWaves).CalculateBottomIndex(Sequence<2, 5>{}) ==
              make_multi_index(1, 2, 2));

template <class Curve>
std::vector<int> path() {
  std::vector<int> digits;
  static_for<0, Curve::GetNumOfAccess(), 1>{}([&](auto access) {
    int number = 0;
    for (const int i : Curve::GetIndex(access)) number = (10 * number) + i;
    digits.push_back(number);
  });
  return digits;
}

TEST(SpaceFillingCurve, SnakesOrNot) {
  using Snake = SpaceFillingCurve<Sequence<2, 3, 4>, Sequence<1, 2, 0>, Sequence<1, 1, 2>>;
  EXPECT_EQ(path<Snake>(), (std::vector{0, 100, 102, 2, 12, 112, 110, 10, 20, 120, 122, 22}));
  static_assert(Snake::GetForwardStep(I2) == make_multi_index(-1, 0, 0));
  static_assert(Snake::GetBackwardStep(I2) == make_multi_index(0, 0, -2));
  static_assert(Snake::GetStepBetween(I1, I4) == make_multi_index(-1, 1, 2));
  static_assert(std::is_same_v<decltype(Snake::GetIndexTupleOfNumber(I2)),
                               Tuple<Number<1>, Number<0>, Number<2>>>);

  using Raster = SpaceFillingCurve<Sequence<2, 3>, Sequence<0, 1>, Sequence<1, 2>, false>;
  EXPECT_EQ(path<Raster>(), (std::vector{0, 2, 10, 12}));
}

TEST(Descriptor, RefusesATransformThatLeavesItsDimension) {
  const auto error = [](const auto& transform, auto new_dims) {
    return wavekit_test::error_of([&] {
      transform_tensor_descriptor(make_naive_tensor_descriptor_packed(make_tuple(8)),
                                  make_tuple(transform), make_tuple(Sequence<0>{}),
                                  make_tuple(new_dims));
    });
  };
  const std::string refusal =
      "descriptor: transform 0 doesn't stay within the lengths of the dimensions that it takes";
  // Each is made with a length of n. At 8 it just fits.
  for (const int n : {8, 9}) {
    const std::string expected = n == 8 ? "no error" : refusal;
    const Sequence<0> one;
    EXPECT_EQ(error(make_pass_through_transform(n), one), expected);
    EXPECT_EQ(error(make_slice_transform(8, 4, n), one), expected);
    EXPECT_EQ(error(make_slice_transform(8, 8 - n, 4), one), expected);
    EXPECT_EQ(error(make_pad_transform(n, 2, 3), one), expected);
    EXPECT_EQ(error(make_merge_transform(make_tuple(n)), one), expected);
    EXPECT_EQ(error(make_modulo_transform(n, 20), one), expected);
    EXPECT_EQ(error(make_modulo_transform(20, n), one), expected);
    EXPECT_EQ(error(make_vectorize_transform(n - 1, 2), one), expected);
    EXPECT_EQ(error(make_freeze_transform(n - 1), Sequence<>{}), expected);
    EXPECT_EQ(error(make_unmerge_transform(make_tuple(1, n)), Sequence<0, 1>{}), expected);
    EXPECT_EQ(error(make_embed_transform(make_tuple(2, 2), make_tuple(1, 8 - n)), Sequence<0, 1>{}),
              expected);
  }
  EXPECT_EQ(error(make_slice_transform(8, 5, 4), Sequence<0>{}), refusal);
  EXPECT_EQ(wavekit_test::error_of([] {
              chain_tensor_adaptors(make_cluster_descriptor(make_tuple(2, 3)),
                                    make_cluster_descriptor(make_tuple(7)));
            }),
            refusal);
}

struct UsesStaticDescriptors {
  static constexpr auto kMatrix = make_naive_tensor_descriptor_packed(Sequence<3, 4>{});
  static constexpr auto kGrid = make_cluster_descriptor(Sequence<3, 4>{});

  WAVEKIT_DEVICE void operator()(int* offsets) const {
    const auto index = kGrid.CalculateBottomIndex(make_multi_index(get_thread_local_1d_id()));
    const auto at = make_tensor_coordinate(kMatrix, index);
    if (kMatrix.IsValidIndex(index) && coordinate_has_valid_offset(kMatrix, at)) {
      make_tensor_view(offsets, kMatrix)(index[0], index[1]) = kMatrix.CalculateOffset(index);
    }
  }
};

TEST(Descriptor, MayBeAStaticMemberOfAKernel) {
  Context ctx;
  const wavekit_test::GuardedTensor<int> offsets{ctx, {{12}}};
  launch(ctx, UsesStaticDescriptors{}, {.block = 32}, offsets.Data());
  EXPECT_EQ(offsets.Get(), (std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

}  // namespace
