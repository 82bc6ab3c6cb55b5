#include "wavekit/runtime/shape.hpp"

#include <gtest/gtest.h>

#include <type_traits>
#include <vector>

#include "support/values.hpp"

namespace wavekit_test {
namespace {

using wk::InnerAxis;
using wk::OuterAxis;
using wk::Shape;

static_assert(!std::is_convertible_v<int, OuterAxis>);
static_assert(!std::is_constructible_v<OuterAxis, InnerAxis>);

TEST(Shape, CountsAxesFromEitherEnd) {
  const Shape shape{2, 3, 5, 7};
  EXPECT_EQ(shape.Rank(), 4);
  EXPECT_EQ(shape.Volume(), 210);
  EXPECT_EQ(shape[OuterAxis{1}], 3);
  EXPECT_EQ(shape[InnerAxis{1}], 5);
  EXPECT_EQ(shape.ToOuter(InnerAxis{0}), OuterAxis{3});
  EXPECT_EQ(shape.ToInner(OuterAxis{1}), InnerAxis{2});
  EXPECT_EQ(shape.SubShape(OuterAxis{0}, OuterAxis{3}), (Shape{2, 3, 5}));
  EXPECT_EQ(shape.SubShape(InnerAxis{0}, InnerAxis{3}), (Shape{3, 5, 7}));
  EXPECT_EQ(shape.SubShape(InnerAxis{4}, InnerAxis{4}), Shape{});
  EXPECT_EQ(shape.Reversed(), (Shape{7, 5, 3, 2}));
  EXPECT_EQ(Shape::InnermostFirst({7, 5, 3, 2}), shape);
  EXPECT_EQ(Shape::InnermostFirst(std::vector<std::size_t>{7, 5, 3, 2}), shape);
  EXPECT_NE(shape, (Shape{2, 3, 5}));
  EXPECT_EQ(Shape{}.Volume(), 1);
}

TEST(Shape, ConvertsToAndFromViews) {
  float data[6] = {};
  const auto view = wk::make_tensor_view(data, Shape{2, 3});
  EXPECT_EQ(&view(1, 0), data + 3);
  EXPECT_EQ(Shape::Of(view), (Shape{2, 3}));
}

TEST(Shape, RefusesWhatItCannotHold) {
  const Shape shape{2, 3};
  EXPECT_EQ(error_of([&] { shape[InnerAxis{2}]; }), "Shape: {2, 3} has no axis 2");
  EXPECT_EQ(error_of([&] { shape.SubShape(OuterAxis{1}, OuterAxis{3}); }),
            "Shape: axes 1 up to 3 are not a part of {2, 3}");
  EXPECT_EQ(error_of([] { return Shape{2, -1}; }), "Shape: length -1 is negative");
  EXPECT_EQ(error_of([] { return Shape(std::vector<int>(33, 1)); }),
            "Shape: the rank exceeds the limit, 32");
  EXPECT_EQ(error_of([] { Shape{1L << 32, 1L << 31}.Volume(); }),
            "Shape: the volume of {4294967296, 2147483648} overflows");
  EXPECT_EQ((Shape{1L << 40, 1L << 40, 0}.Volume()), 0);
}

}  // namespace
}  // namespace wavekit_test
