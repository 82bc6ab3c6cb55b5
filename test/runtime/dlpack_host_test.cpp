#include <gtest/gtest.h>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

#if defined(DLPACK_MAJOR_VERSION)
#include <cstdint>
#include <memory>

#include "support/values.hpp"
#include "wavekit/dlpack.hpp"

namespace wavekit_test {
namespace {

using wk::DataType;

TEST(Dlpack, TypesHaveTheStandardsCodes) {
  EXPECT_EQ(wk::from_dlpack({kDLBfloat, 16, 1}), DataType::kBhalf);
  EXPECT_EQ(wk::from_dlpack({kDLFloat, 16, 1}), DataType::kHalf);
  EXPECT_EQ(wk::from_dlpack({kDLUInt, 16, 1}), DataType::kUint16);
  EXPECT_EQ(wk::from_dlpack({kDLInt, 64, 1}), DataType::kInt64);
  EXPECT_EQ(wk::from_dlpack({kDLBool, 8, 1}), DataType::kBool);
#if DLPACK_MINOR_VERSION >= 1
  EXPECT_EQ(wk::from_dlpack({kDLFloat8_e4m3fn, 8, 1}), DataType::kF8);
  EXPECT_EQ(wk::from_dlpack({kDLFloat8_e5m2, 8, 1}), DataType::kBf8);
  EXPECT_EQ(wk::from_dlpack({kDLFloat8_e4m3fnuz, 8, 1}), DataType::kF8Fnuz);
  EXPECT_EQ(wk::from_dlpack({kDLFloat8_e5m2fnuz, 8, 1}), DataType::kBf8Fnuz);
#endif
  for (int i = 0; i <= static_cast<int>(DataType::kUint64); ++i) {
    const auto type = static_cast<DataType>(i);
    EXPECT_EQ(wk::to_dlpack(type).bits, 8 * wk::element_size(type));
    EXPECT_EQ(wk::from_dlpack(wk::to_dlpack(type)), type);
  }
  EXPECT_EQ(error_of([] { wk::from_dlpack({kDLFloat, 32, 4}); }),
            "from_dlpack: no DataType has code 2, 32 bits and 4 lanes");
}

TEST(Dlpack, ImportsOffsetsAndAbsentStrides) {
  const wk::Context ctx;
  float data[8] = {};
  std::int64_t shape[] = {2, 3};
  DLTensor tensor{data,  {wk::platform::kDlpackDevices[0], ctx.DeviceOrdinal()},
                  2,     {kDLFloat, 32, 1},
                  shape, nullptr,
                  8};
  EXPECT_EQ(&wk::from_dlpack(ctx, tensor).As<float>()(1, 1), data + 6);
}

TEST(Dlpack, RefusesATensorThatItCannotView) {
  const wk::Context ctx;
  const auto error = [&](DLDevice device, int rank) {
    const DLTensor tensor{nullptr, device, rank, {kDLFloat, 32, 1}, nullptr, nullptr, 0};
    return error_of([&] { wk::from_dlpack(ctx, tensor); });
  };
  EXPECT_EQ(
      error({kDLCPU, 1}, 0),
      "from_dlpack: the tensor is on device 1 of type 1, and the context on device 0 of type 1");
  EXPECT_EQ(
      error({kDLVulkan, 0}, 0),
      "from_dlpack: the tensor is on device 0 of type 7, and the context on device 0 of type 1");
  EXPECT_EQ(error({kDLCPU, 0}, -1), "from_dlpack: ndim = -1 is outside the range 0 to 32");
  EXPECT_EQ(error({kDLCPU, 0}, 33), "from_dlpack: ndim = 33 is outside the range 0 to 32");
  EXPECT_EQ(error({kDLCPU, 0}, 1), "from_dlpack: the shape is null");
  EXPECT_EQ(error_of([] { wk::to_dlpack(static_cast<DataType>(17)); }),
            "to_dlpack: 17 is not a DataType");
}

TEST(Dlpack, AnExportKeepsItsOwnerAndItsConstness) {
  const wk::Context ctx;
  const auto owner = std::make_shared<std::int16_t[]>(8);
  const wk::ConstAnyTensorView view = wk::make_tensor_view(owner.get() + 4, {2, 3}, {-4, 1});
  DLManagedTensorVersioned* managed = wk::to_dlpack(ctx, view, owner);
  EXPECT_EQ(owner.use_count(), 2);
  EXPECT_EQ(managed->dl_tensor.shape[1], 3);
  EXPECT_EQ(managed->dl_tensor.strides[0], -4);
  EXPECT_EQ(&wk::from_dlpack<wk::ConstAnyTensorView>(ctx, *managed).As<std::int16_t>()(1, 2),
            owner.get() + 2);
  EXPECT_EQ(error_of([&] { wk::from_dlpack(ctx, *managed); }),
            "from_dlpack: the tensor is read-only: use from_dlpack<ConstAnyTensorView>");
  managed->version.major = 2;
  EXPECT_EQ(error_of([&] { wk::from_dlpack(ctx, *managed); }),
            "from_dlpack: the tensor is of DLPack 2.x, not 1.x");
  managed->deleter(managed);
  EXPECT_EQ(owner.use_count(), 1);
}

}  // namespace
}  // namespace wavekit_test
#else
TEST(Dlpack, NeedsItsHeader) { GTEST_SKIP() << "<dlpack/dlpack.h> of DLPack 1.x was not found"; }
#endif
