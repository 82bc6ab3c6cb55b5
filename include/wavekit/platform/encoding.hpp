// The small floating-point encodings, and the hook through which a back end converts them.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class Encoding : unsigned char { kHalf, kBfloat16, kE4M3, kE5M2, kE4M3Fnuz, kE5M2Fnuz };

struct FloatPair {
  float low;
  float high;
};

// A device specialises this with whichever of these it has instructions for:
//   float Decode(bits)               FloatPair DecodePair(two values' bits)
//   bits Encode(float or double)     two values' bits EncodePair(float low, float high)
// Encoding rounds to nearest even; it saturates for 8-bit encodings and not for the others.
template <Encoding>
struct NativeFloat {};

// Likewise `Y Truncate(float)`, which saturates and turns NaN into 0.
template <class Y>
struct NativeInteger {};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
