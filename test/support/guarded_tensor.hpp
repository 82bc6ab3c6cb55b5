// Device tensors for tests: poisoned, with guard bytes around and between their elements.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "support/shapes.hpp"
#include "wavekit/runtime/device_tensor.hpp"

namespace wavekit_test {

namespace wk = wavekit;

class GuardedBytes {
 public:
  GuardedBytes(wk::Context& ctx, Placement placement, std::int64_t element_bytes,
               unsigned char poison)
      : placement_(WithStrides(std::move(placement))),
        element_bytes_(element_bytes),
        offsets_(offsets_of(placement_.lengths, placement_.strides)),
        first_byte_(kGuardBytes + (placement_.misalignment - Lowest()) * element_bytes),
        image_(first_byte_ + (Highest() + 1) * element_bytes + kGuardBytes, poison),
        memory_(ctx, {image_.size()}) {
    memory_.CopyFrom(image_);
  }

  const Extents& Lengths() const { return placement_.lengths; }
  const Extents& Strides() const { return placement_.strides; }
  std::size_t Size() const { return offsets_.size(); }

  // Whether every byte is still as the test left it.
  bool IsUntouched() const { return memory_.ToVector() == image_; }

 protected:
  void* Address() { return memory_.Data() + first_byte_; }

  void Write(const void* elements) {
    const auto* from = static_cast<const unsigned char*>(elements);
    for (const std::int64_t offset : offsets_) {
      std::memcpy(&image_[ByteOf(offset)], from, element_bytes_);
      from += element_bytes_;
    }
    memory_.CopyFrom(image_);
  }

  void Read(void* elements) const {
    std::vector<unsigned char> now = memory_.ToVector();
    auto* to = static_cast<unsigned char*>(elements);
    for (const std::int64_t offset : offsets_) {
      std::memcpy(to, &now[ByteOf(offset)], element_bytes_);
      to += element_bytes_;
    }
    for (const std::int64_t offset : offsets_) {
      std::memcpy(&now[ByteOf(offset)], &image_[ByteOf(offset)], element_bytes_);
    }
    EXPECT_TRUE(now == image_) << "a byte outside the elements changed: " << placement_;
  }

 private:
  static constexpr std::int64_t kGuardBytes = 256;

  static Placement WithStrides(Placement placement) {
    if (placement.strides.empty()) placement.strides = packed_strides(placement.lengths);
    return placement;
  }

  std::int64_t Lowest() const {
    return offsets_.empty() ? 0 : *std::min_element(offsets_.begin(), offsets_.end());
  }

  std::int64_t Highest() const {
    return offsets_.empty() ? 0 : *std::max_element(offsets_.begin(), offsets_.end());
  }

  std::size_t ByteOf(std::int64_t offset) const { return first_byte_ + offset * element_bytes_; }

  Placement placement_;
  std::int64_t element_bytes_;
  Extents offsets_;
  std::int64_t first_byte_;
  std::vector<unsigned char> image_;
  wk::DeviceTensor<unsigned char, 1> memory_;
};

// Operations take it as it is. Values go in and come out in row-major order.
template <class T>
class GuardedTensor : public GuardedBytes {
 public:
  GuardedTensor(wk::Context& ctx, Placement placement)
      : GuardedBytes(ctx, std::move(placement), sizeof(T), kPoison),
        data_(static_cast<T*>(Address())) {}

  GuardedTensor(wk::Context& ctx, Placement placement, const std::vector<T>& values)
      : GuardedTensor(ctx, std::move(placement)) {
    Set(values);
  }

  T* Data() const { return data_; }
  auto View() const { return wk::make_tensor_view(data_, Lengths(), Strides()); }

  // Where a stride is 0, the last value written to an element stays.
  void Set(const std::vector<T>& values) {
    ASSERT_EQ(values.size(), Size());
    Write(values.data());
  }

  // Waits for the device, and fails the test if a guard byte changed.
  std::vector<T> Get() const {
    std::vector<T> values(Size());
    Read(values.data());
    return values;
  }

 private:
  // NaN in floats. In integers, neither 0 nor the -1 of an unused slot.
  static constexpr unsigned char kPoison = std::is_integral_v<T> ? 0x5A : 0xFF;

  T* data_;
};

}  // namespace wavekit_test
