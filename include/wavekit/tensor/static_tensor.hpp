// Tensors in registers. Descriptor and index are compile-time, so an access costs nothing.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/address_space.hpp"
#include "wavekit/tensor/static_buffer.hpp"
#include "wavekit/tensor/static_tensor_layout.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

// Element access, for either kind of buffer.
template <class Buffer, class Desc, bool InvalidIsZero>
class StaticTensorBase {
  using T = typename Buffer::type;

 public:
  constexpr StaticTensorBase() = default;

  template <class X>
    requires std::is_convertible_v<X, T> || std::is_convertible_v<X, typename scalar_type<T>::type>
  WAVEKIT_HOST_DEVICE constexpr explicit StaticTensorBase(X invalid_value)
      : invalid_value_(InvalidIsZero ? T{} : detail::fill_with<T>(invalid_value)) {}

  WAVEKIT_HOST_DEVICE static constexpr std::remove_cv_t<Desc> GetDescriptor() { return {}; }
  WAVEKIT_HOST_DEVICE constexpr const Buffer& GetBuffer() const { return data_; }
  WAVEKIT_HOST_DEVICE constexpr Buffer& GetBuffer() { return data_; }

  template <class Idx>
  WAVEKIT_HOST_DEVICE constexpr read_result_t<T> operator[](Idx) const {
    constexpr index_t kOffset = Layout::template OffsetOf<Idx>();
    if constexpr (kOffset == kInvalidOffset) {
      return invalid_value_;
    } else {
      return data_[Number<kOffset>{}];
    }
  }

  template <class Idx>
  WAVEKIT_HOST_DEVICE constexpr T& operator()(Idx) {
    constexpr index_t kOffset = Layout::template OffsetOf<Idx>();
    if constexpr (kOffset == kInvalidOffset) {
      discarded_ = invalid_value_;
      return discarded_;
    } else {
      return data_(Number<kOffset>{});
    }
  }

  // Kernels from Composable Kernel name these three directly.
  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr std::remove_cv_t<Desc> desc_{};
  static constexpr index_t element_space_size_ = StaticLayout<std::remove_cv_t<Desc>>::kSpaceSize;
  Buffer data_;
  // NOLINTEND(readability-identifier-naming)

 protected:
  using Layout = StaticLayout<std::remove_cv_t<Desc>>;

  WAVEKIT_HOST_DEVICE constexpr T InvalidValue() const { return invalid_value_; }

 private:
  T invalid_value_{};
  T discarded_{};
};

template <class Desc>
inline constexpr index_t kSpaceSize = StaticLayout<std::remove_cv_t<Desc>>::kSpaceSize;

template <AddressSpaceEnum Space, class S, index_t Width, class Desc>
using VectorBufferFor =
    StaticBufferTupleOfVector<Space, S, math::integer_divide_ceil(kSpaceSize<Desc>, Width), Width>;

}  // namespace detail

// Starts as zeros. An invalid index reads as zero if the flag is set, and otherwise as the value
// given to the constructor. Writing there does nothing. T may be a Vector.
template <AddressSpaceEnum Space, class T, class Desc,
          bool InvalidElementUseNumericalZeroValue = true>
class StaticTensor
    : public detail::StaticTensorBase<StaticBuffer<Space, T, detail::kSpaceSize<Desc>>, Desc,
                                      InvalidElementUseNumericalZeroValue> {
 public:
  using StaticTensor::StaticTensorBase::StaticTensorBase;
};

template <AddressSpaceEnum Space, class T, Descriptor Desc>
WAVEKIT_HOST_DEVICE constexpr auto make_static_tensor(Desc) {
  return StaticTensor<Space, T, Desc, true>{};
}

template <AddressSpaceEnum Space, class T, Descriptor Desc, class X>
WAVEKIT_HOST_DEVICE constexpr auto make_static_tensor(Desc, X invalid_value) {
  return StaticTensor<Space, T, Desc, false>(invalid_value);
}

// The same, stored as vectors. Indices count scalars, and each lane is valid or not by itself.
template <AddressSpaceEnum Space, class S, index_t ScalarPerVector, class Desc,
          bool InvalidElementUseNumericalZeroValue = true>
