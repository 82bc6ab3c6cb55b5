// AnyTensorView from and to DLPack 1.x. This header needs <dlpack/dlpack.h>, so wavekit.hpp leaves
// it out. Neither direction copies elements or waits for a stream.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "wavekit/platform/dlpack_device.hpp"
#include "wavekit/runtime/any_tensor_view.hpp"
#include "wavekit/runtime/context.hpp"

static_assert(DLPACK_MAJOR_VERSION == 1, "WaveKit needs the header of DLPack 1.x.");

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

struct DlpackType {
  DataType type;
  std::uint8_t code;
  std::uint8_t bits;
};

// The 8-bit floats' codes are numbers because the header of DLPack 1.0 has no names for them.
inline constexpr DlpackType kDlpackTypes[] = {{DataType::kDouble, kDLFloat, 64},
                                              {DataType::kFloat, kDLFloat, 32},
                                              {DataType::kHalf, kDLFloat, 16},
                                              {DataType::kBhalf, kDLBfloat, 16},
                                              {DataType::kF8, 10, 8},
                                              {DataType::kBf8, 12, 8},
                                              {DataType::kF8Fnuz, 11, 8},
                                              {DataType::kBf8Fnuz, 13, 8},
                                              {DataType::kBool, kDLBool, 8},
                                              {DataType::kInt8, kDLInt, 8},
                                              {DataType::kUint8, kDLUInt, 8},
                                              {DataType::kInt16, kDLInt, 16},
                                              {DataType::kUint16, kDLUInt, 16},
                                              {DataType::kInt32, kDLInt, 32},
                                              {DataType::kUint32, kDLUInt, 32},
                                              {DataType::kInt64, kDLInt, 64},
                                              {DataType::kUint64, kDLUInt, 64}};

inline void require_reachable(const Context& ctx, DLDevice device) {
  for (const DLDeviceType type : platform::kDlpackDevices) {
    const bool own = type == platform::kDlpackDevices[0];
    if (device.device_type == type && (!own || device.device_id == ctx.DeviceOrdinal())) return;
  }
  fail("from_dlpack", "the tensor is on device ", device.device_id, " of type ",
       static_cast<int>(device.device_type), ", and the context on device ", ctx.DeviceOrdinal(),
       " of type ", static_cast<int>(platform::kDlpackDevices[0]));
}

// What to_dlpack hands over.
struct DlpackExport {
  DLManagedTensorVersioned managed;
  Layout layout;
  std::shared_ptr<const void> owner;
};

}  // namespace detail

inline DataType from_dlpack(DLDataType dtype) {
  for (const auto& [type, code, bits] : detail::kDlpackTypes) {
    if (dtype.code == code && dtype.bits == bits && dtype.lanes == 1) return type;
  }
  detail::fail("from_dlpack", "no DataType has code ", dtype.code, ", ", dtype.bits, " bits and ",
               dtype.lanes, " lanes");
}

inline DLDataType to_dlpack(DataType wanted) {
  for (const auto& [type, code, bits] : detail::kDlpackTypes) {
    if (type == wanted) return {code, bits, 1};
  }
  detail::fail("to_dlpack", static_cast<int>(wanted), " is not a DataType");
}

// Throws if the context's device can't reach the tensor.
inline AnyTensorView from_dlpack(const Context& ctx, const DLTensor& tensor) {
  detail::require_reachable(ctx, tensor.device);
  if (tensor.ndim < 0 || tensor.ndim > kMaxRank) {
    detail::fail("from_dlpack", "ndim = ", tensor.ndim, " is outside the range 0 to ", kMaxRank);
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) detail::fail("from_dlpack", "the shape is null");
  const DataType type = from_dlpack(tensor.dtype);
  void* data =
      tensor.data == nullptr ? nullptr : static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  if (tensor.strides == nullptr) return {data, type, std::span{tensor.shape, rank}};
  return {data, type, std::span{tensor.shape, rank}, std::span{tensor.strides, rank}};
}

// The caller keeps the tensor, and calls its deleter once the work on the view has ended.
// A tensor marked read-only needs `from_dlpack<ConstAnyTensorView>`.
template <class View = AnyTensorView>
View from_dlpack(const Context& ctx, const DLManagedTensorVersioned& managed) {
  if (managed.version.major != 1) {
    detail::fail("from_dlpack", "the tensor is of DLPack ", managed.version.major, ".x, not 1.x");
  }
  if (!std::is_same_v<View, ConstAnyTensorView> &&
      (managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    detail::fail("from_dlpack", "the tensor is read-only: use from_dlpack<ConstAnyTensorView>");
  }
  return from_dlpack(ctx, managed.dl_tensor);
}

// The consumer calls the result's deleter, which lets go of `owner`. Without an owner, the caller
// keeps the memory alive. A read-only view is marked so.
template <class Void>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(const Context& ctx,
                                                  const BasicAnyTensorView<Void>& view,
                                                  std::shared_ptr<const void> owner = {}) {
  const DLTensor tensor{.data = const_cast<void*>(static_cast<const void*>(view.Data())),
                        .device = {platform::kDlpackDevices[0], ctx.DeviceOrdinal()},
                        .ndim = view.Rank(),
                        .dtype = to_dlpack(view.Type()),
                        .shape = nullptr,
                        .strides = nullptr,
                        .byte_offset = 0};
  const auto deleter = [](DLManagedTensorVersioned* self) {
    delete static_cast<detail::DlpackExport*>(self->manager_ctx);
  };
  const std::uint64_t flags = std::is_const_v<Void> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  auto* exported = new detail::DlpackExport{
      {{DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION}, nullptr, deleter, flags, tensor},
      view.GetLayout(),
      std::move(owner)};
  exported->managed.manager_ctx = exported;
  exported->managed.dl_tensor.shape = exported->layout.lengths.begin();
  exported->managed.dl_tensor.strides = exported->layout.strides.begin();
  return &exported->managed;
}

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
