// Device tensors for tests: poisoned, with guard bytes around and between their elements.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "support/tensor_image.hpp"
#include "wavekit/runtime/device_tensor.hpp"

namespace wavekit_test {

namespace wk = wavekit;

class GuardedBytes {
 public:
  GuardedBytes(wk::Context& ctx, Placement placement, std::int64_t element_bytes,
               unsigned char poison)
      : image_({std::move(placement), element_bytes}, poison),
        memory_(ctx, {image_.Contents().size()}) {
    memory_.CopyFrom(image_.Contents());
  }

  const Extents& Lengths() const { return image_.Layout().placement.lengths; }
  const Extents& Strides() const { return image_.Layout().placement.strides; }
  std::size_t Size() const { return image_.Size(); }

  // Whether every byte is still as the test left it.
  bool IsUntouched() const { return memory_.ToVector() == image_.Contents(); }

 protected:
  void* Address() { return memory_.Data() + image_.Layout().origin; }

  void Write(const void* elements) {
    image_.Write(elements);
    memory_.CopyFrom(image_.Contents());
  }

  void Read(void* elements) const {
    const RawBytes now = memory_.ToVector();
    image_.Read(now.data(), elements);
    EXPECT_TRUE(image_.HasSameGuards(now.data()))
        << "a byte outside the elements changed: " << image_.Layout().placement;
  }

 private:
  TensorImage image_;
  wk::DeviceTensor<unsigned char, 1> memory_;
};

// Operations take it as it is. Values go in and come out in row-major order.
template <class T>
class GuardedTensor : public GuardedBytes {
 public:
  GuardedTensor(wk::Context& ctx, Placement placement)
      : GuardedBytes(ctx, std::move(placement), sizeof(T), kPoison<T>),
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
  T* data_;
};

}  // namespace wavekit_test
