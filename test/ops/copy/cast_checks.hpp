// Casts every narrow input, and every rounding boundary of a wide one, against the reference.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "support/float_reference.hpp"
#include "wavekit/cast.hpp"
#include "wavekit/runtime/device_tensor.hpp"

namespace wavekit_test {

// std::vector<bool> has no array to copy.
template <class T>
using held_t = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <class Y, class X>
std::vector<held_t<X>> inputs_for() {
  if constexpr (std::is_same_v<X, bool>) {
    return std::vector<std::uint8_t>{0, 1, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 0, 1};
  } else if constexpr (sizeof(X) <= 2) {
    return every_value<X>();
  } else if constexpr (wk::SmallFloat<Y>) {
    return around<X>(reference_of(Y{}).Boundaries());
  } else {
    // The ends of every integer type, and ties of float and double at every scale.
    std::vector<double> points{0, 0.5, 2.5, 3, 127, 255, 32767, 65535, 0x1p31 - 1, 0x1p32 - 1};
    for (int log = -152; log <= 129; ++log) {
      for (const double ratio : {1.0, 1.5, 1 + 0x1p-24, 1 + 0x3p-24, 2 - 0x1p-24}) {
        points.push_back(std::ldexp(ratio, log));
      }
    }
    return around<X>(points);
  }
}

template <class Y, class X>
long double cast_reference(held_t<X> x, bool saturate) {
  if constexpr (std::is_same_v<X, Y> || (std::is_integral_v<X> && std::is_integral_v<Y>)) {
    return exact(static_cast<Y>(x));
  } else {
    return converted<Y>(exact(x), saturate);
  }
}

template <class Y, class X>
void check_cast() {
  const std::vector<held_t<X>> inputs = inputs_for<Y, X>();
  wk::Context ctx;
  wk::DeviceTensor<held_t<X>, 1> x(ctx, {inputs.size()});
  wk::DeviceTensor<held_t<Y>, 1> y(ctx, {inputs.size()});
  x.CopyFrom(inputs);
  for (const bool saturate : {true, false}) {
    if (!saturate && !(wk::SmallFloat<Y> && sizeof(Y) == 1)) break;
    wk::platform::fill_bytes(ctx.Stream(), y.Data(), 0x5A, y.Size() * sizeof(Y));
    wk::cast(ctx, wk::make_tensor_view(reinterpret_cast<const X*>(x.Data()), {x.Size()}),
             wk::make_tensor_view(reinterpret_cast<Y*>(y.Data()), {y.Size()}),
             {.saturate = saturate});
    const std::vector<held_t<Y>> results = y.ToVector();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const long double right = cast_reference<Y, X>(inputs[i], saturate);
      if (same_number(exact(results[i]), right)) continue;
      FAIL() << wk::element_name<X>() << ' ' << exact(inputs[i]) << " to " << wk::element_name<Y>()
             << " gave " << exact(results[i]) << ", not " << right << "; saturate " << saturate;
    }
  }
}

template <class X, class... Ys>
void check_casts_from() {
  (check_cast<Ys, X>(), ...);
}

}  // namespace wavekit_test
