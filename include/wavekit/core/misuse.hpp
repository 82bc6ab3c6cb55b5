// For overloads that turn "no matching function" into one sentence.
//
// Such an overload takes Anything, so any real one is a better match. It is only declared, and a
// call to it fails on the assertion in its return type.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct Anything {
  template <class First, class... Others>
  Anything(const First& first, const Others&... others);
};

// False, but not before its template is used.
template <auto>
inline constexpr bool kMisused = false;

template <auto Call>
struct NeedsTensors {
  static_assert(kMisused<Call>,
                "An operation takes views or DeviceTensors: wrap a device pointer with "
                "make_tensor_view(pointer, {lengths}). With an AnyTensorView, list the types to "
                "compile, as in softmax<TypeList<float>>(...).");
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
