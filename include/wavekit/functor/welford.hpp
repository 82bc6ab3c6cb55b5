// Mean and variance in one pass, by Welford's update and Chan's merge. Unlike a sum of squares,
// they don't cancel when the values share a large offset.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Starts as the state of no values. It counts up to 2^31 - 1 of them.
template <class T>
struct WelfordState {
  static_assert(ieee::Binary<T>, "A WelfordState holds float or double.");

  WAVEKIT_HOST_DEVICE static constexpr WelfordState Of(T x) {
    return {x, ieee::subtract(x, x), 1};  // NaN, unless x is finite
  }

  WAVEKIT_HOST_DEVICE constexpr void Include(T x) { Merge(Of(x)); }

  WAVEKIT_HOST_DEVICE constexpr void Merge(WelfordState other) {
    const index_t total = count + other.count;
    const T share = ieee::divide(static_cast<T>(other.count), static_cast<T>(math::max(total, 1)));
    const T gap = ieee::subtract(other.mean, mean);
    const T shift = ieee::multiply(gap, share);
    // In this order an empty side gives 0, even if the square of the gap would overflow.
    const T between = ieee::multiply(ieee::multiply(shift, static_cast<T>(count)), gap);
    *this = {ieee::add(mean, shift),
             ieee::add(ieee::add(squared_deviations, other.squared_deviations), between), total};
  }

  // A correction of 1 gives the unbiased estimate. Too few values give NaN or infinity.
  WAVEKIT_HOST_DEVICE constexpr T Variance(index_t correction = 0) const {
    return ieee::divide(squared_deviations, static_cast<T>(math::max(count - correction, 0)));
  }

  T mean = 0;
  T squared_deviations = 0;  // their sum, from the mean
  index_t count = 0;
};

namespace reduce {

// Merges WelfordStates, in any of the collectives.
struct Welford {
  template <class State>
  WAVEKIT_HOST_DEVICE static constexpr State GetIdentityValue() {
    return {};
  }

  template <class T>
  WAVEKIT_HOST_DEVICE constexpr void operator()(WelfordState<T>& state,
                                                WelfordState<T> other) const {
    state.Merge(other);
  }
};

}  // namespace reduce
}  // namespace wavekit::inline WAVEKIT_ABI
