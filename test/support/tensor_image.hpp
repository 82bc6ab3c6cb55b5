// The bytes of a test's tensor as the host keeps them: its elements, and guards around and between.
#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

#include "support/shapes.hpp"

namespace wavekit_test {

// NaN in floats. In integers, neither 0 nor the -1 of an unused slot.
template <class T>
inline constexpr unsigned char kPoison = std::is_integral_v<T> ? 0x5A : 0xFF;

using RawBytes = std::vector<unsigned char>;

// Where things lie in an image, in bytes.
struct ImageLayout {
  static constexpr std::int64_t kGuardBytes = 256;

  ImageLayout(Placement where, std::int64_t bytes_each)
      : placement(std::move(where)),
        element_bytes(bytes_each),
        span_begin(kGuardBytes + placement.misalignment * element_bytes),
        origin(span_begin),
        span_end(span_begin) {
    if (placement.strides.empty()) placement.strides = packed_strides(placement.lengths);
    if (product(placement.lengths) == 0) return;
    span_end += element_bytes;
    for (std::size_t axis = 0; axis < placement.lengths.size(); ++axis) {
      const std::int64_t reach =
          (placement.lengths[axis] - 1) * placement.strides[axis] * element_bytes;
      origin -= std::min<std::int64_t>(reach, 0);
      span_end += reach < 0 ? -reach : reach;
    }
  }

  Placement placement;
  std::int64_t element_bytes;
  std::int64_t span_begin;
  std::int64_t origin;  // of the element whose index is 0
  std::int64_t span_end;
};

// Elements go in and come out in row-major order.
class TensorImage {
 public:
  TensorImage(ImageLayout layout, unsigned char poison)
      : layout_(std::move(layout)),
        offsets_(offsets_of(layout_.placement.lengths, layout_.placement.strides)),
        bytes_(layout_.span_end + ImageLayout::kGuardBytes, poison) {}

  const ImageLayout& Layout() const { return layout_; }
  const RawBytes& Contents() const { return bytes_; }
  std::size_t Size() const { return offsets_.size(); }

  // Where a stride is 0, the last value written to an element stays.
  void Write(const void* elements) {
    const auto* from = static_cast<const unsigned char*>(elements);
    for (const std::int64_t offset : offsets_) {
      std::memcpy(&bytes_[ByteOf(offset)], from, layout_.element_bytes);
      from += layout_.element_bytes;
    }
  }

  // From this image's contents, or what has become of a copy of them.
  void Read(const unsigned char* copy, void* elements) const {
    auto* to = static_cast<unsigned char*>(elements);
    for (const std::int64_t offset : offsets_) {
      std::memcpy(to, copy + ByteOf(offset), layout_.element_bytes);
      to += layout_.element_bytes;
    }
  }

  bool HasSameGuards(const unsigned char* copy) const {
    RawBytes restored(copy, copy + bytes_.size());
    for (const std::int64_t offset : offsets_) {
      std::memcpy(&restored[ByteOf(offset)], &bytes_[ByteOf(offset)], layout_.element_bytes);
    }
    return restored == bytes_;
  }

 private:
  std::size_t ByteOf(std::int64_t offset) const {
    return layout_.origin + offset * layout_.element_bytes;
  }

  ImageLayout layout_;
  Extents offsets_;
  RawBytes bytes_;
};

}  // namespace wavekit_test
