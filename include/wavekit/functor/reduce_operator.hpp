// The binary operators of reductions. Each folds a value into an accumulator.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/numeric/element.hpp"
#include "wavekit/numeric/limits.hpp"

namespace wavekit::inline WAVEKIT_ABI::reduce {

// Signed overflow is undefined, so integers are combined as unsigned ones and wrap.
template <class T>
using wrapping_type_t = std::conditional_t<
    std::is_integral_v<T>,
    std::conditional_t<(sizeof(T) > sizeof(unsigned)), unsigned long long, unsigned>,
    compute_type_t<T>>;

struct Add {
  template <class T>
  WAVEKIT_HOST_DEVICE static constexpr T GetIdentityValue() {
    return static_cast<T>(0);
  }

  template <class T>
  WAVEKIT_HOST_DEVICE constexpr void operator()(T& acc, std::type_identity_t<T> x) const {
    acc = static_cast<T>(
        ieee::add(static_cast<wrapping_type_t<T>>(acc), static_cast<wrapping_type_t<T>>(x)));
  }
};

struct Mul {
  template <class T>
  WAVEKIT_HOST_DEVICE static constexpr T GetIdentityValue() {
    return static_cast<T>(1);
  }

  template <class T>
  WAVEKIT_HOST_DEVICE constexpr void operator()(T& acc, std::type_identity_t<T> x) const {
    const auto product =
        ieee::multiply(static_cast<wrapping_type_t<T>>(acc), static_cast<wrapping_type_t<T>>(x));
    acc = static_cast<T>(product);
  }
};

// Keeps the earlier of equal values, and passes over NaN. `changed` is set when x is taken, and is
// otherwise left as it was.
template <bool Largest>
struct Extreme {
  template <class T>
  WAVEKIT_HOST_DEVICE static constexpr T GetIdentityValue() {
    return Largest ? NumericLimits<T>::NegativeInfinity() : NumericLimits<T>::Infinity();
  }

  template <class T>
  WAVEKIT_HOST_DEVICE constexpr void operator()(T& acc, std::type_identity_t<T> x,
                                                bool& changed) const {
    if (ieee::less<compute_type_t<T>>(Largest ? acc : x, Largest ? x : acc)) {
      acc = x;
      changed = true;
    }
  }

  template <class T>
  WAVEKIT_HOST_DEVICE constexpr void operator()(T& acc, std::type_identity_t<T> x) const {
    bool changed = false;
    (*this)(acc, x, changed);
  }
};

struct Min : Extreme<false> {};

struct Max : Extreme<true> {};

// Takes values that are already absolute.
struct AMax : Extreme<true> {
  template <class T>
  WAVEKIT_HOST_DEVICE static constexpr T GetIdentityValue() {
    return static_cast<T>(0);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::reduce
