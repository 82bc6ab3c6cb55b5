// Checks the real numbers among a call's options.
#pragma once

#include <type_traits>

#include "wavekit/core/error.hpp"
#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// On the host, to the type that an operation computes in.
template <class Real>
Real narrowed(double value) {
  if constexpr (std::is_same_v<Real, float>) {
    return ieee::to_float_in_any_mode(value);
  } else {
    return value;
  }
}

// The same for an option, which may be infinite.
template <class Real = double>
Real checked_real(const char* operation, const char* name, double value) {
  if (ieee::is_nan(value)) fail(operation, name, " is NaN");
  const Real real = narrowed<Real>(value);
  if (ieee::is_finite(value) && !ieee::is_finite(real)) {
    fail(operation, name, " = ", value, " is too large for float, in which this call computes");
  }
  return real;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
