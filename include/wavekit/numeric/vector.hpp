// A few elements that are loaded, stored and held together.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/bit_cast.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/numeric/element.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Elements narrower than 32 bits are kept in 32-bit words, so that they share registers.
// A pointer to suitably aligned elements of any type may be read or written as a Vector.
// Like a built-in type, it is uninitialised unless written `Vector<T, N> v{}`.
template <class T, index_t N>
struct __attribute__((may_alias)) Vector {
  static_assert(math::is_power_of_two(N), "A Vector's size must be a power of two.");

  using value_type = T;
  static constexpr index_t kSize = N;
  static constexpr bool kIsPacked = sizeof(T) <= 2;
  using Word = std::conditional_t<kIsPacked, unsigned_of_size_t<math::gcd(sizeof(T) * N, 4U)>, T>;
  static constexpr index_t kPerWord = kIsPacked ? math::min(N, 4 / sizeof(T)) : 1;

  alignas(math::gcd(sizeof(T) * N, 16U)) Word words[N / kPerWord];

  // Stands for one element of a word.
  class Reference {
   public:
    using value_type = T;

    WAVEKIT_HOST_DEVICE constexpr Reference(Vector& vector, index_t i) : vector_(&vector), i_(i) {}
    constexpr Reference(const Reference&) = default;

    WAVEKIT_HOST_DEVICE constexpr operator T() const { return (*vector_)[i_]; }
    WAVEKIT_HOST_DEVICE constexpr Reference& operator=(T x) {
      vector_->Set(i_, x);
      return *this;
    }
    WAVEKIT_HOST_DEVICE constexpr Reference& operator=(
        const Reference& other) {  // NOLINT(*-self-assignment)
      vector_->Set(i_, other);
      return *this;
    }
    WAVEKIT_HOST_DEVICE constexpr Reference& operator+=(compute_type_t<T> x) {
      return *this = static_cast<T>((*vector_)[i_] + x);
    }
    WAVEKIT_HOST_DEVICE constexpr Reference& operator-=(compute_type_t<T> x) {
      return *this = static_cast<T>((*vector_)[i_] - x);
    }
    WAVEKIT_HOST_DEVICE constexpr Reference& operator*=(compute_type_t<T> x) {
      return *this = static_cast<T>((*vector_)[i_] * x);
    }
    WAVEKIT_HOST_DEVICE constexpr Reference& operator/=(compute_type_t<T> x) {
      return *this = static_cast<T>((*vector_)[i_] / x);
    }

   private:
    Vector* vector_;
    index_t i_;
  };

  Vector() = default;

  template <class... Xs>
    requires(1 + sizeof...(Xs) == N && (std::is_convertible_v<Xs, T> && ...))
  WAVEKIT_HOST_DEVICE constexpr explicit(N == 1) Vector(T first, Xs... values) : words{} {
    index_t i = 0;
    Set(i++, first);
    (Set(i++, static_cast<T>(values)), ...);
  }

  WAVEKIT_HOST_DEVICE static constexpr Vector Filled(T x) {
    Vector filled{};
    WAVEKIT_UNROLL
    for (index_t i = 0; i < N; ++i) filled.Set(i, x);
    return filled;
  }

  WAVEKIT_HOST_DEVICE constexpr T operator[](index_t i) const {
    if constexpr (std::is_same_v<T, bool>) {
      // Memory may hold any byte, as it does in a mask from another language.
      return static_cast<std::uint8_t>(words[i / kPerWord] >> Shift(i)) != 0;
    } else if constexpr (kIsPacked) {
      return bit_cast<T>(
          static_cast<unsigned_of_size_t<sizeof(T)>>(words[i / kPerWord] >> Shift(i)));
    } else {
      return words[i];
    }
  }

  WAVEKIT_HOST_DEVICE constexpr decltype(auto) operator()(index_t i) {
    if constexpr (kIsPacked) {
      return Reference(*this, i);
    } else {
      return (words[i]);
    }
  }

  WAVEKIT_HOST_DEVICE constexpr void Set(index_t i, T x) {
    if constexpr (kIsPacked) {
      constexpr unsigned kMask = (1U << (8 * sizeof(T))) - 1;
      const unsigned bits = bit_cast<unsigned_of_size_t<sizeof(T)>>(x);
      words[i / kPerWord] =
          static_cast<Word>((words[i / kPerWord] & ~(kMask << Shift(i))) | (bits << Shift(i)));
    } else {
      words[i] = x;
    }
  }

 private:
  WAVEKIT_HOST_DEVICE static constexpr index_t Shift(index_t i) {
    return i % kPerWord * 8 * index_t{sizeof(T)};
  }
};