class StaticTensorTupleOfVectorBuffer
    : public detail::StaticTensorBase<detail::VectorBufferFor<Space, S, ScalarPerVector, Desc>,
                                      Desc, InvalidElementUseNumericalZeroValue> {
  using Layout = detail::StaticLayout<std::remove_cv_t<Desc>>;

 public:
  using V = vector_type<S, ScalarPerVector>;

  using StaticTensorTupleOfVectorBuffer::StaticTensorBase::StaticTensorBase;

  // X is S or a Vector of S.
  template <class X, class Idx>
  WAVEKIT_HOST_DEVICE constexpr X GetAsType(Idx) const {
    constexpr index_t kLanes = Lanes<X>();
    if constexpr (IsWhole<Idx, kLanes>()) {
      return this->GetBuffer().template GetAsType<X>(LaneOffset<Idx, kLanes, 0>{});
    } else {
      auto lanes = Vector<S, kLanes>::Filled(this->InvalidValue());
      static_for<0, kLanes>{}([&](auto lane) {
        using Offset = LaneOffset<Idx, kLanes, decltype(lane)::value>;
        if constexpr (Offset::value != detail::kInvalidOffset)
          lanes.Set(lane, this->GetBuffer()[Offset{}]);
      });
      return bit_cast<X>(lanes);
    }
  }

  template <class X, class Idx>
  WAVEKIT_HOST_DEVICE constexpr void SetAsType(Idx, X x) {
    constexpr index_t kLanes = Lanes<X>();
    if constexpr (IsWhole<Idx, kLanes>()) {
      this->GetBuffer().SetAsType(LaneOffset<Idx, kLanes, 0>{}, x);
    } else {
      [[maybe_unused]] const auto lanes = bit_cast<Vector<S, kLanes>>(x);
      static_for<0, kLanes>{}([&](auto lane) {
        using Offset = LaneOffset<Idx, kLanes, decltype(lane)::value>;
        if constexpr (Offset::value != detail::kInvalidOffset)
          this->GetBuffer()(Offset{}) = lanes[lane];
      });
    }
  }

  // A copy, if some lane is invalid.
  template <class Idx>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) GetVectorTypeReference(
      [[maybe_unused]] Idx index) const {
    if constexpr (IsWhole<Idx, ScalarPerVector>()) {
      return this->GetBuffer().GetVectorTypeReference(LaneOffset<Idx, ScalarPerVector, 0>{});
    } else {
      return V(GetAsType<typename V::type>(index));
    }
  }

  template <class Idx>
  WAVEKIT_HOST_DEVICE constexpr V& GetVectorTypeReference([[maybe_unused]] Idx index) {
    constexpr auto kFirst = Layout::template IndexOf<Idx>();
    if constexpr (IsWhole<Idx, ScalarPerVector>()) {
      return this->GetBuffer().GetVectorTypeReference(LaneOffset<Idx, ScalarPerVector, 0>{});
    } else if constexpr (Layout::HasValidLane(kFirst, ScalarPerVector)) {
      static_assert(Layout::OwnsVector(kFirst, ScalarPerVector),
                    "This vector is unaligned or shares storage with other elements: use GetAsType "
                    "and SetAsType.");
      V& vector =
          this->GetBuffer().GetVectorTypeReference(Number<Desc{}.CalculateOffset(kFirst)>{});
      return vector = GetAsType<typename V::type>(index);
    } else {
      return discarded_vector_ = GetAsType<typename V::type>(index);
    }
  }

 private:
  template <class Idx, index_t Count, index_t Lane>
  using LaneOffset = Number<Layout::LocateLane(Layout::template IndexOf<Idx>(), Count, Lane)>;

  template <class Idx, index_t Count>
  WAVEKIT_HOST_DEVICE static constexpr bool IsWhole() {
    return Count <= ScalarPerVector && Layout::template OffsetOf<Idx>() >= 0 &&
           Layout::IsWholeVector(Layout::template IndexOf<Idx>(), Count);
  }

  template <class X>
  WAVEKIT_HOST_DEVICE static constexpr index_t Lanes() {
    static_assert(has_same_scalar_type<X, S>::value,
                  "The type must be the tensor's scalar, or a vector of it.");
    return scalar_type<X>::vector_size;
  }

  V discarded_vector_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
