#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <iostream>
#include <set>

#include "wavekit/descriptor/tensor_coordinate.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"

namespace {

using namespace wavekit;

long_index_t pick(long_index_t first, long_index_t last) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(first, last + 1));
}

template <class Property>
bool holds(Property property) {
  rc::detail::TestParams seeded;
  seeded.seed = 1;
  seeded.maxSuccess = 300;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, seeded);
  if (result.template is<rc::detail::SuccessResult>()) return true;
  rc::detail::printResultMessage(result, std::cerr);
  return false;
}

TEST(DescriptorProperty, ACoordinateFollowsAMergeOfAPaddedSlice) {
  EXPECT_TRUE(holds([] {
    const long_index_t rows = pick(1, 1 << 20);
    const long_index_t columns = pick(1, 1 << 20);
    const long_index_t pitch = columns + pick(0, 9);
    const long_index_t begin = pick(0, rows - 1);
    const long_index_t left = pick(0, columns);
    const long_index_t width = left + columns + 3;
    const auto padded = transform_tensor_descriptor(
        make_naive_tensor_descriptor(make_tuple(rows, columns), make_tuple(pitch, Number<1>{})),
        make_tuple(make_slice_transform(rows, begin, rows), make_pad_transform(columns, left, 3)),
        Tuple<Sequence<0>, Sequence<1>>{}, Tuple<Sequence<0>, Sequence<1>>{});
    const auto flat =
        transform_tensor_descriptor(padded, make_tuple(make_merge_transform(padded.GetLengths())),
                                    Tuple<Sequence<0, 1>>{}, Tuple<Sequence<0>>{});
    RC_ASSERT(flat.GetElementSize() == (rows - begin) * width);

    const long_index_t from = pick(-5, flat.GetElementSize() + 5);
    const long_index_t to = pick(0, flat.GetElementSize() - 1);
    auto coordinate = make_tensor_coordinate(flat, make_multi_index(from));
    move_tensor_coordinate(flat, coordinate,
                           make_tensor_coordinate_step(flat, make_multi_index(to - from)));
    const long_index_t column = (to % width) - left;
    const bool valid = 0 <= column && column < columns;
    RC_ASSERT(coordinate_has_valid_offset(flat, coordinate) == valid);
    if (valid) RC_ASSERT(coordinate.GetOffset() == (((to / width) + begin) * pitch) + column);
  }));
}

TEST(DescriptorProperty, SpanAndOneToOneAgreeWithTheOffsets) {
  EXPECT_TRUE(holds([] {
    const LongMultiIndex<2> lengths{pick(1, 4), pick(1, 4)};
    const LongMultiIndex<2> strides{pick(-9, 9), pick(-3, 3)};
    const long_index_t repeated = pick(1, 6);
    const auto desc = transform_tensor_descriptor(
        make_naive_tensor_descriptor(lengths, strides),
        make_tuple(make_pass_through_transform(lengths[0]),
                   make_modulo_transform(lengths[1], repeated)),
        Tuple<Sequence<0>, Sequence<1>>{}, Tuple<Sequence<0>, Sequence<1>>{});
    std::set<long_index_t> offsets;
    for (long_index_t i = 0; i < desc.GetElementSize(); ++i) {
      offsets.insert(desc.CalculateOffset(make_multi_index(i / repeated, i % repeated)));
    }
    if (desc.IsOneToOne()) RC_ASSERT(std::ssize(offsets) == desc.GetElementSize());
    if (repeated >= lengths[1])
      RC_ASSERT(desc.GetElementSpaceSize() == *offsets.rbegin() - *offsets.begin() + 1);
  }));
}

}  // namespace
