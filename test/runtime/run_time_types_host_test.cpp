#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "support/values.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/with_types.hpp"

namespace wavekit_test {
namespace {

using wk::AnyTensorView;
using wk::ConstAnyTensorView;
using wk::DataType;

static_assert(wk::kDataTypeOf<const wk::bf8_fnuz_t> == DataType::kBf8Fnuz);
static_assert(wk::kDataTypeOf<long long> == DataType::kInt64);
static_assert(wk::kDataTypeOf<unsigned char> == DataType::kUint8);
static_assert(std::is_convertible_v<AnyTensorView, ConstAnyTensorView>);
static_assert(!std::is_constructible_v<AnyTensorView, ConstAnyTensorView>);
static_assert(!std::is_constructible_v<AnyTensorView, wk::TensorView<const float, wk::Layout>>);
static_assert(!std::is_constructible_v<AnyTensorView, const wk::DeviceTensor<float, 1>&>);

TEST(DataType, EachNamesItsOwnType) {
  using enum DataType;
  std::string all;
  for (const DataType type : {kDouble, kFloat, kHalf, kBhalf, kF8, kBf8, kF8Fnuz, kBf8Fnuz, kBool,
                              kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64}) {
    all += wk::element_name(type) + (":" + std::to_string(wk::element_size(type)) + " ");
    EXPECT_EQ(wk::dispatch<wk::AllTypes>(
                  type, []<class T>(wk::TypeTag<T>) { return wk::kDataTypeOf<T>; }),
              type);
  }
  EXPECT_EQ(all,
            "double:8 float:4 half_t:2 bhalf_t:2 f8_t:1 bf8_t:1 f8_fnuz_t:1 bf8_fnuz_t:1 bool:1 "
            "int8_t:1 uint8_t:1 int16_t:2 uint16_t:2 int32_t:4 uint32_t:4 int64_t:8 uint64_t:8 ");
}

TEST(Dispatch, CompilesOnlyTheListedPairs) {
  const auto sizes = [](DataType first, DataType second) {
    return wk::dispatch<wk::CommonFloatTypes, wk::IndexTypes>(
        first, second, []<class T, class U>(wk::TypeTag<T>, wk::TypeTag<U>) {
          static_assert(wk::FloatingElement<T> && std::is_integral_v<U>);
          return 10 * sizeof(T) + sizeof(U);
        });
  };
  EXPECT_EQ(sizes(DataType::kBhalf, DataType::kInt64), 28U);
  EXPECT_EQ(sizes(DataType::kFloat, DataType::kInt32), 44U);
  EXPECT_EQ(error_of([&] { sizes(DataType::kFloat, DataType::kBool); }),
            "dispatch: the type is bool, but this call is compiled for {int32_t, int64_t}: add it "
            "to the TypeList");
}

TEST(AnyTensorView, KeepsTheLayoutThatItWasGiven) {
  float data[24] = {};
  const std::vector<int> lengths{2, 3};
  const std::vector<std::int64_t> strides{1, 8};
  for (const AnyTensorView& view : {AnyTensorView{data, DataType::kFloat, {2, 3}, {1, 8}},
                                    AnyTensorView{data, DataType::kFloat, lengths, strides},
                                    AnyTensorView{wk::make_tensor_view(data, {2, 3}, {1, 8})}}) {
    EXPECT_EQ(view.Type(), DataType::kFloat);
    EXPECT_EQ(view.Rank(), 2);
    EXPECT_EQ(view.Length(0), 2);
    EXPECT_EQ(view.Stride(-1), 8);
    EXPECT_EQ(&view.As<float>()(1, 2), data + 17);
    EXPECT_EQ((&view.As<float, 2>()(1, 1)), data + 9);
  }
  EXPECT_EQ((AnyTensorView{data, DataType::kFloat, {2, 3}}.Stride(0)), 3);
  EXPECT_EQ((AnyTensorView{data, DataType::kFloat, {7}}.Length(0)), 7);
  EXPECT_EQ(AnyTensorView{wk::make_tensor_view(data)}.Rank(), 0);
}

TEST(AnyTensorView, ChecksTypedAccess) {
  const wk::Context ctx;
  const wk::DeviceTensor<wk::half_t, 1> tensor(ctx, {4});
  const ConstAnyTensorView view = tensor;
  static_assert(std::is_same_v<decltype(view.As<wk::half_t>().Data()), const wk::half_t*>);
  EXPECT_EQ(view.As<wk::half_t>().Data(), tensor.Data());
  EXPECT_EQ(error_of([&] { view.As<wk::bhalf_t>(); }),
            "AnyTensorView: the elements are half_t, not bhalf_t");
  EXPECT_EQ(error_of([&] { view.As<wk::half_t, 2>(); }), "AnyTensorView: the rank is 1, not 2");
  EXPECT_EQ(error_of([&] { view.Length(1); }),
            "AnyTensorView: axis 1 is outside a tensor of rank 1");
}

struct ColumnMajorSpan {
  static constexpr std::size_t rank() { return 2; }
  const int* data_handle() const { return data; }
  static std::size_t extent(std::size_t axis) { return axis == 0 ? 3 : 5; }
  static std::size_t stride(std::size_t axis) { return axis == 0 ? 1 : 3; }

  const int* data;
};

TEST(AnyTensorView, ComesFromAnMdspan) {
  const int data[15] = {};
  const ConstAnyTensorView view = wk::make_tensor_view(ColumnMajorSpan{data});
  EXPECT_EQ(view.Length(1), 5);
  EXPECT_EQ(&view.As<int>()(2, 4), data + 14);
}

TEST(WithTypes, PassesEachGroupTyped) {
  wk::half_t halves[6] = {};
  std::int64_t longs[2] = {};
  const ConstAnyTensorView x = wk::make_tensor_view(halves, {6});
  const std::vector<AnyTensorView> pieces{wk::make_tensor_view(halves, {1}),
                                          wk::make_tensor_view(halves, {3})};
  const AnyTensorView indices = wk::make_tensor_view(longs, {2});
  const auto describe = [](auto& whole, auto& parts, auto& places) {
    return sizeof(*whole.Data()) * 100 + parts[1].Length(0) * 10 + sizeof(*places.Data());
  };
  EXPECT_EQ(wk::with_types(describe, wk::one_of<wk::CommonFloatTypes>(x, pieces),
                           wk::one_of<wk::IndexTypes>(indices)),
            238U);
  EXPECT_EQ(error_of([&] {
              wk::with_types([](auto&, auto&) {}, wk::one_of<wk::CommonFloatTypes>(x, indices));
            }),
            "with_types: a later view is int64_t, but must be half_t like a group's first view");
}

}  // namespace
}  // namespace wavekit_test
