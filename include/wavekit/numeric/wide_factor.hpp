// A `double` to multiply floats by, which may be too large or too small for a float itself.
#pragma once

#include "wavekit/core/math.hpp"
#include "wavekit/numeric/type_convert.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
class WideFactor {
 public:
  explicit WideFactor(double factor) {
    constexpr int kLimit = FormatOf<T>::kBias - 1;
    const ScaledDouble whole{factor};
    // Two factors, each within T's range. An exponent that even they can't hold is clamped.
    const std::int64_t first = math::clamp(whole.Exponent(), -kLimit, kLimit);
    const std::int64_t second = math::clamp(whole.Exponent() - first, -kLimit, kLimit);
    rounded_ = type_convert<T>(ScaledDouble{whole.Significand(), first});
    power_ = type_convert<T>(ScaledDouble{1, second});
  }

  WAVEKIT_DEVICE T Times(T x) const { return ieee::multiply(ieee::multiply(x, rounded_), power_); }

  // Whether the factor is within T's range. Multiplying by Rounded() then does all that Times does.
  bool FitsType() const { return power_ == 1; }
  WAVEKIT_DEVICE T Rounded() const { return rounded_; }

 private:
  T rounded_;
  T power_;  // of two: 1 for a factor that T can hold
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
