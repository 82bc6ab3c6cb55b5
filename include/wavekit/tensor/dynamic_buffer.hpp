// A pointer and a size, with guarded reads and writes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/address_space.hpp"
#include "wavekit/tensor/atomic.hpp"

namespace wavekit::inline WAVEKIT_ABI {

template <AddressSpaceEnum Space, class T, class ElementSpaceSize,
          bool InvalidElementUseNumericalZeroValue>
class DynamicBuffer {
  using Value = std::remove_cv_t<T>;

 public:
  using type = T;

  WAVEKIT_HOST_DEVICE constexpr DynamicBuffer(T* data, ElementSpaceSize size,
                                              Value invalid_value = Value{})
      : data_(data), size_(size), invalid_value_(invalid_value) {}

  WAVEKIT_HOST_DEVICE static constexpr AddressSpaceEnum GetAddressSpace() { return Space; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsStaticBuffer() { return false; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsDynamicBuffer() { return true; }
  WAVEKIT_HOST_DEVICE constexpr T* Data() const { return data_; }
  WAVEKIT_HOST_DEVICE constexpr ElementSpaceSize Size() const { return size_; }

  // These two don't check the index.
  WAVEKIT_HOST_DEVICE constexpr const T& operator[](long_index_t i) const { return data_[i]; }
  WAVEKIT_HOST_DEVICE constexpr T& operator()(long_index_t i) const { return data_[i]; }

  // X is T or a Vector of T, and i counts elements. A lane that is not valid, or lies outside the
  // buffer, reads as the invalid value. An aligned vector inside the buffer is one access.
  template <class X>
  WAVEKIT_HOST_DEVICE constexpr X Get(long_index_t i, bool valid) const {
    constexpr index_t kLanes = Lanes<X>();
    if (valid && IsOneAccess<X>(i)) return detail::vector_at<const X>(data_ + i);
    Array<Value, kLanes> lanes{};
    WAVEKIT_UNROLL
    for (index_t lane = 0; lane < kLanes; ++lane) {
      if (valid && Holds(i + lane, 1)) {
        lanes[lane] = detail::element_at(data_ + i + lane);
      } else if constexpr (!InvalidElementUseNumericalZeroValue) {
        lanes[lane] = invalid_value_;
      }
    }
    return bit_cast<X>(lanes);
  }

  // Such a lane isn't written.
  template <class X>
  WAVEKIT_HOST_DEVICE constexpr void Set(long_index_t i, bool valid, X x) const {
    constexpr index_t kLanes = Lanes<X>();
    if (!valid) return;
    if (IsOneAccess<X>(i)) {
      detail::vector_at<X>(data_ + i) = x;
      return;
    }
    const auto lanes = bit_cast<Array<Value, kLanes>>(x);
    WAVEKIT_UNROLL
    for (index_t lane = 0; lane < kLanes; ++lane) {
      if (Holds(i + lane, 1)) data_[i + lane] = lanes[lane];
    }
  }

  // Combines x with what is there. Each lane of a vector is an atomic of its own.
  template <InMemoryDataOperationEnum Operation, class X>
  WAVEKIT_DEVICE void Update(long_index_t i, bool valid, X x) const {
    constexpr index_t kLanes = Lanes<X>();
    if constexpr (Operation == InMemoryDataOperationEnum::Set) {
      Set(i, valid, x);
    } else if constexpr (Operation == InMemoryDataOperationEnum::Add) {
      using Sum =
          Vector<element_type_t<typename scalar_type<X>::type>, scalar_type<X>::vector_size>;
      Set(i, valid, bit_cast<X>(bit_cast<Sum>(Get<X>(i, valid)) + bit_cast<Sum>(x)));
    } else {
      const auto lanes = bit_cast<Array<Value, kLanes>>(x);
      WAVEKIT_UNROLL
      for (index_t lane = 0; lane < kLanes; ++lane) {
        if (!valid || !Holds(i + lane, 1)) continue;
        if constexpr (Operation == InMemoryDataOperationEnum::AtomicAdd) {
          atomic_add(data_ + i + lane, lanes[lane]);
        } else {
          atomic_max(data_ + i + lane, lanes[lane]);
        }
      }
    }
  }

 private:
  template <class X>
  WAVEKIT_HOST_DEVICE static constexpr index_t Lanes() {
    static_assert(has_same_scalar_type<X, T>::value && sizeof(X) % sizeof(T) == 0,
                  "The type must be the buffer's element type, or a vector of it.");
    return scalar_type<X>::vector_size / scalar_type<T>::vector_size;
  }

  WAVEKIT_HOST_DEVICE constexpr bool Holds(long_index_t first, index_t count) const {
    return first >= 0 && first <= static_cast<long_index_t>(size_) - count;
  }

  template <class X>
  WAVEKIT_HOST_DEVICE constexpr bool IsOneAccess(long_index_t i) const {
    return Lanes<X>() > 1 && !__builtin_is_constant_evaluated() && Holds(i, Lanes<X>()) &&
           reinterpret_cast<std::uintptr_t>(data_ + i) % alignof(X) == 0;
  }

  T* data_;
  ElementSpaceSize size_;
  Value invalid_value_;
};

// Invalid reads give zero.
template <AddressSpaceEnum Space, class T, Integer Size>
WAVEKIT_HOST_DEVICE constexpr auto make_dynamic_buffer(T* data, Size size) {
  return DynamicBuffer<Space, T, Size, true>(data, size);
}

template <AddressSpaceEnum Space, class T, Integer Size, class X>
WAVEKIT_HOST_DEVICE constexpr auto make_dynamic_buffer(T* data, Size size, X invalid_value) {
  return DynamicBuffer<Space, T, Size, false>(
      data, size, detail::fill_with<std::remove_cv_t<T>>(invalid_value));
}

}  // namespace wavekit::inline WAVEKIT_ABI
