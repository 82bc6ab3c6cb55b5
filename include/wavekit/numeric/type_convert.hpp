// Conversion between any two element types, and between vectors of them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/numeric/float_codec.hpp"
#include "wavekit/numeric/limits.hpp"
#include "wavekit/numeric/vector.hpp"
#include "wavekit/platform/convert.hpp"

namespace wavekit::inline WAVEKIT_ABI {

namespace detail {

template <class Y, class X>
WAVEKIT_HOST_DEVICE constexpr Y truncate_saturating(X x) {
  using Word = std::conditional_t<std::is_signed_v<Y>, std::int32_t, std::uint32_t>;
  constexpr Y kLowest = NumericLimits<Y>::Lowest();
  constexpr Y kMax = NumericLimits<Y>::Max();
  if constexpr (std::is_same_v<X, float> && sizeof(Y) <= sizeof(Word) &&
                requires { &NativeInteger<Word>::Truncate; }) {
    if (!__builtin_is_constant_evaluated()) {
      const Word word = NativeInteger<Word>::Truncate(x);
      return static_cast<Y>(math::clamp(word, Word{kLowest}, Word{kMax}));
    }
  }
  // If X can't hold kMax it rounds up, to the first value that is out of range.
  if (ieee::less_equal(static_cast<X>(kMax), x)) return kMax;
  if (ieee::greater(x, static_cast<X>(kLowest))) return static_cast<Y>(x);
  return is_nan(x) ? Y{0} : kLowest;
}

}  // namespace detail

// Rounds once, to nearest even. Float to integer truncates and saturates, NaN giving 0; integer to
// integer wraps; anything but zero is true. `saturate` concerns only the 8-bit floats: without it,
// overflow gives infinity, or NaN in a type that has none.
template <class Y, class X>
WAVEKIT_HOST_DEVICE constexpr std::remove_cv_t<Y> type_convert(
    X x, [[maybe_unused]] bool saturate = true) {
  using To = std::remove_cv_t<Y>;
  if constexpr (std::is_same_v<To, X>) {
    return x;
  } else if constexpr (!std::is_same_v<element_type_t<X>, X>) {
    return type_convert<To>(bit_cast<element_type_t<X>>(x), saturate);
  } else if constexpr (!std::is_same_v<element_type_t<To>, To>) {
    return bit_cast<To>(type_convert<element_type_t<To>>(x, saturate));
  } else if constexpr (SmallFloat<X>) {
    // Without saturation a NaN keeps its sign, which an instruction may drop.
    return type_convert<To>(
        saturate ? static_cast<float>(x) : detail::decode_portably<X::kEncoding>(x.bits), saturate);
  } else if constexpr (requires { typename X::value_type; }) {
    // A stand-in for a number, such as a Number or a ScaledDouble.
    return type_convert<To>(static_cast<typename X::value_type>(x), saturate);
  } else if constexpr (SmallFloat<To>) {
    return To::FromBits(detail::encode<To::kEncoding>(x, saturate));
  } else if constexpr (std::is_floating_point_v<X> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    return detail::truncate_saturating<To>(x);
  } else if constexpr (std::is_floating_point_v<X> && std::is_same_v<To, bool>) {
    return !ieee::equal(x, 0);
  } else if constexpr (std::is_same_v<X, float> && std::is_same_v<To, double>) {
    return ieee::to_double(x);
  } else if constexpr (std::is_same_v<X, double> && std::is_same_v<To, float>) {
    return ieee::to_float(x);
  } else {
    return static_cast<To>(x);
  }
}

template <class Y, detail::LongDouble X>
constexpr std::remove_cv_t<Y> type_convert(X x, bool saturate = true) {
  using To = std::remove_cv_t<Y>;
  if constexpr (std::is_floating_point_v<To> || std::is_same_v<To, bool>) {
    return static_cast<To>(x);
  } else {
    if constexpr (std::is_integral_v<To>) {
      if (x > static_cast<X>(NumericLimits<To>::Lowest()) &&
          x < static_cast<X>(NumericLimits<To>::Max()))
        return static_cast<To>(x);
      if (x > 0) return NumericLimits<To>::Max();
    }
    return type_convert<To>(detail::float_to_odd_double(x), saturate);
  }
}

// To is the new element type, or the new vector type. Small floats go two at a time.
template <class To, class X, index_t N>
WAVEKIT_HOST_DEVICE constexpr auto type_convert(Vector<X, N> x,
                                                [[maybe_unused]] bool saturate = true) {
  using Y = typename scalar_type<To>::type;
  static_assert(scalar_type<To>::vector_size == 1 || scalar_type<To>::vector_size == N,
                "A conversion keeps the vector's size.");
  if constexpr (std::is_same_v<Y, X>) {
    return x;
  } else {
    Vector<Y, N> y{};
    if constexpr (N > 1 && SmallFloat<X> && std::is_same_v<Y, float>) {
      WAVEKIT_UNROLL
      for (index_t i = 0; i < N; i += 2) {
        constexpr index_t kPerWord = Vector<X, N>::kPerWord;
        const auto pair =
            detail::decode_pair<X::kEncoding>(x.words[i / kPerWord] >> (i % kPerWord * 8));
        y.Set(i, pair.low);
        y.Set(i + 1, pair.high);
      }
    } else if constexpr (N > 1 && SmallFloat<Y> && std::is_same_v<X, float>) {
      WAVEKIT_UNROLL
      for (index_t i = 0; i < N; i += 2) {
        constexpr index_t kPerWord = Vector<Y, N>::kPerWord;
        y.words[i / kPerWord] |= detail::encode_pair<Y::kEncoding>(x[i], x[i + 1], saturate)
                                 << (i % kPerWord * 8);
      }
    } else {
      if constexpr (N > 1 && SmallFloat<X>) {
        if (saturate) return type_convert<Y>(type_convert<float>(x));
      }
      WAVEKIT_UNROLL
      for (index_t i = 0; i < N; ++i) y.Set(i, type_convert<Y>(x[i], saturate));
    }
    return y;
  }
}

namespace detail {

// x as a T. If T is a vector and x isn't one, every lane gets it.
template <class T, class X>
WAVEKIT_HOST_DEVICE constexpr T fill_with(X x) {
  if constexpr (!std::is_same_v<T, X> && requires { &T::Filled; }) {
    return T::Filled(type_convert<typename T::value_type>(x));
  } else {
    return type_convert<T>(x);
  }
}

}  // namespace detail

}  // namespace wavekit::inline WAVEKIT_ABI
