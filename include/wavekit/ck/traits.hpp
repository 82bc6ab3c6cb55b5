// The standard library's traits, and other small names, as Composable Kernel spells them.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>

#include "wavekit/ck/vocabulary.hpp"

namespace ck::inline WAVEKIT_ABI {

// NOLINTBEGIN(misc-unused-using-decls)
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same,
    std::is_same_v, std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v,
    std::remove_cv, std::remove_cv_t, std::remove_cvref, std::remove_cvref_t, std::remove_pointer,
    std::remove_pointer_t, std::remove_reference, std::remove_reference_t;
// NOLINTEND(misc-unused-using-decls)

template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

// True for the small floats too.
template <class T>
inline constexpr bool is_floating_point_v = wavekit::FloatingElement<element_type_t<T>>;
template <class T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;

template <index_t Position, class Elements>
using tuple_element_t = std::tuple_element_t<Position, remove_cvref_t<Elements>>;

using fp16_t = half_t;
using bf16_t = bhalf_t;
using fp8_t = f8_t;

// T may be a vector itself, which is then N times as long.
template <class T, index_t N>
struct vector_type_maker {
  using type = vector_type<typename scalar_type<T>::type, scalar_type<T>::vector_size * N>;
};

template <class T, index_t N>
using vector_type_maker_t = vector_type_maker<T, N>::type;

namespace detail {

struct Ignored {
  template <class T>
  WAVEKIT_HOST_DEVICE constexpr void operator=(const T& /*value*/) const {}  // NOLINT(misc-*)
};

}  // namespace detail

// `ignore = x;` says that x is unused on purpose.
WAVEKIT_GLOBAL_CONSTANT detail::Ignored ignore{};

}  // namespace ck::inline WAVEKIT_ABI
