// Fixed-size buffers that live in registers. They start as zeros.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/address_space.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// The index is a Number, or an integer that is known once loops are unrolled.
template <AddressSpaceEnum Space, class T, index_t N,
          bool InvalidElementUseNumericalZeroValue = true>
class StaticBuffer {
 public:
  using type = T;

  WAVEKIT_HOST_DEVICE static constexpr AddressSpaceEnum GetAddressSpace() { return Space; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsStaticBuffer() { return true; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsDynamicBuffer() { return false; }
  WAVEKIT_HOST_DEVICE static constexpr index_t Size() { return N; }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr detail::read_result_t<T> operator[](I i) const {
    return elements_[Checked(i)];
  }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr T& operator()(I i) {
    return elements_[Checked(i)];
  }

  WAVEKIT_HOST_DEVICE constexpr void Set(T x) {
    WAVEKIT_UNROLL
    for (index_t i = 0; i < N; ++i) elements_[i] = x;
  }

  WAVEKIT_HOST_DEVICE constexpr void Clear() { Set(T{}); }

 private:
  template <class I>
  WAVEKIT_HOST_DEVICE static constexpr auto Checked(I i) {
    if constexpr (IntegralConstant<I>) {
      static_assert(0 <= I::value && I::value < N, "The index is outside the buffer.");
    }
    return i;
  }

  Array<T, N> elements_{};
};

template <AddressSpaceEnum Space, class T, class I, I N>
WAVEKIT_HOST_DEVICE constexpr StaticBuffer<Space, T, N> make_static_buffer(
    integral_constant<I, N>) {
  return {};
}

namespace detail {

template <class T, index_t N>
using Registers = StaticBuffer<AddressSpaceEnum::Vgpr, T, N>;

}  // namespace detail

// Stores vectors, and is indexed in scalars.
template <AddressSpaceEnum Space, class S, index_t NumVectors, index_t ScalarPerVector,
          bool InvalidElementUseNumericalZeroValue = true>
class StaticBufferTupleOfVector {
 public:
  using type = S;
  using V = typename vector_type<S, ScalarPerVector>::type;

  WAVEKIT_HOST_DEVICE static constexpr AddressSpaceEnum GetAddressSpace() { return Space; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsStaticBuffer() { return true; }
  WAVEKIT_HOST_DEVICE static constexpr bool IsDynamicBuffer() { return false; }
  WAVEKIT_HOST_DEVICE static constexpr index_t Size() { return NumVectors * ScalarPerVector; }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr const S& operator[](I i) const {
    return vectors_[i / Width{}].template AsType<S>()[i % Width{}];
  }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr S& operator()(I i) {
    return vectors_(i / Width{}).template AsType<S>()(i % Width{});
  }

  // X is S or a Vector of S, and i is a multiple of its size.
  template <class X, Integer I>
  WAVEKIT_HOST_DEVICE constexpr X GetAsType(I i) const {
    constexpr index_t kLanes = CheckedLanes<X, I>();
    return bit_cast<Array<X, ScalarPerVector / kLanes>>(
        vectors_[i / Width{}])[i % Width{} / kLanes];
  }

  template <class X, Integer I>
  WAVEKIT_HOST_DEVICE constexpr void SetAsType(I i, X x) {
    constexpr index_t kLanes = CheckedLanes<X, I>();
    auto parts = bit_cast<Array<X, ScalarPerVector / kLanes>>(vectors_[i / Width{}]);
    parts[i % Width{} / kLanes] = x;
    vectors_(i / Width{}) = bit_cast<V>(parts);
  }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr const vector_type<S, ScalarPerVector>& GetVectorTypeReference(
      I i) const {
    CheckedLanes<V, I>();
    return vectors_[i / Width{}];
  }

  template <Integer I>
  WAVEKIT_HOST_DEVICE constexpr vector_type<S, ScalarPerVector>& GetVectorTypeReference(I i) {
    CheckedLanes<V, I>();
    return vectors_(i / Width{});
  }

  WAVEKIT_HOST_DEVICE constexpr void Set(S x) {
    vectors_.Set(bit_cast<V>(Vector<S, ScalarPerVector>::Filled(x)));
  }
  WAVEKIT_HOST_DEVICE constexpr void Clear() { vectors_.Clear(); }

 private:
  using Width = Number<ScalarPerVector>;

  template <class X, class I>
  WAVEKIT_HOST_DEVICE static constexpr index_t CheckedLanes() {
    constexpr index_t kLanes = scalar_type<X>::vector_size;
    static_assert(has_same_scalar_type<X, S>::value && kLanes <= ScalarPerVector,
                  "The type must be the scalar, or a vector of it no wider than those stored.");
    if constexpr (IntegralConstant<I>) {
      static_assert(I::value >= 0 && I::value % kLanes == 0,
                    "The index must be a multiple of the vector's size.");
    }
    return kLanes;
  }

  StaticBuffer<Space, vector_type<S, ScalarPerVector>, NumVectors> vectors_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
