// Tensors of indices, as kernels see them.
#pragma once

#include <cstdint>

#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The largest unsigned labels mustn't wrap round to a negative `ignore_index`.
template <class T>
WAVEKIT_DEVICE long_index_t as_label(T label) {
  const auto wide = static_cast<long_index_t>(label);
  return std::is_unsigned_v<T> && wide < 0 ? INT64_MAX : wide;
}

// 32- or 64-bit integers, chosen at run time so that both share their kernels.
class IntegerArray {
 public:
  constexpr IntegerArray() = default;
  IntegerArray(void* data, bool wide)
      : tagged_(data == nullptr ? nullptr : static_cast<char*>(data) + (wide ? 1 : 0)) {}

  WAVEKIT_DEVICE bool IsNull() const { return tagged_ == nullptr; }

  WAVEKIT_DEVICE long_index_t Get(long_index_t i) const {
    return IsWide() ? Wide()[i] : Narrow()[i];
  }

  WAVEKIT_DEVICE void Set(long_index_t i, long_index_t value) const {
    if (IsWide()) {
      Wide()[i] = value;
    } else {
      Narrow()[i] = static_cast<std::int32_t>(value);
    }
  }

 private:
  WAVEKIT_DEVICE bool IsWide() const {
    return (reinterpret_cast<std::uintptr_t>(tagged_) & 1) != 0;
  }
  WAVEKIT_DEVICE std::int64_t* Wide() const { return reinterpret_cast<std::int64_t*>(tagged_ - 1); }
  WAVEKIT_DEVICE std::int32_t* Narrow() const { return reinterpret_cast<std::int32_t*>(tagged_); }

  // One byte past the first element if they are 64-bit, which saves a word of kernel arguments.
  char* tagged_ = nullptr;
};

// The same interface over any other source or sink of integers.
template <class Access>
struct IntegerView {
  WAVEKIT_DEVICE long_index_t Get(long_index_t i) const {
    return static_cast<long_index_t>(load_one(access, i));
  }

  WAVEKIT_DEVICE void Set(long_index_t i, long_index_t value) const {
    store_one(access, i, static_cast<Access::stored_type>(value));
  }

  Access access;
};

template <class Access>
auto as_integers(const Access& access) {
  using T = Access::stored_type;
  if constexpr (Access::kIsDirect && !Access::kIsTransformed &&
                (std::is_signed_v<T> || sizeof(T) == 8)) {
    return IntegerArray{const_cast<T*>(access.Data()), sizeof(T) == 8};
  } else {
    return IntegerView<Access>{access};
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