// The element type and count of a vector. A scalar is a vector of one.
template <class T>
struct scalar_type {
  using type = T;
  static constexpr index_t vector_size = 1;
};

template <class T>
struct scalar_type<const T> : scalar_type<T> {};

template <class T, index_t N>
struct scalar_type<Vector<T, N>> {
  using type = T;
  static constexpr index_t vector_size = N;
};

template <class X, class Y>
using has_same_scalar_type = integral_constant<
    bool, std::is_same_v<element_type_t<typename scalar_type<std::remove_cvref_t<X>>::type>,
                         element_type_t<typename scalar_type<std::remove_cvref_t<Y>>::type>>>;

namespace detail {

// How containers hand out an element. A Vector goes by value: clang leaves an array in memory if
// it is only ever copied through references.
template <class T>
struct ReadResult {
  using type = const T&;
};

template <class T, index_t N>
struct ReadResult<Vector<T, N>> {
  using type = Vector<T, N>;
};

template <class T>
using read_result_t = typename ReadResult<T>::type;

// A fraction would be lost on the way into a vector of integers.
template <class S, class T>
concept ScalarFor = std::is_convertible_v<S, compute_type_t<T>> && (Integer<S> || !Integer<T>);

// An integer scalar may be too large for the vector's elements.
template <class T, class S>
using scalar_compute_t = std::conditional_t<Integer<T>, std::common_type<T, value_of_t<S>>,
                                            std::type_identity<compute_type_t<T>>>::type;

template <class T, index_t N, class Lane>
WAVEKIT_HOST_DEVICE constexpr Vector<T, N> generate_vector(const Lane& lane) {
  Vector<T, N> result{};
  WAVEKIT_UNROLL
  for (index_t i = 0; i < N; ++i) result.Set(i, static_cast<T>(lane(i)));
  return result;
}

}  // namespace detail

// Vectors are passed by value, so that one in memory is read with a single access. A scalar applies
// to every lane, and isn't rounded to a small float first.
#define WAVEKIT_VECTOR_OPERATOR(op, function)                                                      \
  template <class T, index_t N>                                                                    \
  WAVEKIT_HOST_DEVICE constexpr Vector<T, N> operator op(Vector<T, N> x, Vector<T, N> y) {         \
    return detail::generate_vector<T, N>(                                                          \
        [&](index_t i) { return ieee::function<compute_type_t<T>>(x[i], y[i]); });                 \
  }                                                                                                \
  template <class T, index_t N, detail::ScalarFor<T> S>                                            \
  WAVEKIT_HOST_DEVICE constexpr Vector<T, N> operator op(Vector<T, N> x, S y) {                    \
    return detail::generate_vector<T, N>(                                                          \
        [&](index_t i) { return ieee::function<detail::scalar_compute_t<T, S>>(x[i], y); });       \
  }                                                                                                \
  template <class T, index_t N, detail::ScalarFor<T> S>                                            \
  WAVEKIT_HOST_DEVICE constexpr Vector<T, N> operator op(S x, Vector<T, N> y) {                    \
    return detail::generate_vector<T, N>(                                                          \
        [&](index_t i) { return ieee::function<detail::scalar_compute_t<T, S>>(x, y[i]); });       \
  }                                                                                                \
  template <class T, index_t N>                                                                    \
  WAVEKIT_HOST_DEVICE constexpr Vector<T, N>& operator op## = (Vector<T, N> & x, Vector<T, N> y) { \
    return x = x op y;                                                                             \
  }                                                                                                \
  template <class T, index_t N, detail::ScalarFor<T> S>                                            \
  WAVEKIT_HOST_DEVICE constexpr Vector<T, N>& operator op## = (Vector<T, N> & x, S y) {            \
    return x = x op y;                                                                             \
  }

WAVEKIT_VECTOR_OPERATOR(+, add)
WAVEKIT_VECTOR_OPERATOR(-, subtract)
WAVEKIT_VECTOR_OPERATOR(*, multiply)
WAVEKIT_VECTOR_OPERATOR(/, divide)
#undef WAVEKIT_VECTOR_OPERATOR

namespace detail {

// The vector whose first element is at an aligned address. A GPU faults on any other. Clang's UBSan
// checks that for a reference, but not for a copy through a pointer.
template <class V, class T>
WAVEKIT_HOST_DEVICE V& vector_at(T* first) {
  return *reinterpret_cast<V*>(first);
}

// The element at an address. Any byte but 0 is a true bool, where C++ would allow only 1.
template <class T>
WAVEKIT_HOST_DEVICE constexpr T element_at(const T* address) {
  if constexpr (std::is_same_v<T, bool>) {
    if (!__builtin_is_constant_evaluated()) {
      return *reinterpret_cast<const unsigned char*>(address) != 0;
    }
  }
  return *address;
}

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
