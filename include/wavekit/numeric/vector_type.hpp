// Vectors seen at several widths, and their short names.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/numeric/vector.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

template <class X, index_t N>
struct __attribute__((may_alias)) AliasingArray : Array<X, N> {};

}  // namespace detail

// N scalars that can be referred to one by one, or as vectors of any width up to N.
template <class T, index_t N>
class vector_type {
 public:
  using type = std::conditional_t<N == 1, T, Vector<T, N>>;

  constexpr vector_type() = default;
  WAVEKIT_HOST_DEVICE constexpr vector_type(const type& value)
      : scalars_(bit_cast<Array<T, N>>(value)) {}

  // The contents as an array of X, which is T or a Vector of T.
  template <class X>
  WAVEKIT_HOST_DEVICE constexpr const auto& AsType() const {
    static_assert(has_same_scalar_type<X, T>::value && sizeof(X) <= sizeof(type),
                  "AsType takes the scalar type, or a vector of it no wider than the whole.");
    if constexpr (std::is_same_v<X, T>) {
      return scalars_;
    } else {
      return reinterpret_cast<const detail::AliasingArray<X, N / scalar_type<X>::vector_size>&>(
          scalars_);
    }
  }

  template <class X>
  WAVEKIT_HOST_DEVICE constexpr auto& AsType() {
    const auto& parts = static_cast<const vector_type&>(*this).template AsType<X>();
    return const_cast<std::remove_cvref_t<decltype(parts)>&>(parts);
  }

 private:
  alignas(type) Array<T, N> scalars_{};
};

template <class T, index_t N>
struct scalar_type<vector_type<T, N>> : scalar_type<Vector<T, N>> {};

using double2_t = Vector<double, 2>;
using double4_t = Vector<double, 4>;
using float2_t = Vector<float, 2>;
using float4_t = Vector<float, 4>;
using float8_t = Vector<float, 8>;
using float16_t = Vector<float, 16>;
using float32_t = Vector<float, 32>;
using float64_t = Vector<float, 64>;
using half2_t = Vector<half_t, 2>;
using half4_t = Vector<half_t, 4>;
using half8_t = Vector<half_t, 8>;
using half16_t = Vector<half_t, 16>;
using half32_t = Vector<half_t, 32>;
using half64_t = Vector<half_t, 64>;
using bhalf2_t = Vector<bhalf_t, 2>;
using bhalf4_t = Vector<bhalf_t, 4>;
using bhalf8_t = Vector<bhalf_t, 8>;
using bhalf16_t = Vector<bhalf_t, 16>;
using bhalf32_t = Vector<bhalf_t, 32>;
using bhalf64_t = Vector<bhalf_t, 64>;
using f8x2_t = Vector<f8_t, 2>;
using f8x4_t = Vector<f8_t, 4>;
using f8x8_t = Vector<f8_t, 8>;
using f8x16_t = Vector<f8_t, 16>;
using bf8x2_t = Vector<bf8_t, 2>;
using bf8x4_t = Vector<bf8_t, 4>;
using bf8x8_t = Vector<bf8_t, 8>;
using bf8x16_t = Vector<bf8_t, 16>;
using int8x2_t = Vector<std::int8_t, 2>;
using int8x4_t = Vector<std::int8_t, 4>;
using int8x8_t = Vector<std::int8_t, 8>;
using int8x16_t = Vector<std::int8_t, 16>;
using uint8x2_t = Vector<std::uint8_t, 2>;
using uint8x4_t = Vector<std::uint8_t, 4>;
using uint8x8_t = Vector<std::uint8_t, 8>;
using uint8x16_t = Vector<std::uint8_t, 16>;
using int32x2_t = Vector<std::int32_t, 2>;
using int32x4_t = Vector<std::int32_t, 4>;
using int32x8_t = Vector<std::int32_t, 8>;
using int32x16_t = Vector<std::int32_t, 16>;

}  // namespace wavekit::inline WAVEKIT_ABI
